import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.models import Output, Rating
from evaluation.raters import erasure, exclusion
from evaluation.studies import lifecycle
from groundhog_common.errors import InputError
from tests.further.conftest import SYSTEMS, analyzed_again, better_side, check_counters, worse_side, written, zipped
from tests.support import needs
from tests.support.commands import command
from tests.support.studies import as_csv, exported, join, make_study, pass_minutes, results_of


def mostly_better(rater):
    return "equal" if int(rater.replies[0].split()[1]) % 3 == 0 else better_side(rater)


def rated_study(items=12, **options):
    study = make_study(items, rubric="preference", **options)
    ann = join(study)
    ann.rate_all(mostly_better)
    return study, ann


def new_system(items=12):
    return [["id", "tern-9b"], *([f"d{n}", f"Answer {n} otter"] for n in range(items))]


def new_items(start, end):
    rows = (
        [f"d{n}", f"Ann: Opening {n}\nBob: Question {n}?", f"Answer {n} zebra", f"Answer {n} horse"]
        for n in range(start, end)
    )
    return [["id", "context", *SYSTEMS[:2]], *rows]


def add(folder, rows, *options):
    return command("study", "add", "s", "--from", written(folder, rows), *options)


def test_a_new_system_gets_only_its_own_pairs_and_the_old_test_stays(tmp_path, admin):
    study, ann = rated_study()
    before = results_of(study)
    assert add(tmp_path, new_system())[0] == "Round 2: 24 pairs with tern-9b.\n"
    ann.reload()
    for _ in range(5):
        ann.rate(mostly_better(ann))
    during = results_of(study)
    assert [during[key] for key in ("headline", "comparisons", "systems")] == [
        before[key] for key in ("headline", "comparisons", "systems")
    ]
    assert [(one["status"], one["ratings"]) for one in during["rounds"]] == [("complete", 12), ("running", 5)]
    assert "8 answers" in admin.get("/studies/s/pairs/?round=1&winner=CANARY_7").text
    assert "?round=1&amp;winner=CANARY_7" in admin.get("/studies/s/results/").text

    assert ann.rate_all(mostly_better) == 19
    after = results_of(study)
    old, new = before["comparisons"][0]["preference"], after["comparisons"][0]["preference"]
    assert [new[key] for key in ("estimate", "low", "high", "p")] == [
        old[key] for key in ("estimate", "low", "high", "p")
    ]
    assert new["p_holm"] == pytest.approx(3 * old["p"]) and len(after["ranking"]) == 3
    assert after["rounds"][0]["comparisons"] == before["comparisons"]
    assert analyzed_again(study, tmp_path) == after
    assert "Round 2 added tern-9b, in 24 pairs." in zipped(study).read("methods.txt").decode()
    assert not re.search("canary|plover|tern-", "".join(ann.seen), re.I)
    check_counters(study)


def test_more_dialogues_get_their_own_test_and_together_only_the_any_time_interval(tmp_path):
    study, ann = rated_study()
    before = results_of(study)
    add(tmp_path, new_items(10, 30))
    assert ann.reload().rate_all(mostly_better) == 18
    after = results_of(study)
    assert (after["comparisons"], after["ratings"]) == (before["comparisons"], 12)
    own, pooled = after["rounds"][1]["comparisons"][0], after["pooled"][0]
    assert own["dialogues"] == 18 and own["preference"]["p"] < 0.001
    assert pooled["dialogues"] == 30 and pooled["preference"]["p"] is None and pooled["preference"]["low"] is not None
    assert analyzed_again(study, tmp_path) == after
    assert {row["study_round"] for row in exported(study)} == {1, 2}


def test_a_file_with_a_new_system_and_new_items_makes_a_round_of_each(tmp_path):
    study, _ = rated_study(4)
    rows = [[*row, f"Answer {n} otter" if n else "tern-9b"] for n, row in enumerate(new_items(0, 6))]
    said, _ = add(tmp_path, rows)
    assert said.startswith("Round 2: 8 pairs with tern-9b.\nRound 3: 2 pairs on 2 further items.")
    assert {task.item.key for task in study.tasks.filter(round__number=2)} == {"d0", "d1", "d2", "d3"}
    check_counters(study)


