import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.importing.judges.exported import COLUMNS
from evaluation.models import Judge
from groundhog_common.errors import InputError
from tests.further.conftest import SYSTEMS, better_side, worse_side, written, zipped
from tests.support.commands import command, offered
from tests.support.studies import as_csv, join, make_study, results_of

A, B = SYSTEMS[:2]
PAIRS = ["dialogue", "rater", "system_a", "system_b", "winner"]


@pytest.fixture
def study():
    study = make_study(10)
    join(study).rate_all(better_side)
    return study


def upload(folder, rows, *options, name="judge.csv"):
    return command("study", "judge", "s", "--from", written(folder, rows, name), *options)


def judged(study, question="preference"):
    return {one["judge"]: one for one in results_of(study)["judges"] if one["question"] == question}


def test_a_judge_stands_beside_the_raters_and_changes_none_of_their_results(study, tmp_path, admin):
    before = results_of(study)
    rows = [[f"d{n}", "gpt-4", B, A, A if n < 7 else B] for n in range(11)]
    said, notes = upload(tmp_path, [PAIRS, *rows])
    assert "gpt-4 matches 70% of the raters' 10 answers" in said and "left out 1 answer" in notes
    after = results_of(study)
    assert after | {"judges": []} == before
    assert [miss["item"] for miss in after["judges"][0]["most_wrong"]] == ["d7", "d8", "d9"]
    page = admin.get("/studies/s/judges/").text
    link = html.unescape(re.search(r'href="([^"]*item=d7[^"]*)"', page)[1])
    assert "1 answer on 1 pair" in admin.get(link).text
    archive = zipped(study)
    assert json.loads(archive.read("results.json"))["judges"] == after["judges"]
    assert (
        archive.read("judges.csv").decode().count("gpt-4") == 10 and "gpt-4" not in archive.read("ratings.csv").decode()
    )
    assert "never counted among them" in archive.read("methods.txt").decode()


def test_two_orders_that_disagree_are_a_tie_and_show_as_position_bias(study, tmp_path):
    rows = [
        [f"d{n}", "j", first, second, first if n < 4 else A] for n in range(10) for first, second in ((A, B), (B, A))
    ]
    upload(tmp_path, [PAIRS, *rows])
    found = judged(study)["j"]
    assert (found["agreement"], found["flips"]) == (0.6, 0.4)
    assert (found["position_bias"]["won"], found["position_bias"]["lost"]) == (14, 6)


@pytest.mark.parametrize(
    ("header", "rows_for", "name"),
    [
        (["id", "system", "bleu"], lambda n, a, b: [[f"d{n}", A, a], [f"d{n}", B, b]], "bleu"),
        (["id", "model", "metric", "score"], lambda n, a, b: [[f"d{n}", A, "m", a], [f"d{n}", B.upper(), "m", b]], "m"),
        (["id", A, B], lambda n, a, b: [[f"d{n}", a, b]], "judge"),
    ],
)
def test_a_metrics_verdict_is_the_sign_of_its_difference(study, tmp_path, header, rows_for, name):
    upload(tmp_path, [header, *(row for n in range(10) for row in rows_for(n, "2e-155" if n < 8 else "0", "1e-155"))])
    assert (judged(study)[name]["agreement"], judged(study)[name]["metric"]) == (0.8, True)
    assert judged(study, "coherence")[name]["units"] == 20


def test_a_column_named_as_a_question_answers_it(study, tmp_path):
    rows = [[f"d{n}", "j", system, 2, "Because."] for n in range(10) for system in (A, B)]
    upload(tmp_path, [["id", "rater", "system", "Coherence", "reason"], *rows])
    assert judged(study, "coherence")["j"]["agreement"] == 0.5 and not judged(study)


