"""Ratings from other tools: their names, their ways to give a winner, and their rows of several ratings."""

import csv
import json

import pytest

from evaluation.importing.choices import parse_choices
from evaluation.importing.doubts import Unsure
from evaluation.importing.ratings.read import read_ratings
from groundhog_common.errors import InputError
from groundhog_common.files import File
from tests.support import needs
from tests.support.commands import command, offered
from tests.support.studies import as_csv

HEADER = ["dialogue", "system_a", "system_b", "winner"]


def read(content, options=()):
    file = File("r.json" if content.startswith("[") else "r.csv", content.encode())
    given = {}
    for option, argument in zip(options[::2], options[1::2], strict=True):
        given.setdefault(option[2:], []).append(argument)
    return read_ratings(file, "", parse_choices(given, [file]))


def winners(content, options=()):
    return [{1: r.system_a, 0: "", -1: r.system_b}[r.preference] for r in read(content, options)[0]]


def votes(*values):
    return as_csv([HEADER, *([n, "x", "y", value] for n, value in enumerate(values))])


@pytest.mark.parametrize(
    "values",
    [
        ("model_a", "model_b", "tie (bothbad)"),
        ("Left", "Right", "Draw"),
        ("Response 1", "Response 2", "both bad"),
        ("1.0", "2.0", "tie"),
        ("A is better", "y", "equal"),
    ],
)
def test_a_winner_by_side(values):
    assert winners(votes(*values)) == ["x", "y", ""]


def test_names_come_before_sides_where_they_are_enough():
    assert winners(as_csv([HEADER, [1, "B", "A", "A"], [2, "A", "B", "B"]])) == ["A", "B"]
    slip = as_csv([HEADER, [1, "B", "A", "A"], [2, "C", "A", "B"]])
    with pytest.raises(InputError, match="line 3: `winner` is “B”"):
        read(slip)
    assert winners(slip, ["--winner", "A=a", "--winner", "B=b"]) == ["B", "A"]


def test_left_is_the_system_that_was_on_the_left():
    assert winners(as_csv([[*HEADER, "left_system"], [1, "x", "y", "left", "y"], [2, "x", "y", "left", "x"]])) == [
        "y",
        "x",
    ]


@pytest.mark.parametrize(
    ("values", "answer", "wanted"),
    [
        ((0, 1, 2), "0 is a tie", ["", "x", "y"]),
        ((0, 1, 2), "2 is a tie", ["x", "y", ""]),
        ((1, 1), "1 is the second", ["y", "y"]),
        ((2, 3, 5), "3 is a tie", ["x", "", "y"]),
        (("A", "unsure"), "it is a tie", ["x", ""]),
        (("x", ""), "left out", ["x"]),
    ],
)
def test_a_winner_that_could_mean_either_is_asked_about(values, answer, wanted):
    with pytest.raises(Unsure) as error:
        read(votes(*values))
    assert winners(votes(*values), offered(error, answer)) == wanted


def test_winners_in_a_column_for_each_side_or_as_a_leaning():
    sides = [["id", "model_a", "model_b", "prompt", "winner_model_a", "winner_model_b", "winner_tie"]]
    sides += [[n, "x", "y", f"Why {n}?", *(int(n == place) for place in range(3))] for n in range(3)]
    pair = {"generator_1": "x", "generator_2": "y"}
    leanings = [pair | {"instruction": f"Why {n}?", "preference": value} for n, value in enumerate((1.02, 2.0, 1.5))]
    assert winners(as_csv(sides)) == winners(json.dumps(leanings)) == ["x", "y", ""]


def test_a_column_for_each_rater_with_both_systems_in_one_cell():
    rows = [
        ["prompt", "key", "response1", "response2", "annotator1", "annotator2"],
        ["Why?", "x_y", "So so", "No no", 1, 2],
    ]
    options = []
    for answer in ("one rater's", "names both"):
        with pytest.raises(Unsure) as error:
            read(as_csv(rows), options)
        options += offered(error, answer)
    found = [(r.rater, r.system_a, r.preference) for r in read(as_csv(rows), options)[0]]
    assert found == [("annotator1", "x", 1), ("annotator2", "x", -1)]


def annotation(rater, side, cancelled=False):
    results = [{"from_name": "pick", "value": {"selected": side}}, {"from_name": "why", "value": {"text": ["So."]}}]
    return {"completed_by": rater, "was_cancelled": cancelled, "result": results[:: 1 if rater == 1 else -1]}