def test_a_size_alone_takes_unused_items_and_a_new_system_goes_on_the_rated_ones(tmp_path):
    study, _ = rated_study(30, size=10)
    first = {task.item.key for task in study.tasks.filter(kind="main")}
    add(tmp_path, new_system(30))
    assert {task.item.key for task in study.tasks.filter(round__number=2)} == first
    command("study", "add", "s", "--size", 9)
    third = study.tasks.filter(round__number=3)
    assert third.count() == 9 and not first & {task.item.key for task in third} and all(t.a.shown for t in third)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (new_items(0, 12), "nothing to add"),
        ([["id", "CANARY_7"], ["d1", "Something else"]], "already has a different reply"),
        ([["id", "context", "tern-9b"], ["d1", "Ann: Another question", "Hm"]], "has another context"),
        ([["id", "canary_7"], ["d1", "Something else"]], "differ only in case"),
        ([["id", "tern-9b"], ["x1", "No such id"]], "nothing to add"),
    ],
)
def test_a_file_that_adds_nothing_or_would_change_a_text_stores_nothing(tmp_path, rows, message):
    study, _ = rated_study()
    outputs = Output.objects.count()
    with pytest.raises(InputError, match=message):
        add(tmp_path, rows)
    study.refresh_from_db()
    assert (study.round_count, Output.objects.count(), study.tasks.filter(sealed=True).count()) == (1, outputs, 0)


def test_a_sealed_round_keeps_a_correction_without_applying_it(tmp_path):
    study, ann = rated_study()
    before = results_of(study)["comparisons"]
    add(tmp_path, new_items(12, 14))
    assert "earlier part of the study" in ann.reload(2).html
    ann.rate(worse_side(ann))
    assert "Kept, not counted" in ann.html
    for state in ("closed", "open"):
        lifecycle.change_state(study.pk, state)
    assert results_of(study)["comparisons"] == before
    assert exported(study)[-1]["excluded_reason"] == "a correction sent after its round ended"


def test_a_round_that_was_closed_early_stays_so_when_the_study_opens_for_another(tmp_path):
    study = make_study(12, rubric="preference")
    ann = join(study)
    for _ in range(5):
        ann.rate(better_side(ann))
    lifecycle.change_state(study.pk, "closed")
    before = results_of(study)
    assert "open again" in add(tmp_path, new_system(3))[1]
    ann.rate(better_side(ann))  # the pair that was on her screen
    assert ann.rate_all(better_side) == 6
    after = results_of(study)
    assert after["comparisons"] == before["comparisons"]
    assert [one["status"] for one in after["rounds"]] == ["closed-early", "complete"]
    assert "stands on its own" in " ".join(after["notes"])
    check_counters(study)


def test_a_decided_study_keeps_its_verdict_and_does_not_stop_its_next_round(tmp_path):
    study = make_study(40, rubric="preference", stop_when_decided=True)
    ann = join(study)
    with pytest.raises(InputError, match="once it has stopped"):
        add(tmp_path, new_system(40))
    ann.rate_all(better_side)
    before = results_of(study)
    add(tmp_path, new_system(40), "--size", 50)
    assert ann.reload().rate_all(better_side) == 50
    after = results_of(study)
    assert (after["status"], after["comparisons"]) == ("decided", before["comparisons"])
    assert (after["rounds"][1]["method"], after["rounds"][1]["level"]) == ("fixed-size", 0.95)
    lifecycle.change_options(study.pk, rater_cap=500)


@pytest.mark.parametrize("take_out", [lambda row: exclusion.exclude(row, "Careless.", "me"), erasure.erase])
def test_taking_a_rater_out_of_a_sealed_round_refills_nothing_and_is_noted(tmp_path, take_out):
    study = make_study(12, rubric="preference")
    ann, bob = join(study), join(study, "bob")
    bob.rate(better_side(bob)).send(bob.hidden | {"skip": "1", "skip_reason": "Enough."})
    bob.rate(better_side(bob))
    lifecycle.change_options(study.pk, rater_cap=11)
    bob.rate(better_side(bob))
    while ann.has_pair or bob.has_pair:
        for rater in (ann, bob):
            rater.reload().has_pair and rater.rate(mostly_better(rater))
    add(tmp_path, new_items(12, 14))
    own = Rating.objects.filter(assignment__rater=bob.row).count()
    take_out(bob.row)
    results = results_of(study)
    assert (results["status"], results["ratings"]) == ("complete", 12 - own)
    assert "1 rater was excluded after the end" in " ".join(results["notes"])
    assert join(study, "cy").rate_all(better_side) == 2
    check_counters(study)


