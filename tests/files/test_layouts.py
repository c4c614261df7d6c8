"""Further files of the kinds in cases/: what is sure, what is asked, and that a context stays as it is."""

import json

import pytest

from evaluation.importing.content import Conversation
from evaluation.importing.doubts import Unsure
from evaluation.importing.report import report
from evaluation.models import Study
from evaluation.questions.presets import preset
from groundhog_common.errors import InputError
from tests.files.test_conversations import messages
from tests.support import needs
from tests.support.commands import command, offered
from tests.support.designs import as_lines
from tests.support.studies import as_csv, make_study, read_outputs, read_several

QUESTIONS = [f"What is item {n}?" for n in range(4)]


def said(system, n):
    return f"Reply {n} of {system}."


def wide(**further):
    """A further column is given as its four cells, or as a system's name."""
    columns = {
        name: [said(cells, n) for n in range(4)] if isinstance(cells, str) else cells for name, cells in further.items()
    }
    return as_csv([["id", "context", *columns], *zip(range(4), QUESTIONS, *columns.values(), strict=True)])


def per_system(row, path="{}.jsonl"):
    return {path.format(s): as_lines(row(s, n) for n in range(4)) for s in ("x", "y")}


def first(outputs):
    entry = outputs.usable()[0]
    return [turn.text for turn in entry.context.turns] if entry.context else None, entry.replies


RIGHT = (QUESTIONS[:1], {"x": said("x", 0), "y": said("y", 0)})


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


def test_roles_can_differ_from_file_to_file():
    files = per_system(lambda s, n: {"id": n, "a": said(s, n), "b": "Other text"})
    files["q.jsonl"] = as_lines({"id": n, "a": QUESTIONS[n]} for n in range(4))
    assert first(read_several(files, ["a=response", "q.jsonl:a=context"])) == RIGHT


def test_identical_pairs_are_refused_with_the_unused_columns(db):
    rows = [
        {"id": n, "model": s, "prompt": QUESTIONS[n], "answer": "Gold.", "pick": s * n} for s in "xy" for n in range(4)
    ]
    with pytest.raises(InputError, match=r"every pair are identical.*not used as replies: pick\."):
        make_study(content=as_lines(rows), file="o.jsonl")
    assert not Study.objects.exists()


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


def test_sides_are_not_taken_for_systems_where_a_cell_may_name_them():
    content = wide(key=["gpt-4_llama-2"] * 4, response1="a", response2="b")
    with pytest.raises(Unsure, match="Which systems wrote") as error:
        read_outputs(content)
    assert list(read_outputs(content, columns=offered(error)[1::2]).systems) == ["gpt-4", "llama-2"]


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


def test_texts_with_no_context_can_be_rated_alone():
    outputs = read_several({"x.hyp": "One.\nTwo.\n"}, rubric=preset("usr"))
    assert [entry.replies for entry in outputs.usable()] == [{"x": "One."}, {"x": "Two."}]


def test_one_odd_cell_does_not_turn_a_column_of_lists_into_text():
    def lengths(odd):
        rows = [[n, cell, "One", "Two"] for n, cell in enumerate(["['Hi.', 'Yes?']", "['Ho.',\xa0'No?']", odd])]
        return [
            len(entry.context.turns) for entry in read_outputs(as_csv([["id", "context", "x", "y"], *rows])).usable()
        ]

    assert lengths("Plain text") == [2, 2, 1]
    with pytest.raises(InputError, match="line 4: context has lists, but this one is damaged"):
        lengths("[’Hi.’, ’Yes?’]")


@pytest.mark.parametrize("column", ["system", "model"])
def test_a_long_name_or_a_citation_is_still_a_systems_name(column):
    names = ["Li et al.", "Ours with a chain of thought"]
    rows = [[n, QUESTIONS[n], name, said(place, n)] for n in range(4) for place, name in enumerate(names)]
    assert list(read_outputs(as_csv([["id", "context", column, "response"], *rows])).systems) == names


def test_a_thread_that_is_given_as_a_prompt_and_as_a_message_is_shown_once():
    thread = "Tom: Hi.\nAnn: Hello.\nTom: What now?"
    row = {"prompt": thread, "chosen": messages(thread, "Tea."), "rejected": messages(thread, "No.")}
    assert first(read_outputs(as_lines([row]), "p.jsonl"))[0] == [thread]


def test_chosen_and_rejected_as_plain_text_share_their_start():
    outputs = read_outputs(as_lines([{"chosen": "The sky is blue.", "rejected": "The sky is black."}]), "p.jsonl")
    assert first(outputs) == (["The sky is"], {"chosen": " blue.", "rejected": " black."})


def test_a_row_may_hold_three_systems():
    header = ["prompt", *(f"{name} {n}" for n in (1, 2, 3) for name in ("Model", "Response"))]
    outputs = read_outputs(as_csv([header, ["Why?", "x", "So.", "y", "No.", "z", "Eh."]]))
    assert first(outputs)[1] == {"x": "So.", "y": "No.", "z": "Eh."}


@pytest.mark.parametrize("path", ["{task}/{system}.jsonl", "{system}/{task}.jsonl"])
def test_tasks_that_each_count_from_the_start_stay_apart(path):
    files = {
        path.format(task=f"t{n}", system=s): as_lines([{"id": 0, "prompt": QUESTIONS[n], "output": said(s, n)}])
        for n in (0, 1)
        for s in "xy"
    }
    outputs = read_several(files)
    assert (first(outputs), list(outputs.entries)) == (RIGHT, ["t0/0", "t1/0"])


def test_an_input_beside_an_instruction_that_never_changes_is_asked_about():
    files = per_system(
        lambda s, n: {"id": n, "instruction": "Shorten it.", "story": QUESTIONS[n], "output": said(s, n)}
    )
    with pytest.raises(Unsure, match="Which column is the context") as error:
        read_several(files)
    assert first(read_several(files, offered(error, "both")[1::2])) == (["Shorten it.", QUESTIONS[0]], RIGHT[1])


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


def test_two_columns_that_could_join_the_files_are_asked_about():
    files = per_system(lambda s, n: {"id": 3 - n, "question_id": n, "response": said(s, n)})
    files["q.jsonl"] = as_lines({"id": n, "prompt": QUESTIONS[n]} for n in range(4))
    with pytest.raises(Unsure, match="Which column joins") as error:
        read_several(files)
    assert len(error.value.doubts) == 1
    assert first(read_several(files, offered(error, "question_id")[1::2])) == RIGHT