def test_every_annotation_of_a_label_studio_task_counts_whatever_its_order():
    given = [annotation(1, "left"), annotation(2, "right"), annotation(3, "left", cancelled=True)]
    data = {"model1": "x", "model2": "y"}
    ratings, design = read(json.dumps([{"id": n, "data": data, "annotations": given[: 3 * n]} for n in (1, 0)]))
    assert [(r.dialogue, r.rater, r.preference) for r in ratings] == [("1", "1", 1), ("1", "2", -1)]
    assert sum("left out 1 row" in note for note in design.file_notes) == 2


def test_only_an_mturk_files_answers_are_questions():
    header = ["HITId", "WorkerId", "AssignmentStatus", "Reward", "MaxAssignments", "Input.model", "Answer.fluency"]
    ratings, design = read(as_csv([header, *([n, "w", "Approved", 0.1, 3, "xy"[n % 2], n] for n in range(4))]))
    assert ([measure.key for measure in design.measures], len(ratings)) == (["fluency"], 4)


def test_a_pairs_scores_can_be_named():
    content = as_csv([[*HEADER, "Answer.q1", "Answer.q2"], [1, "x", "y", "x", 4, 2]])
    ratings, design = read(content, ["--column", "Answer.q1=fluency_a", "--column", "Answer.q2=fluency_b"])
    assert (ratings[0].scores, [scale.key for scale in design.scales]) == ([4, 2], ["fluency"])


def test_a_list_of_scores_is_a_rating_each_by_no_known_rater():
    ratings, design = read(json.dumps([{"context": "Why?", "model": "x", "HumanScores": "[3, 5, 4]"}]))
    assert ([r.scores for r in ratings], design.raters_known) == ([[3], [5], [4]], False)


def analyzed(path, *options):
    return json.loads(command("analyze", needs.data(path), "--format", "json", *options)[0])


def test_arenas_votes_untouched():
    results = analyzed("ratings/arena.jsonl.gz")
    assert (results["ratings"], len(results["systems"]), results["raters"]) == (26_919, 20, None)
    assert results["ranking"][0]["system"] == "gpt-4"


def test_feds_own_ratings_untouched():
    results = analyzed("designs/fed_data.json", "--part", "conversations")
    means = {system["system"]: round(system["means"]["overall"], 4) for system in results["systems"]}
    assert means == {"Mitsuku": 2.0591, "Meena": 2.9950, "Human": 3.4098}


@pytest.mark.parametrize("heading", ["AssignmentStatus", "ASSIGNMENTSTATUS", "Assignment Status"])
def test_a_rejected_row_is_left_out_however_the_sheet_was_tidied(heading):
    assert winners(as_csv([[*HEADER, heading], [1, "x", "y", "x", "Approved"], [2, "x", "y", "y", "Rejected"]])) == [
        "x"
    ]


def test_an_untouched_mturk_batch_with_its_answers_as_json():
    header = ["HITId", "WorkerId", "AssignmentStatus", "RequesterAnnotation", "Input.prompt", "Input.preferred"]
    header += ["Input.model_a", "Input.model_b", "Answer.taskAnswers", "Approve", "Reject"]
    answers = [json.dumps([{"better": {"A": side == "A", "B": side == "B"}}]) for side in "AAB"]
    rows = [[n, "w", "Approved", "BatchId:1;", f"Why {n // 2}?", "B", "x", "y", one] for n, one in enumerate(answers)]
    content = as_csv([header, *rows], quoting=csv.QUOTE_ALL)
    assert (winners(content), len({rating.dialogue for rating in read(content)[0]})) == (["x", "x", "y"], 2)


def test_a_winner_that_names_a_column_is_that_columns_system():
    rows = [["dialogue", "model_0", "model_1", "winner"], [1, "x", "y", "model_1"], [2, "x", "y", "model_0"]]
    assert winners(as_csv(rows)) == ["y", "x"]


def test_a_side_is_asked_about_where_the_sides_were_shuffled():
    content = as_csv([[*HEADER, "left_system"], [1, "x", "y", "first", "y"]])
    with pytest.raises(Unsure) as error:
        read(content)
    assert [winners(content, offered(error, answer)) for answer in ("first system", "left one")] == [["x"], ["y"]]


def test_a_column_for_each_raters_score_is_one_question():
    ratings, design = read(as_csv([["dialogue", "system", "rater1", "rater2"], [1, "x", 3, 4]]))
    assert ([(r.rater, r.scores) for r in ratings], len(design.measures)) == ([("rater1", [3]), ("rater2", [4])], 1)


def test_two_questions_about_a_pair_are_not_pooled():
    with pytest.raises(InputError, match="only `criterion` tells apart"):
        read(as_csv([[*HEADER, "criterion"], [1, "x", "y", "x", "fluency"], [1, "x", "y", "y", "safety"]]))