def test_a_system_can_be_added_before_the_first_round_ends(tmp_path):
    study = make_study(6, rubric="preference")
    add(tmp_path, new_system(6))
    lifecycle.change_options(study.pk, ratings_per_pair=2)
    for name in ("ann", "bob"):
        assert join(study, name).rate_all(mostly_better) == 18
    results = results_of(study)
    assert (results["ratings"], len(results["comparisons"]), results["method"]) == (36, 3, "fixed-size")
    assert {row["planned"] for row in exported(study)} == {2}


def test_with_one_output_a_new_system_is_compared_once_its_round_is_complete(tmp_path):
    study = make_study(6, rubric="usr")
    ann = join(study)
    while ann.has_pair:
        ann.answer()
    assert add(tmp_path, new_system(6))[0] == "Round 2: 6 tasks with tern-9b.\n"
    ann.reload()
    while ann.has_pair:
        ann.answer()
    results = results_of(study)
    assert len(results["comparisons"]) == 3 and analyzed_again(study, tmp_path)["rounds"] == results["rounds"]


def test_a_new_systems_name_is_hidden_in_the_old_replies_too(tmp_path):
    rows = [["id", "context", *SYSTEMS[:2]], *([n, f"Q {n}?", "Ask tern-9b.", "No."] for n in range(3))]
    study = make_study(content=as_csv(rows), rubric="preference")
    ann = join(study)
    ann.rate_all(lambda _: "left")
    _, notes = add(tmp_path, [["id", "tern-9b"], *([n, "I am tern-9b."] for n in range(3))])
    ann.seen.clear()
    ann.reload().rate_all(lambda _: "left")
    assert "tern-9b" not in "".join(ann.seen) and "3 earlier texts are blinded anew" in notes
    assert json.loads(zipped(study).read("rounds.json"))[1]["shown_before"][0]["shown"] == "Ask tern-9b."


def test_a_third_system_joins_mt_bench_with_its_own_histories():
    folder = needs.data("designs/mt_bench")
    answers = [folder / "model_answer" / f"{name}.jsonl" for name in ("llama-2-chat7b", "llama-2-chat13b", "gpt-4o")]
    command("study", "create", "s", "--from", folder / "question.jsonl", *answers[:2], "--rubric", "mt-bench")
    said, _ = command("study", "add", "s", "--from", folder / "question.jsonl", answers[2])
    assert said == "Round 2: 320 pairs with gpt-4o.\n"
    assert Output.objects.filter(system__name="gpt-4o", conversation__isnull=False).count() == 80


def test_the_page_previews_then_adds_once(admin):
    study, _ = rated_study()
    file = SimpleUploadedFile("more.csv", as_csv(new_system()).encode())
    address = admin.post("/studies/s/rounds/", {"form": "add", "uploads": file}).url
    page = admin.get(address).text
    assert "Round 2: 24 pairs with tern-9b." in page and study.rounds.count() == 1
    form = {"add": "1", "rounds": "1", "read-as": re.search(r'name="read-as" value="(\w+)"', page)[1]}
    assert admin.post(address, form).url == "/studies/s/rounds/"
    assert admin.post(address, form).status_code == 400 and study.rounds.count() == 2


def test_the_api_adds_and_lists_rounds(api):
    rated_study()

    def post(**fields):
        file = SimpleUploadedFile("more.csv", as_csv(new_system()).encode())
        return api.post("/api/studies/s/add/", {"files": file, **fields}).status_code

    assert [post(dry_run=True), post(), post()] == [200, 201, 400]
    rounds = api.get("/api/studies/s/rounds/").json()["results"]
    assert [(one["kind"], one["status"]) for one in rounds] == [("first", "complete"), ("systems", "running")]


