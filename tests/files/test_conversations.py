import json

import pytest

from evaluation.importing.content import Conversation, transcript
from evaluation.importing.report import report
from evaluation.questions.presets import preset
from evaluation.studies.practice import written_conversation
from groundhog_common.errors import InputError
from groundhog_common.turns import Turn
from tests.support import designs
from tests.support.designs import as_lines
from tests.support.studies import as_csv, make_study, read_outputs


def messages(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def conversation(*texts):
    return Conversation(tuple(Turn(("User", "Assistant")[n % 2], text) for n, text in enumerate(texts)), "Assistant")


X, Y = ("Hi", "Hello", "Tea?", "Yes"), ("Hi", "Hey", "Tea?", "No")
LINES = {texts: "\n".join(f"{t.speaker}: {t.text}" for t in conversation(*texts).turns) for texts in (X, Y)}
BOTH = (("x", X), ("y", Y))
FILES = {
    "long.jsonl": as_lines({"id": 1, "system": s, "conversation": messages(*t)} for s, t in BOTH),
    "wide.jsonl": as_lines([{"id": 1, "x": messages(*X), "y": messages(*Y)}]),
    "long.csv": as_csv([["id", "system", "transcript"], *([1, s, LINES[t]] for s, t in BOTH)]),
    "wide.csv": as_csv([["id", "x", "y"], [1, json.dumps(messages(*X)), LINES[Y]]]),
    "histories.jsonl": as_lines(
        {"id": 1, "system": s, "messages": messages(*t[:3]), "response": t[3]} for s, t in BOTH
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_conversations(name):
    (entry,) = read_outputs(FILES[name], name).usable()
    assert entry.replies == {"x": conversation(*X), "y": conversation(*Y)}


def test_systems_that_were_told_different_things_are_not_paired():
    rows = [{"id": 1, "system": s, "messages": messages("Hi", s, f"{s}?"), "response": "No"} for s in "xy"]
    with pytest.raises(InputError, match="another context"):
        read_outputs(as_lines(rows), "a.jsonl")


def test_a_column_that_could_be_the_reply_keeps_a_context_from_passing_for_a_conversation():
    rows = [[n, system, LINES[X], "I think so too"] for n in range(2) for system in "xy"]
    with pytest.raises(InputError, match="bot_says=response"):
        read_outputs(as_csv([["id", "system", "conversation", "bot_says"], *rows]))


def test_the_judged_speaker_is_named_or_asked_for():
    rows = [[1, system, "Ann: Hi\nBob: Hello", "Bob"] for system in "xy"]
    header = ["id", "system", "conversation", "speaker"]
    assert read_outputs(as_csv([header, *rows])).usable()[0].replies["x"].speaker == "Bob"
    with pytest.raises(InputError, match=r"Its speakers are Ann, Bob\. Name one of them in a `speaker` column"):
        read_outputs(as_csv(row[:3] for row in [header, *rows]))


def test_a_reference_column_competes_only_if_it_is_named_as_a_reply():
    content = as_csv([["id", "context", "x", "y", "reference"], [1, "2+2?", "4", "5", "Four"]])
    (entry,) = read_outputs(content).usable()
    assert (list(entry.replies), entry.reference) == (["x", "y"], "Four")
    assert list(read_outputs(content, columns=["reference=reply"]).systems) == ["x", "y", "reference"]


def test_neither_a_speakers_label_nor_the_partner_gives_a_system_away(db):
    logs = {
        "Mitsuku": "Guest: Is Google good?\nMitsuku: I am Mitsuku.\nGuest: Bye, Mitsuku!",
        "Meena": "User: Is Google good?\nBot: Google is fine.\nUser: Bye!",
    }
    study = make_study(content=as_csv([["id", *logs], [1, *logs.values()]]), rubric="acute-eval")
    assert [output.shown for output in study.tasks.get().outputs] == [
        "Partner: Is Google good?\nSpeaker: Google is fine.\nPartner: Bye!",
        "Partner: Is Google good?\nSpeaker: I am [name hidden].\nPartner: Bye, [name hidden]!",
    ]


def test_mt_bench_has_replies_in_its_first_turn_and_conversations_in_its_second(db):
    study = make_study(content=designs.mt_bench(), file="mt.jsonl", rubric="mt-bench")
    tasks = study.tasks.filter(kind="main").select_related("item", "a")
    assert {(task.item.key[-1], task.output_noun, len(task.item.turns)) for task in tasks} == {
        ("1", "reply", 1),
        ("2", "conversation", 0),
    }
    assert (len(tasks), tasks.exclude(item__reference="").count()) == (160, 60)


def test_the_label_before_feds_replies_is_not_shown(db):
    study = make_study(content=designs.fed_turns(), file="fed.jsonl", rubric="fed-turn")
    assert study.task_count == 375
    assert not study.tasks.filter(a__shown__startswith="System:").exists()


def test_a_context_that_only_one_system_has_does_not_give_it_away(db):
    rows = [
        [1, "Mitsuku", "Guest: Who?\nBot: I am Mitsuku.\nGuest: Hi, Mitsuku!", "Mitsuku says hi."],
        [2, "Meena", "User: Who?\nAssistant: Me.\nUser: Hi!", "Hi."],
    ]
    study = make_study(content=as_csv([["id", "system", "context", "response"], *rows]), rubric="fed-turn")
    tasks = study.tasks.filter(kind="main").order_by("item__key")
    assert [[*map(tuple, task.item.shown.turns), task.a.shown] for task in tasks] == [
        [
            ("Partner", "Who?", None),
            ("Speaker", "I am [name hidden].", None),
            ("Partner", "Hi, [name hidden]!", None),
            "[name hidden] says hi.",
        ],
        [("Partner", "Who?", None), ("Speaker", "Me.", None), ("Partner", "Hi!", None), "Hi."],
    ]


def test_a_cell_that_is_no_conversation_is_named_by_its_line():
    rows = [[1, "x", LINES[X]], [1, "y", LINES[Y]], [2, "x", LINES[X]], [2, "y", "Timed out"]]
    with pytest.raises(InputError, match=r"line \d+: the conversation of y has no turns"):
        read_outputs(as_csv([["id", "system", "conversation"], *rows]))


def test_one_such_cell_does_not_turn_a_wide_files_conversations_into_replies():
    rows = [[1, LINES[X], LINES[Y]], [2, LINES[X], LINES[Y]], [3, LINES[X], "Timed out"]]
    with pytest.raises(InputError, match="line 16: the conversation of y has no turns"):
        read_outputs(as_csv([["id", "x", "y"], *rows]), rubric=preset("fed-dialogue"))


def test_mt_bench_as_transcripts_has_the_turns_that_it_has_as_messages():
    rows = [row for row in map(json.loads, designs.mt_bench().splitlines()) if row["id"].endswith("-2")]
    wanted = [conversation(*(m["content"].strip("\n") for m in r["messages"]), r["response"].strip("\n")) for r in rows]
    cells = [[n, "x", transcript(each.turns), "Assistant"] for n, each in enumerate(wanted)]
    outputs = read_outputs(as_csv([["id", "system", "chat", "speaker"], *cells]), rubric=preset("fed-dialogue"))
    assert [entry.replies["x"] for entry in outputs.usable()] == wanted


def test_without_a_user_every_label_is_a_speaker_and_the_notes_say_so():
    outputs = read_outputs(as_csv([["id", "x", "y"], [1, *["Ann: Hi\nBot: Yo\nCat: Hey"] * 2]]))
    assert [turn.speaker for turn in outputs.usable()[0].replies["x"].turns] == ["Ann", "Bot", "Cat"]
    assert any("more than two speakers" in line and "Cat" in line for line in report(outputs))


def test_a_system_called_human_is_not_the_one_who_asks():
    content = as_csv([["id", "human", "Meena"], [1, "Human: Hi\nAssistant: Yo", "Meena: Hi\nBot: Yo"]])
    replies = read_outputs(content).usable()[0].replies
    assert (replies["human"].speaker, replies["Meena"].speaker) == ("Assistant", "Meena")


def test_a_pair_whose_systems_differ_only_in_their_prompt_is_shown_without_it():
    prompted = {s: [{"role": "system", "content": f"Be {s}."}, *messages("Hi")] for s in "xy"}
    rows = [{"id": 1, "system": s, "messages": context, "response": "Yo"} for s, context in prompted.items()]
    outputs = read_outputs(as_lines(rows), "a.jsonl")
    assert outputs.usable()[0].context.turns == (Turn("User", "Hi"),)
    assert "The systems differ in their system prompt for 1 id, so raters see none there." in report(outputs)


@pytest.mark.parametrize("cell", ["Thought: Add them.\nAnswer: 4", "Model: Pixel\nPrice: 8"])
@pytest.mark.parametrize("header", [["id", "answer"], ["id", "x", "y"]])
def test_replies_with_headings_are_no_conversations(header, cell):
    outputs = read_outputs(as_csv([header, [1, *[cell] * (len(header) - 1)]]))
    assert set(outputs.entries["1"].replies.values()) == {cell}


def test_a_list_of_references_does_not_keep_a_file_from_being_read():
    rows = [{"id": 1, "context": "Hi?", "system": s, "response": s, "reference": ["Yo", "Hey"]} for s in "xy"]
    assert read_outputs(as_lines(rows), "a.jsonl").usable()[0].replies == {"x": "x", "y": "y"}


@pytest.mark.parametrize("part", ["grounding", "reference"])
def test_one_systems_document_is_never_shown_as_anothers(part):
    rows = [{"id": 1, "context": "Hi?", "system": s, "response": s, part: f"Found by {s}"} for s in "xyz"]
    singles = read_outputs(as_lines(rows), "a.jsonl", rubric=preset("usr")).usable()
    assert [(entry.thread, *entry.replies, getattr(entry, part)) for entry in singles] == [
        ("1", s, f"Found by {s}") for s in "xyz"
    ]
    pairs = read_outputs(as_lines(rows), "a.jsonl")
    assert getattr(pairs.usable()[0], part) == ""
    assert f"The systems differ in their {part} for 1 id (1), so raters see none there." in report(pairs)


def test_missing_replies_are_reported_where_one_is_rated_at_a_time():
    given = [(1, "x", "Yo"), (1, "y", "Hey"), (2, "x", "Yo"), (2, "y", None), (3, "x", None), (4, "z", "Hi")]
    rows = [{"id": key, "context": "Hi?", "system": s, "response": reply} for key, s, reply in given]
    assert report(read_outputs(as_lines(rows), "a.jsonl", rubric=preset("usr"))) == [
        "y has no reply for 1 id: 2.",
        "Left out, with no reply: 1 id (3).",
    ]


def test_an_output_with_its_own_document_keeps_the_reference_that_was_given_once():
    rows = [{"id": 1, "system": s, "response": s, "grounding": s} for s in "xy"]
    rows[0] |= {"context": "Hi?", "reference": "Yo"}
    entries = read_outputs(as_lines(rows), "a.jsonl", rubric=preset("usr")).usable()
    assert [(e.context.words(), e.grounding, e.reference) for e in entries] == [([["Hi?"]], s, "Yo") for s in "xy"]


def test_a_document_that_one_system_lacks_is_mentioned():
    rows = [{"id": 1, "context": "Hi?", "system": s, "response": s, "grounding": doc} for s, doc in ("xD", ("y", ""))]
    said = "Only some systems have a grounding for 1 id (1). Raters see it with every system's output."
    assert said in report(read_outputs(as_lines(rows), "a.jsonl"))


STEPS = "User: How?\nAssistant: Like so.\nStep 1: Boil.\nModel: Any kettle.\nUser: Thanks"


def test_headings_are_no_speakers_in_a_conversation_a_context_or_practice():
    wanted = ["User", "Assistant", "User"]
    whole = read_outputs(as_csv([["id", "x", "y"], [1, STEPS, STEPS]]))
    assert [turn.speaker for turn in whole.usable()[0].replies["x"].turns] == wanted
    assert any("Model:" in line and "Step" not in line for line in report(whole))
    (entry,) = read_outputs(as_csv([["id", "context", "x", "y"], [1, STEPS, "a", "b"]])).usable()
    assert [turn.speaker for turn in entry.context.turns] == wanted
    assert [turn.speaker for turn in written_conversation(STEPS).turns] == wanted


@pytest.mark.parametrize("third", ["System", "Tool"])
def test_a_chats_other_roles_stay_turns(third):
    cell = f"User: Hi\n{third}: Be brief.\nBot: Yo"
    (entry,) = read_outputs(as_csv([["id", "x", "y"], [1, cell, cell]]), rubric=preset("acute-eval")).usable()
    assert [turn.speaker for turn in entry.replies["x"].turns] == ["User", third, "Bot"]


def test_a_third_person_in_a_context_keeps_their_turn():
    (entry,) = read_outputs(
        as_csv([["id", "context", "x", "y"], [1, "User: Hi\nBot: Yo\nAnn: Eh?", "a", "b"]])
    ).usable()
    assert entry.context.turns[entry.context.answers] == Turn("Ann", "Eh?")


def test_messages_whose_system_answers_the_user_are_its_conversation():
    said = [{"role": role, "content": "Hi"} for role in ("system", "user", "system")]
    assert (
        read_outputs(as_lines([{"id": 1, "x": said, "y": said}]), "a.jsonl").usable()[0].replies["x"].speaker
        == "System"
    )


@pytest.mark.parametrize("start", ["User", "Ann"])
def test_a_transcript_is_made_storable_like_any_text(start):
    cell = f"{start}: Hi\r\nBot: Yo\0"
    (entry,) = read_outputs(
        as_lines([{"id": 1, "x": cell, "y": cell}]), "a.jsonl", rubric=preset("acute-eval")
    ).usable()
    assert entry.replies["x"].turns == (Turn(start, "Hi"), Turn("Bot", "Yo\ufffd"))
