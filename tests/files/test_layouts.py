"""Files as other tools lay them out, beyond those in cases/."""

import json

import pytest

from evaluation.importing.content import Conversation
from evaluation.importing.report import report
from evaluation.models import Study
from evaluation.questions.presets import preset
from groundhog_common.errors import InputError
from tests.files.test_conversations import messages
from tests.support import needs
from tests.support.commands import command
from tests.support.designs import as_lines
from tests.support.outputs import QUESTIONS, RIGHT, first, per_system, said
from tests.support.studies import as_csv, read_outputs, read_several


def chat(s, n):
    return messages(QUESTIONS[n], said(s, n))


def template(s, n):
    if s == "x":
        return f"<s>[INST] <<SYS>>\nYou are X.\n<</SYS>>\n\n{QUESTIONS[n]} [/INST]"
    header = "<|start_header_id|>{}<|end_header_id|>\n\n"
    return f"<|begin_of_text|>{header.format('user')}{QUESTIONS[n]}<|eot_id|>{header.format('assistant')}"


LAYOUTS = {
    "Alpaca's gold output": per_system(
        lambda s, n: {"instruction": QUESTIONS[n], "output": "Gold.", "pred": said(s, n)}
    ),
    "nested": per_system(lambda s, n: {"doc": {"question": QUESTIONS[n]}, "result": {"output": said(s, n)}}),
    "an id for each request": per_system(lambda s, n: {"id": f"{s}{n}", "prompt": QUESTIONS[n], "output": said(s, n)}),
    "chats with no ids": per_system(lambda s, n: {"messages": chat(s, n)}),
    "a chat and its own reply": per_system(lambda s, n: {"id": n, "messages": chat(s, n), "response": said(s, n)}),
    "own templates": per_system(lambda s, n: {"id": n, "prompt": template(s, n), "response": said(s, n)}),
    "folders in depth": per_system(lambda s, n: {"prompt": QUESTIONS[n], "output": said(s, n)}, "runs/{}/test/p.jsonl"),
    "answers with a counter of their own": {
        "q.jsonl": as_lines({"question_id": n, "question": QUESTIONS[n]} for n in range(4)),
        **per_system(lambda s, n: {"id": 3 - n, "question_id": n, "answer": said(s, n)}),
    },
    "a run's settings beside it": {
        **per_system(lambda s, n: {"prompt": QUESTIONS[n], "output": said(s, n)}, "{}/p.jsonl"),
        "x/args.json": '{"model": "x", "input": "data/test.jsonl", "output": "x/p.jsonl"}',
    },
    "questions with a gold answer and a picture": {
        "questions.jsonl": as_lines(
            {"id": n, "question": QUESTIONS[n], "answer": "Gold.", "image": f"{n}.jpg"} for n in range(4)
        ),
        **per_system(lambda s, n: {"id": n, "answer": said(s, n)}),
    },
    "a history saved after the reply": per_system(
        lambda s, n: {"query": QUESTIONS[n], "response": said(s, n), "history": [[QUESTIONS[n], said(s, n)]], "id": n}
    ),
    "token ids": per_system(lambda s, n: {"prompt": QUESTIONS[n], "response": said(s, n), "context": [1, n]}),
    "each its own passage": per_system(
        lambda s, n: {"id": n, "question": QUESTIONS[n], "context": f"Found by {s}.", "answer": said(s, n)}
    ),
    "keyed by id": {
        f"{s}.json": json.dumps({n: {"origin_prompt": QUESTIONS[n], "prediction": said(s, n)} for n in range(4)})
        for s in "xy"
    },
    "under a heading": {
        f"{n}.json": json.dumps({"model": s, "results": [{"prompt": q, "output": said(s, 0)} for q in QUESTIONS]})
        for n, s in enumerate("xy")
    },
    "Arena's chats": {
        "a.jsonl": as_lines(
            [{"model_a": "x", "model_b": "y", "conversation_a": chat("x", 0), "conversation_b": chat("y", 0)}]
        )
    },
    "Arena's lists": {
        "a.csv": as_csv(
            [
                ["id", "model_a", "model_b", "prompt", "response_a", "response_b", "winner_model_a"],
                [1, "x", "y", *(json.dumps([text]) for text in (QUESTIONS[0], said("x", 0), said("y", 0))), 1],
            ]
        )
    },
    "Arena-Hard's first version": {
        "question.jsonl": as_lines({"question_id": n, "turns": [{"content": QUESTIONS[n]}]} for n in range(4)),
        **per_system(lambda s, n: {"question_id": n, "model_id": s, "choices": [{"turns": [{"content": said(s, n)}]}]}),
    },
    "lines by their ending": {"t.src": "\n".join(QUESTIONS), **{f"t.{s}": f"{said(s, 0)}\n\nc\nd\n\n" for s in "xy"}},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_untouched(name):
    assert first(read_several(LAYOUTS[name])) == RIGHT


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Why?", "chosen": "So.", "rejected": "No."},
        {"prompt": messages("Why?"), "chosen": messages("", "So.")[1:], "rejected": messages("", "No.")[1:]},
        {"chosen": messages("Why?", "So."), "rejected": messages("Why?", "No."), "score_chosen": 8},
        {"prompt": "Why?", "chosen": messages("Why?", "So."), "rejected": messages("Why?", "No.")}
        | {"messages": messages("Why?", "So.")},
        {"conversations": [{"from": "human", "value": "Why?"}]}
        | {"chosen": {"from": "gpt", "value": "So."}, "rejected": {"from": "gpt", "value": "No."}},
    ],
)
def test_each_form_of_chosen_and_rejected(row):
    assert first(read_outputs(as_lines([row]), "p.jsonl")) == (["Why?"], {"chosen": "So.", "rejected": "No."})


