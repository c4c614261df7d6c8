"""A context stays as it is."""

import json

import pytest

from evaluation.importing.doubts import Unsure
from evaluation.importing.report import report
from groundhog_common.errors import InputError
from tests.files.test_conversations import messages
from tests.support.commands import offered
from tests.support.designs import as_lines
from tests.support.outputs import QUESTIONS, RIGHT, first, per_system, said
from tests.support.studies import as_csv, read_outputs, read_several


def context_of(**cells):
    (entry,) = read_outputs(as_csv([[*cells, "x", "y"], [*cells.values(), "One", "Two"]])).usable()
    return [turn[:2] for turn in entry.context.turns]


@pytest.mark.parametrize(
    "names",
    [
        ("Dr. Maria van der Berg", "Tom"),
        ("a_very_long_user_name_from_a_forum_2024", "2fast4u"),
        ("Customer", "Customer service agent"),
        ("张三", "李四"),
    ],
)
def test_a_long_name_is_a_speaker(names):
    wanted = list(zip(names, ("Hello.", "Yes?"), strict=True))
    assert context_of(context="\n".join(f"{name}: {text}" for name, text in wanted)) == wanted


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("context", "Question: Why is it so?\nAnswer:"),
        ("context", "Subject: Lunch\nFrom: Ann\nWhen: at noon"),
        ("input", "Species: Red fox\nHabitat: Woods"),
        ("prompt", "Q: Why?\nA: So.\nQ: Who?\nA:"),
        ("prompt", "[3, 1, 2]"),
    ],
)
def test_a_text_with_labels_stays_as_typed(column, text):
    assert context_of(**{column: text}) == [("", text)]


def test_a_lead_in_is_part_of_its_turn():
    turns = [("Ann", "Look.\nHere is what I found: a key\nNote: it is old"), ("Bob", "Oh?")]
    assert context_of(context="\n".join(map(": ".join, turns))) == turns


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        ({"context": "['Hi.' 'Yes?'\n \"I'm lost.\"]"}, ["Hi.", "Yes?", "I'm lost."]),
        ({"history": '[["Hi.", "Yes?"], ["Tea?", "No."]]', "query": "Tea?"}, ["Hi.", "Yes?", "Tea?", "No.", "Tea?"]),
        ({"messages": json.dumps(messages("Hi.", "Yes?", "Tea?")), "prompt": "Hi."}, ["Hi.", "Yes?", "Tea?"]),
        ({"prompt": "Say in French: Tea?", "question": "Tea?"}, ["Say in French: Tea?"]),
        ({"context": "User: Hi.\nAssistant: Gold."}, ["Hi."]),
    ],
)
def test_no_turn_is_dropped_doubled_or_gold(cells, texts):
    assert [text for _, text in context_of(**cells)] == texts


def test_the_assistants_turn_can_be_the_one_that_is_answered():
    content = as_csv([["context", "x", "y"], ["User: Hi.\nAssistant: Yes?", "Tea.", "Coffee."]])
    assert "role whole_context" in report(read_outputs(content))[0]
    assert first(read_outputs(content, columns=["context=whole_context"]))[0] == ["Hi.", "Yes?"]


@pytest.mark.parametrize("cells", [["[‘Hi.’, ‘Yes?’]"] * 3, ["['Hi.', 'Yes?']"] * 2 + ["[„Hi.“, „Yes?“]"]])
def test_lists_with_curled_quotes_do_not_reach_raters_as_text(cells):
    with pytest.raises(InputError, match="context has lists, but this one is damaged"):
        read_outputs(as_csv([["id", "context", "x", "y"], *([n, cell, "One", "Two"] for n, cell in enumerate(cells))]))


def test_one_odd_cell_does_not_turn_a_column_of_lists_into_text():
    def lengths(odd):
        rows = [[n, cell, "One", "Two"] for n, cell in enumerate(["['Hi.', 'Yes?']", "['Ho.',\xa0'No?']", odd])]
        return [
            len(entry.context.turns) for entry in read_outputs(as_csv([["id", "context", "x", "y"], *rows])).usable()
        ]

    assert lengths("Plain text") == [2, 2, 1]
    with pytest.raises(InputError, match="line 4: context has lists, but this one is damaged"):
        lengths("[’Hi.’, ’Yes?’]")


def test_a_thread_that_is_given_as_a_prompt_and_as_a_message_is_shown_once():
    thread = "Tom: Hi.\nAnn: Hello.\nTom: What now?"
    row = {"prompt": thread, "chosen": messages(thread, "Tea."), "rejected": messages(thread, "No.")}
    assert first(read_outputs(as_lines([row]), "p.jsonl"))[0] == [thread]


def test_an_input_beside_an_instruction_that_never_changes_is_asked_about():
    files = per_system(
        lambda s, n: {"id": n, "instruction": "Shorten it.", "story": QUESTIONS[n], "output": said(s, n)}
    )
    with pytest.raises(Unsure, match="Which column is the context") as error:
        read_several(files)
    assert first(read_several(files, offered(error, "both")[1::2])) == (["Shorten it.", QUESTIONS[0]], RIGHT[1])
