"""Which columns hold systems and their replies: what is sure, and what is asked."""

import pytest

from evaluation.importing.doubts import Unsure
from evaluation.models import Study
from evaluation.questions.presets import preset
from groundhog_common.errors import InputError
from tests.support.commands import offered
from tests.support.designs import as_lines
from tests.support.outputs import QUESTIONS, RIGHT, first, per_system, said, wide
from tests.support.studies import as_csv, make_study, read_outputs, read_several


@pytest.mark.parametrize(
    "further",
    [
        {"price_per_example": ["0.01", "0.02", "0.01", "0.3"], "annotator1": ["ann", "bob", "cy", "di"]},
        {"wins": [1, 0, 0, 1], "made": ["2026-01-01 10:00"] * 4, "area": ["Home life", "Work", "Home life", "Work"]},
        {"gold_answer": "gold", "case": ["c-1", "c-2", "c-3", "c-4"]},
        {"answer": "gold", "source": ["Film talk pages"] * 4},
    ],
    ids=lambda further: next(iter(further)),
)
def test_what_is_plainly_no_system_does_not_compete(further):
    assert first(read_outputs(wide(x="x", y="y", **further))) == RIGHT


@pytest.mark.parametrize(
    "systems",
    [
        {"baseline": [4, 5, 6, 7], "ours": [4, 5, 6, 8]},
        {"alpha": "a", "beta": "b", "gamma": "c"},
        {"with_context": "a", "without_context": "b"},
        {"gpt-4o": "a", "llama-3": "b", "human": "c", "ours": ["I do not know."] * 4},
        {"response_a": "a", "response_b": "b"},
        {"temperature_0.7": "a", "temperature_1.0": "b"},
    ],
    ids=lambda systems: next(iter(systems)),
)
def test_plain_wide_files_need_nothing(systems):
    assert list(read_outputs(wide(**systems)).systems) == list(systems)


@pytest.mark.parametrize(
    ("further", "column"),
    [
        ({"gpt-4o": "a", "llama-3": "b", "gloss": "c"}, "gloss"),
        ({"x": "a", "y": "b", "judge_rationale": "c"}, "judge_rationale"),
        ({"x": "a", "y": "b", "echo": ["Yes", "No", "Sure", "Never"]}, "echo"),
        ({"answer": "a", "ours": "b"}, "answer"),
        ({"x": "a", "y": "b", "reference_summary": "c"}, "reference_summary"),
        ({"x": "a", "y": "b", "gpt4_prompt": "c"}, "gpt4_prompt"),
        ({"baseline": "a", "ours": "b", "summary": "c"}, "summary"),
        ({"x": "a", "y": "b", "hred": ["i do not know"] * 4}, "hred"),
        ({"x": "a", "y": "b", "qwen3-thinking": ["Yes", "No"] * 2}, "qwen3-thinking"),
        ({"x": "a", "y": "b", "Anmerkung": ["", "", "Sehr gut.", ""]}, "Anmerkung"),
    ],
)
def test_a_column_that_may_be_a_system_is_asked_about(further, column):
    with pytest.raises(Unsure, match=f"Is {column} a system") as error:
        read_outputs(wide(**further))
    for answer, competes in (("no system", False), ("is a system", True)):
        outputs = read_outputs(wide(**further), columns=offered(error, answer)[1::2])
        assert set(outputs.systems) == {name for name in further if competes or name != column}


def test_a_reply_that_could_be_either_of_two_columns_is_asked_about_once_for_all_files():
    files = per_system(lambda s, n: {"prompt": QUESTIONS[n], "raw_output": f"Hm, {s} and {n}.", "response": said(s, n)})
    with pytest.raises(Unsure, match="Which column has the reply") as error:
        read_several(files)
    assert len(error.value.doubts) == 1 and offered(error, "it is response") == ["--column", "response=response"]
    assert first(read_several(files, ["response=response"])) == RIGHT


def test_identical_pairs_are_refused_with_the_unused_columns(db):
    rows = [
        {"id": n, "model": s, "prompt": QUESTIONS[n], "answer": "Gold.", "pick": s * n} for s in "xy" for n in range(4)
    ]
    with pytest.raises(InputError, match=r"every pair are identical.*not used as replies: pick\."):
        make_study(content=as_lines(rows), file="o.jsonl")
    assert not Study.objects.exists()


def test_sides_are_not_taken_for_systems_where_a_cell_may_name_them():
    content = wide(key=["gpt-4_llama-2"] * 4, response1="a", response2="b")
    with pytest.raises(Unsure, match="Which systems wrote") as error:
        read_outputs(content)
    assert list(read_outputs(content, columns=offered(error)[1::2]).systems) == ["gpt-4", "llama-2"]


@pytest.mark.parametrize("column", ["system", "model"])
def test_a_long_name_or_a_citation_is_still_a_systems_name(column):
    names = ["Li et al.", "Ours with a chain of thought"]
    rows = [[n, QUESTIONS[n], name, said(place, n)] for n in range(4) for place, name in enumerate(names)]
    assert list(read_outputs(as_csv([["id", "context", column, "response"], *rows])).systems) == names


def test_a_condition_makes_another_system_or_another_item():
    rows = [[0, "Why?", s, way, f"So, by {s} {way}."] for s in "xy" for way in ("rag", "plain")]
    content = as_csv([["id", "prompt", "model", "way", "response"], *rows])
    with pytest.raises(Unsure) as error:
        read_outputs(content)
    systems, items = (read_outputs(content, columns=offered(error, one)[1::2]) for one in ("system", "item"))
    assert (list(systems.systems), list(items.entries)) == (
        ["x rag", "x plain", "y rag", "y plain"],
        ["0-rag", "0-plain"],
    )


@pytest.mark.parametrize("system", ["org__tern-7b", "tern-7b:20230322", "tern-7b_predictions"])
def test_a_name_is_hidden_without_what_a_tool_added_to_it(db, system):
    content = as_csv(
        [["id", "context", "system", "response"], [1, "Hi?", system, "Ask tern-7b."], [1, "Hi?", "z", "No."]]
    )
    assert "Ask [name hidden]." in [output.shown for output in make_study(content=content).tasks.get().outputs]


@pytest.mark.parametrize(
    "columns",
    [
        {"annotator1": ["good", "bad"] * 2, "annotator2": ["bad", "good"] * 2},
        {"gpt4_label": ["safe", "unsafe"] * 2, "claude_label": ["safe"] * 4},
        {"gpt4_review": "a", "claude_review": "b"},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_two_columns_of_judgments_are_no_pair_of_systems(columns):
    with pytest.raises(InputError):
        read_outputs(wide(**columns))


def test_a_column_of_verdicts_does_not_compete_unasked():
    with pytest.raises(Unsure, match="Is writer_better a system"):
        read_outputs(wide(x="x", y="y", writer_better=["Equally good", "Much better", "A bit worse", "No idea"]))


def test_a_column_of_names_beside_one_of_replies_can_name_their_systems():
    content = wide(sys_name=["Hybrid", "SBMT", "PBMT", "Hybrid"], simp_sent="a")
    with pytest.raises(Unsure, match="Is sys_name a system") as error:
        read_outputs(content, rubric=preset("usr"))
    outputs = read_outputs(content, rubric=preset("usr"), columns=offered(error, "names the system")[1::2])
    assert list(outputs.systems) == ["Hybrid", "SBMT", "PBMT"]