def test_longer_chats_are_judged_by_their_last_message_only_where_all_before_it_is_shared():
    shared = per_system(lambda s, n: {"id": n, "messages": messages("Hi", "Yes?", QUESTIONS[n], said(s, n))})
    assert first(read_several(shared)) == (["Hi", "Yes?", QUESTIONS[0]], RIGHT[1])
    own = per_system(lambda s, n: {"id": n, "messages": messages(f"Hi {s}", s, QUESTIONS[n], said(s, n))})
    assert {type(reply) for reply in first(read_several(own))[1].values()} == {Conversation}


def test_each_row_of_pairs_is_one_pair_and_rows_of_one_prompt_are_one_dialogue():
    sides = [("x", "y", "One"), ("y", "z", "Two"), ("x", "y", "One"), ("z", "z", "Three")]
    rows = [
        ["prompt", "model_1", "model_2", "output_1", "output_2"],
        *(["Why?", a, b, a + t, b + t] for a, b, t in sides),
    ]
    outputs = read_outputs(as_csv(rows))
    assert [entry.replies for entry in outputs.usable()] == [{"x": "xOne", "y": "yOne"}, {"y": "yTwo", "z": "zTwo"}]
    assert len({entry.thread for entry in outputs.usable()}) == 1
    assert report(outputs) == [
        "outputs.csv: left out 1 row with one system on both sides (line 5).",
        "2 replies given twice, kept once.",
    ]


@pytest.mark.parametrize(
    ("path", "options", "tasks", "systems"),
    [
        ("mt_bench", ["--rubric", "mt-bench"], 480, 3),
        ("acute_pairings.jsonl", ["--rubric", "acute-eval"], 1, 2),
        ("acute_pairings.jsonl", ["--rubric", "acute-eval", "--part", "all"], 2, 3),
        ("fed_data.json", ["--rubric", "fed-turn"], 375, 3),
        ("fed_data.json", ["--rubric", "fed-dialogue"], 125, 3),
    ],
)
def test_published_files_become_studies_untouched(db, path, options, tasks, systems):
    command("study", "create", "s", "--from", needs.data(f"designs/{path}"), *options)
    study = Study.objects.get()
    assert (study.task_count, study.systems.count()) == (tasks, systems)
    if path == "mt_bench":
        item = study.items.get(key="101-1")
        assert item.reference.startswith("If you have just overtaken") and item.tags["category"] == "reasoning"


def test_a_column_that_only_one_file_leaves_unused_is_named_with_that_file(db):
    _, notes = command("study", "create", "s", "--from", needs.data("designs/mt_bench"))
    assert "model_id (in gpt-4.jsonl)" in notes


def test_the_expected_winner_of_an_onboarding_pair_is_no_reference():
    talks = [{"dialogue": [{"id": "human", "text": "Hi."}, {"id": s, "text": said(s, 0)}] * 2} for s in "xy"]
    pairing = {"is_onboarding": True, "speakers_to_eval": ["x", "y"], "correct_answer": "x", "dialogue_dicts": talks}
    outputs = read_several({"p.jsonl": as_lines([pairing])}, rubric=preset("acute-eval"), part=["all"])
    assert [(entry.reference, entry.tags["correct_answer"]) for entry in outputs.usable()] == [("", "x")]


def test_systems_that_share_no_item_are_sent_to_a_design_of_one_output():
    with pytest.raises(InputError, match=r"no pair.*a design that shows one"):
        read_outputs("id,context,system,response\n1,Why?,x,So.\n2,How?,y,Thus.\n").usable()


def test_texts_with_no_context_can_be_rated_alone():
    outputs = read_several({"x.hyp": "One.\nTwo.\n"}, rubric=preset("usr"))
    assert [entry.replies for entry in outputs.usable()] == [{"x": "One."}, {"x": "Two."}]


def test_chosen_and_rejected_as_plain_text_share_their_start():
    outputs = read_outputs(as_lines([{"chosen": "The sky is blue.", "rejected": "The sky is black."}]), "p.jsonl")
    assert first(outputs) == (["The sky is"], {"chosen": " blue.", "rejected": " black."})


def test_a_row_may_hold_three_systems():
    header = ["prompt", *(f"{name} {n}" for n in (1, 2, 3) for name in ("Model", "Response"))]
    outputs = read_outputs(as_csv([header, ["Why?", "x", "So.", "y", "No.", "z", "Eh."]]))
    assert first(outputs)[1] == {"x": "So.", "y": "No.", "z": "Eh."}
