"""Rows of several systems and files meet at the right item."""

import pytest

from evaluation.importing.doubts import Unsure
from evaluation.importing.report import report
from groundhog_common.errors import InputError
from tests.support.commands import offered
from tests.support.designs import as_lines
from tests.support.outputs import QUESTIONS, RIGHT, first, per_system, said
from tests.support.studies import as_csv, read_outputs, read_several


def test_roles_can_differ_from_file_to_file():
    files = per_system(lambda s, n: {"id": n, "a": said(s, n), "b": "Other text"})
    files["q.jsonl"] = as_lines({"id": n, "a": QUESTIONS[n]} for n in range(4))
    assert first(read_several(files, ["a=response", "q.jsonl:a=context"])) == RIGHT


def test_the_turns_of_one_dialogue_are_items_of_it():
    rows = [[d, turn, f"Turn {turn}?", s, said(s, turn)] for d in "ab" for turn in (1, 2) for s in "xy"]
    outputs = read_outputs(as_csv([["dialogue_id", "turn_id", "context", "system", "response"], *rows]))
    assert [(entry.key, entry.thread) for entry in outputs.usable()] == [(f"{d}-{n}", d) for d in "ab" for n in (1, 2)]


def test_answers_with_no_question_and_failed_requests_are_counted():
    files = per_system(lambda s, n: {"custom_id": n, "response": {"body": {"model": s, "choices": [{"text": s}]}}})
    files["x.jsonl"] += as_lines([{"custom_id": 9, "response": None, "error": {"code": "expired"}}])
    files["in.jsonl"] = as_lines({"custom_id": n, "method": "POST", "body": {"prompt": QUESTIONS[n]}} for n in range(3))
    notes = report(read_several(files))
    assert "x.jsonl: left out 1 row with no system and no reply (line 5)." in notes
    assert "y.jsonl: left out 1 row with an id that no question has (line 4)." in notes


def test_two_tasks_of_the_harness_keep_their_ids_apart_and_its_summary_is_left_out():
    def sample(s, n):
        return {"doc_id": 0, "arguments": [[QUESTIONS[n], {}]], "resps": [[said(s, n)]], "filtered_resps": ["?"]}

    files = {f"{s}/samples_t{n}_2026-01-0{ord(s) % 9}T00.jsonl": as_lines([sample(s, n)]) for s in "xy" for n in (0, 1)}
    outputs = read_several(files | {"x/results_2026.json": '{"results": {}, "configs": {}, "versions": {}}'})
    assert (first(outputs), list(outputs.entries)) == (RIGHT, ["t0/0", "t1/0"])
    assert report(outputs) == ["results_2026.json is left out: it has lm-evaluation-harness results, and no outputs."]


def test_lines_are_never_joined_out_of_step():
    texts = {"a.txt": "Why?\nWho?\n", "x.txt": "So.\nMe.\n", "y.txt": "No.\nYou.\n"}
    with pytest.raises(Unsure, match="Which file has the contexts") as error:
        read_several(texts)
    assert first(read_several(texts, offered(error, "a.txt")[1:])) == (["Why?"], {"x": "So.", "y": "No."})
    with pytest.raises(InputError, match=r"x\.txt has 2 lines, y\.txt has 3 lines"):
        read_several(texts | {"y.txt": "No,\nnever.\nYou.\n"})
    del texts["a.txt"]
    texts["q.csv"] = "id,prompt\n0,Why?\n1,Who?\n"
    with pytest.raises(Unsure, match="in the order of the lines") as error:
        read_several(texts)
    assert first(read_several(texts, offered(error)[1:])) == (["Why?"], {"x": "So.", "y": "No."})


@pytest.mark.parametrize("path", ["{task}/{system}.jsonl", "{system}/{task}.jsonl"])
def test_tasks_that_each_count_from_the_start_stay_apart(path):
    files = {
        path.format(task=f"t{n}", system=s): as_lines([{"id": 0, "prompt": QUESTIONS[n], "output": said(s, n)}])
        for n in (0, 1)
        for s in "xy"
    }
    outputs = read_several(files)
    assert (first(outputs), list(outputs.entries)) == (RIGHT, ["t0/0", "t1/0"])


def test_two_columns_that_could_join_the_files_are_asked_about():
    files = per_system(lambda s, n: {"id": 3 - n, "question_id": n, "response": said(s, n)})
    files["q.jsonl"] = as_lines({"id": n, "prompt": QUESTIONS[n]} for n in range(4))
    with pytest.raises(Unsure, match="Which column joins") as error:
        read_several(files)
    assert len(error.value.doubts) == 1
    assert first(read_several(files, offered(error, "question_id")[1::2])) == RIGHT