def test_a_second_file_replaces_only_the_answers_that_it_has(study, tmp_path):
    upload(tmp_path, [PAIRS, *([f"d{n}", "j", A, B, B] for n in range(10))])
    assert "in place of 3 earlier" in upload(tmp_path, [PAIRS, *([f"d{n}", "j", A, B, A] for n in range(3))])[1]
    assert (judged(study)["j"]["units"], judged(study)["j"]["agreement"]) == (10, 0.3)
    command("study", "judge", "s", "--remove", "j")
    assert not judged(study)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([PAIRS, ["7", "j", A, B, A]], "No answer in judge.csv is about what raters were given.*'7'.*'d0'"),
        ([["id", "system", "coherence"], ["d1", A, 1], ["d2", A, 9]], "line 3.*outside 0 to 2"),
        ([["id", "system", "note"], ["d1", A, "Fine"]], "neither verdicts nor scores"),
        ([["id", "system", "ppl"], ["d1", A, "1,250"], ["d1", B, "980"]], "could mark thousands or decimals"),
        ([[*PAIRS, "coherence_a", "coherence_b"], ["d1", "j", A, B, A, 5, 1]], "has 5 for Coherence"),
        ([COLUMNS, ["j", "d1", "d1", A, "", "coherence", "", 99]], "has 99 for Coherence"),
        ([COLUMNS, ["j", "d1", "d1", A, "", "coherence", "", "good"]], "'good'.*not a number"),
        ([["system", "bleu"], [A, 1]], "does not say what was judged"),
        ([["id", "system", "bleu"], *([f"d{n}", A, n if n else "oops"] for n in range(10))], "'oops'.*not a number"),
    ],
)
def test_a_bad_file_stores_nothing(study, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        upload(tmp_path, rows)
    assert not Judge.objects.exists()


def test_the_page_asks_what_a_missing_verdict_means(study, admin):
    rows = [[f"d{n}", "j", A, B, A if n else ""] for n in range(10)]
    file = SimpleUploadedFile("j.csv", as_csv([PAIRS, *rows]).encode())
    page = admin.post("/studies/s/judges/", {"form": "upload", "file": file}).text
    assert "is missing" in page and not Judge.objects.exists()
    answer = next(value for value in re.findall(r'name="answer" value="([^"]*)"', page) if "skip" in value)
    admin.post(re.search(r'id="draft" action="([^"]*)"', page)[1], {"answer": html.unescape(answer)})
    assert judged(study)["j"]["units"] == 9


def test_the_api_stores_lists_and_removes_a_judge(study, api):
    file = SimpleUploadedFile("j.csv", as_csv([PAIRS, ["d1", "j", A, B, A]]).encode())
    assert api.post("/api/studies/s/judges/", {"file": file, "name": "Mine"}).status_code == 201
    (found,) = api.get("/api/studies/s/judges/").json()["results"]
    assert (found["name"], found["answers"]) == ("Mine", 1)
    assert api.get("/api/studies/s/results/?epsilon=nan").status_code == 400
    assert api.delete(f"/api/studies/s/judges/{found['id']}/").status_code == 204 and not judged(study)


def test_an_export_with_a_raters_name_in_it_is_no_judge_and_its_sides_are_not_the_judges(study, tmp_path):
    export = command("study", "export", "s")[0]
    (tmp_path / "e.csv").write_text(export, newline="")
    with pytest.raises(InputError, match="'ann' as its judge, who is one of the raters"):
        command("study", "judge", "s", "--from", tmp_path / "e.csv", "--as", "gpt")
    (tmp_path / "e.csv").write_text(export.replace('"ann"', '"gpt"'), newline="")
    command("study", "judge", "s", "--from", tmp_path / "e.csv")
    assert (judged(study)["gpt"]["agreement"], judged(study)["gpt"]["position_bias"]) == (1, None)


def test_two_judges_in_one_file_are_never_pooled_unasked(study, tmp_path):
    rows = [[f"d{n}", judge, A, B, winner] for n in range(10) for judge, winner in (("right", A), ("wrong", B))]
    with pytest.raises(InputError, match="differ only in `llm`") as error:
        upload(tmp_path, [["id", "llm", *PAIRS[2:]], *rows])
    upload(tmp_path, [["id", "llm", *PAIRS[2:]], *rows], *offered(error, "names the judge"))
    melted = [
        [f"d{n}", one, name, int((one == A) == (name == "up"))]
        for n in range(10)
        for one in (A, B)
        for name in ("up", "down")
    ]
    upload(tmp_path, [["id", "system", "variable", "value"], *melted])
    assert {name: one["agreement"] for name, one in judged(study).items()} == {
        "right": 1,
        "wrong": 0,
        "up": 1,
        "down": 0,
    }


def test_a_second_file_keeps_other_questions_and_the_other_order(study, tmp_path):
    for question in ("coherence", "consistency"):
        upload(tmp_path, [["id", "system", question], *([f"d{n}", A, 2] for n in range(10))], "--as", "j")
    for first, second in ((A, B), (B, A)):
        upload(tmp_path, [PAIRS, *([f"d{n}", "j", first, second, "A"] for n in range(10))])
    assert judged(study, "coherence")["j"]["units"] == judged(study, "consistency")["j"]["units"] == 10
    assert (judged(study)["j"]["flips"], judged(study)["j"]["position_bias"]["share"]) == (1, 1)
    assert "never tells two outputs apart" in judged(study)["j"]["sentence"]


def test_a_pair_with_one_unreadable_order_does_not_count_and_the_zip_gives_the_same(study, tmp_path, admin):
    rows = [
        [f"d{n}", "j", *order, "A" if n < 2 or order[0] == A else "error"]
        for n in range(10)
        for order in ((A, B), (B, A))
    ]
    file = SimpleUploadedFile("j.csv", as_csv([PAIRS, *rows]).encode())
    admin.post("/studies/s/judges/", {"form": "upload", "file": file, "options": "--winner error=skip"})
    upload(
        tmp_path, [["id", "model_a", "model_b", "score_a", "score_b"], *([f"d{n}", B, A, 0.1, 0.2] for n in range(10))]
    )
    found = judged(study)
    assert (found["j"]["units"], found["j"]["unreadable"], found["judge"]["agreement"]) == (2, 8, 1)
    zipped(study).extractall(tmp_path / "zip")
    files = tmp_path / "zip/ratings.csv", "--judge", tmp_path / "zip/judges.csv"
    again = json.loads(command("analyze", *files, "--format", "json")[0])["judges"]
    assert again == results_of(study)["judges"]


def test_mt_benchs_judgments_are_read_by_turn_and_order_and_a_file_without_turns_is_refused(tmp_path):
    rows = [[f"{n}-{turn}", n, f"Q {turn}?", f"A {n} zebra", f"A {n} horse"] for n in range(5) for turn in (1, 2)]
    study = make_study(content=as_csv([["id", "dialogue", "context", A, B], *rows]), rubric="preference", size=5)
    join(study).rate_all(better_side)
    with pytest.raises(InputError, match="does not say which item of the dialogue '0'"):
        upload(tmp_path, [PAIRS, *([n, "j", A, B, A] for n in range(5))])
    about = [{"question_id": n, "turn": turn, "judge": ["gpt-4", f"v{turn}"]} for n in range(5) for turn in (1, 2)]
    games = {"model_1": A, "model_2": B, "g1_winner": "model_1", "g2_winner": "model_2"}
    scores = [
        one | {"model": name, "score": 9 if name == B else 10 if one["question_id"] else -1}
        for one in about
        for name in (A, B)
    ]
    for name, lines in (("pairs", [one | games for one in about]), ("single", scores)):
        (tmp_path / "j.jsonl").write_text("\n".join(map(json.dumps, lines)))
        command("study", "judge", "s", "--from", tmp_path / "j.jsonl", "--as", name)
    found = judged(study)
    assert (found["pairs"]["units"], found["pairs"]["flips"], found["pairs"]["position_bias"]["share"]) == (5, 1, 1)
    assert (found["single"]["units"], found["single"]["agreement"]) == (4, 1)


def test_what_one_files_winners_mean_is_not_applied_to_the_other(tmp_path):
    ratings = written(tmp_path, [PAIRS, *([n, "r", A, B, n % 2] for n in range(6))], "r.csv")
    verdicts = written(tmp_path, [PAIRS, *([n, "j", A, B, 1 - n % 2] for n in range(6))], "j.csv")
    options = []
    for meaning in ("0 is the first", "1 is the first"):
        with pytest.raises(InputError, match="winners are numbers") as error:
            command("analyze", ratings, "--judge", verdicts, *options)
        options += offered(error, meaning)
    assert "j matches 100%" in command("analyze", ratings, "--judge", verdicts, *options)[0]


@pytest.mark.parametrize("columns", [("id",), ("dialogue",), ("id", "dialogue"), ("question_id",)])
def test_an_items_id_is_never_taken_for_another_dialogues(tmp_path, columns):
    rows = [[n, n + 1, "Q?", f"A {n} zebra", f"A {n} horse"] for n in range(30)]
    study = make_study(content=as_csv([["id", "dialogue", "context", A, B], *rows]), rubric="preference", size=10)
    join(study).rate_all(lambda ann: (worse_side if int(ann.replies[0].split()[1]) % 2 else better_side)(ann))
    verdicts = [[*(n + (column == "dialogue") for column in columns), A, B, (A, B)[n % 2]] for n in range(30)]
    if columns == ("question_id",):
        with pytest.raises(InputError, match="could be those of items or of dialogues"):
            upload(tmp_path, [[*columns, *PAIRS[2:]], *verdicts])
    else:
        upload(tmp_path, [[*columns, *PAIRS[2:]], *verdicts])
        assert (judged(study)["judge"]["units"], judged(study)["judge"]["agreement"]) == (10, 1)


def test_verdicts_that_already_join_both_orders_have_no_position_bias(study, tmp_path):
    rows = [[f"d{n}", A, B, "model_b" if n else "tie (inconsistent)"] for n in range(10)]
    upload(tmp_path, [["id", "model_a", "model_b", "winner"], *rows])
    assert judged(study)["judge"]["position_bias"] is None
    assert "taken to have been shown first" in upload(tmp_path, [["id", "model_a", "model_b", "winner"], *rows[1:]])[1]


def test_a_judge_has_one_spelling_and_never_a_raters_name(study, tmp_path):
    rows = [["id", "model_1", "model_2", "score_1", "score_2"], ["d1", A, B, 2, 1]]
    for name in ("GPT", "gpt"):
        upload(tmp_path, rows, "--as", name)
    assert list(judged(study)) == ["GPT"]
    with pytest.raises(InputError, match="one of the raters"):
        upload(tmp_path, rows, "--as", "Ann")