def test_an_exclusion_from_before_sealing_can_be_undone_and_is_then_no_longer_noted(tmp_path):
    study = make_study(4, rubric="preference", ratings_per_pair=2)
    ann, bob = join(study), join(study, "bob")
    for rater in (ann, bob):
        rater.rate_all(mostly_better)
    before = results_of(study)
    exclusion.exclude(bob.row, "Careless.", "me")
    lifecycle.change_state(study.pk, "closed")
    add(tmp_path, new_items(4, 6))
    assert results_of(study)["ratings"] == 4 and "1 rater was excluded after" in " ".join(results_of(study)["notes"])
    exclusion.set_exclusion(bob.row, "", "me")
    after = results_of(study)
    assert after["comparisons"] == before["comparisons"] and "excluded" not in " ".join(after["notes"])
    check_counters(study)


def test_an_exclusion_from_a_decided_round_is_noted(tmp_path):
    study = make_study(40, rubric="preference", stop_when_decided=True)
    ann, bob = join(study), join(study, "bob")
    bob.rate(better_side(bob))
    ann.rate_all(better_side)
    add(tmp_path, new_system(40))
    exclusion.exclude(ann.row, "Careless.", "me")
    assert "1 rater was excluded after the end; the results are of what remains." in results_of(study)["notes"]


def test_the_rule_to_stop_never_stands_where_it_would_not_apply(tmp_path):
    study = make_study(6, rubric="preference", stop_when_decided=True)
    lifecycle.change_state(study.pk, "closed")
    with pytest.raises(InputError, match="or turn that off"):
        add(tmp_path, new_items(6, 8))
    lifecycle.change_options(study.pk, stop_when_decided=False)
    add(tmp_path, new_items(6, 8))
    with pytest.raises(InputError, match="only a study of one round"):
        lifecycle.change_options(study.pk, stop_when_decided=True)


def test_the_methods_say_what_was_planned_and_that_a_round_was_closed_early(tmp_path):
    study, ann = rated_study(percent_twice=50)
    bob = join(study, "bob")
    bob.rate_all(mostly_better)
    add(tmp_path, new_system())
    exclusion.exclude(bob.row, "Careless.", "me")
    ann.reload().rate()
    lifecycle.change_state(study.pk, "closed")
    methods = zipped(study).read("methods.txt").decode()
    assert (
        "and 18 of them for a second" in methods
        and "Round 2 was closed before its planned size, with 1 rating" in methods
    )


def test_a_sealed_round_keeps_the_last_exclusion_undoable_and_noted_even_after_an_erasure(tmp_path):
    study = make_study(6, rubric="preference")
    for name, count in (("ann", 3), ("bob", 2)):
        rater = join(study, name)
        for _ in range(count):
            rater.rate()
        if name == "ann":
            exclusion.exclude(rater.row, "Careless.", "me")
    pass_minutes(20)
    cy = join(study, "cy")
    cy.rate_all(better_side)
    exclusion.exclude(rater.row, "Careless.", "me")
    lifecycle.change_state(study.pk, "closed")
    add(tmp_path, new_items(6, 8))
    cy.reload().rate()
    assert "1 rater was excluded after the end" in " ".join(results_of(study)["notes"])
    exclusion.set_exclusion(rater.row, "", "me")
    assert results_of(study)["ratings"] == 6
    exclusion.exclude(rater.row, "Careless after all.", "me")
    cy.rate()
    erasure.erase(rater.row)
    assert "1 rater was excluded after the end" in " ".join(results_of(study)["notes"])


def test_a_system_that_had_another_system_prompt_is_not_rated_under_the_studys(tmp_path):
    header = ["id", "system_prompt", "context", "system", "response"]
    make_study(content=as_csv([header, *([1, "Be brief.", "Q?", one, f"A {n}"] for n, one in enumerate(SYSTEMS[:2]))]))
    with pytest.raises(InputError, match="another system prompt than the one that the study shows"):
        add(tmp_path, [header, [1, "Be long.", "Q?", "tern-9b", "Well."]])