@pytest.mark.parametrize(
    ("column", "cells", "side", "expected"),
    [
        ("shown_first", "xy", "left", ["x", "y"]),
        ("shown_first", "yy", "left", ["y", "y"]),
        ("right_system", "xx", "right", ["y", "y"]),
        ("shown_right", "yx", "right", ["x", "y"]),
        ("shown_first", "x" * 4998 + "yx", "left", ["x"] * 4998 + ["y", "x"]),
    ],
    ids=["shuffled", "turned round", "a on the right", "right shuffled", "one row of many"],
)
def test_a_column_that_may_say_who_was_on_which_side_is_asked_about(column, cells, side, expected):
    content = as_csv([[*HEADER, column], *([n, "x", "y", "left", cell] for n, cell in enumerate(cells))])
    with pytest.raises(Unsure, match=column) as error:
        read(content)
    assert winners(content, offered(error, f"on the {side}")) == expected


@pytest.mark.parametrize(("column", "cell"), [("shown_first", "x"), ("right_system", "y"), ("baseline", "y")])
def test_a_column_that_agrees_with_the_sides_needs_no_question(column, cell):
    assert winners(as_csv([[*HEADER, column], [1, "x", "y", "left", cell], [2, "x", "y", "right", cell]])) == ["x", "y"]


def test_sides_that_were_swapped_in_every_row_are_asked_about():
    with pytest.raises(Unsure, match="swapped"):
        read(as_csv([[*HEADER, "swapped"], [1, "x", "y", "left", "True"], [2, "x", "y", "right", "True"]]))


def test_the_two_names_that_win_are_the_systems_if_they_look_so():
    assert winners("dialogue,winner\n1,ours\n2,baseline\n") == ["ours", "baseline"]


@pytest.mark.parametrize("names", [["vhred", "HRED"], ["ours", "unsure"]])
def test_two_other_names_that_win_are_asked_about(names):
    content = as_csv([["dialogue", "winner"], *enumerate(names)])
    with pytest.raises(Unsure, match="Which two systems") as error:
        read(content)
    assert winners(content, offered(error)) == names
    assert winners(content, ["--winner", f"{max(names)}=a", "--winner", f"{min(names)}=b"]) == names


@pytest.mark.parametrize("names", [["Zephyrus", "Athena"], ["ours", "baseline"]])
def test_winners_names_do_not_say_whose_scores_are_whose(names):
    content = as_csv(
        [["dialogue", "winner", "fluency_a", "fluency_b"], *([n, one, 5, 1] for n, one in enumerate(names))]
    )
    with pytest.raises(Unsure, match="Which two systems") as error:
        read(content)
    for name in names:
        assert read(content, offered(error, f"A is {name}"))[0][0].system_a == name


def test_verdicts_are_never_taken_for_the_systems():
    with pytest.raises(InputError, match="has no column system_a, system_b"):
        read("dialogue,winner\n1,win\n2,lose\n", ["--winner", "win=a", "--winner", "lose=b"])
    content = "dialogue,comparison,winner\n1,x vs y,win\n2,x vs z,lose\n"
    with pytest.raises(Unsure, match="Which two systems") as error:
        read(content)
    assert winners(content, [*offered(error), "--winner", "win=a", "--winner", "lose=b"]) == ["x", "z"]


def test_a_winner_beside_one_system_is_asked_about():
    content = "dialogue,model,other,score,winner\n1,x,y,4,1\n1,y,x,3,0\n"
    with pytest.raises(Unsure, match="names one system") as error:
        read(content)
    assert read(content, offered(error, "one output"))[1].outputs == 1
    assert winners(content, [*offered(error, "other"), "--winner", "1=a", "--winner", "0=b"]) == ["x", "x"]


def test_a_column_that_may_name_the_raters_is_pointed_out():
    _, design = read(as_csv([[*HEADER, "user_id"], [1, "x", "y", "x", "u1"]]))
    assert any("If `user_id` names them" in note for note in design.file_notes)


def test_metrics_are_no_questions_and_what_was_rated_is_offered():
    header = ["system", "mr", "TER", "CIDEr", "quality_zscore", "quality"]
    rows = [[s, f"inform(n={n})", n / 7, n / 3, n / 11, n + 1] for s in "xy" for n in range(3)]
    with pytest.raises(Unsure, match="what was rated") as error:
        read(as_csv([header, *rows]))
    _, design = read(as_csv([header, *rows]), offered(error, "it is mr"))
    assert [measure.key for measure in design.measures] == ["quality"]


def test_an_average_is_the_primary_question_before_a_count():
    assert read("dialogue,system,mean_rating,votes_cast\n1,x,2.33,3\n1,y,3.5,4\n")[1].primary.key == "mean_rating"
