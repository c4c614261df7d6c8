"""Chat logs and research corpora, alone and joined. The dialogues here and in `cases` are model-written."""

import gzip
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from groundhog_common.errors import InputError
from modelzoo import stored
from modelzoo.corpora import jsonl
from modelzoo.models import Corpus
from tests.files.test_reddit import COMMENTS, SUBMISSION, dump, read
from tests.support import needs
from tests.support.jobs import run_queued

CASES = Path(__file__).parent / "cases"
UNLINKED = [None] * 4


def texts(dialogue):
    return [turn.text for turn in dialogue.turns]


def said(dialogue):
    return [(turn.speaker, turn.text) for turn in dialogue.turns]


def messages(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


def chat(word, **fields):
    return {"messages": messages(("user", "Hi"), ("assistant", "Hello"), ("user", word)), **fields}


def units(word, *links, **fields):
    edus = [{"speaker": speaker, "text": f"{word} {n}"} for n, speaker in enumerate("abca")]
    return {"edus": edus, "relations": [{"x": x, "y": y} for x, y in links], **fields}


def own(word, **fields):
    return {"turns": [f"{word} {n}" for n in range(3)], **fields}


def convokit(folder, word, size=3, **fields):
    folder.mkdir(parents=True)
    rows = [{"id": n, "conversation_id": 0, "speaker": "a", "text": f"{word} {n}", **fields} for n in range(size)]
    return dump(folder, rows, "utterances.jsonl").parent


@pytest.mark.parametrize(
    ("case", "speakers", "parents"),
    [
        ("40_chat_messages.jsonl", ["user", "assistant"] * 2, UNLINKED),
        ("41_eou.txt", ["Speaker 1", "Speaker 2"] * 2, UNLINKED),
        ("42_persona.txt", ["partner", "you"] * 2, UNLINKED),
        ("43_topical.json", ["agent_1", "agent_2"] * 2, UNLINKED),
        ("44_edus.json", ["a", "b", "c", "a"], [None, 0, 0, 2]),
        ("45_convokit_no_links", ["user1", "user2"] * 2, UNLINKED),
        ("47_turns_with_role.jsonl", ["ann", "bob", "cy", "cy"], UNLINKED),
    ],
)
def test_the_cases(case, speakers, parents):
    dialogues, _ = read(CASES / case)
    assert [dialogue.turns[2].text.split()[0] for dialogue in dialogues] == ["Which", "How", "Is", "What"]
    assert texts(dialogues[0]) == [
        "Hello there.",
        "Hi, what is up?",
        "Which soup suits a cold day?",
        "Try lentil soup.",
    ]
    for dialogue in dialogues:
        assert [(turn.speaker, turn.parent) for turn in dialogue.turns] == list(zip(speakers, parents, strict=True))


def test_only_what_speakers_say_is_a_turn(tmp_path):
    listed = messages(
        ("System", "Be brief."),
        ("user", [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": "x"}}]),
        ("assistant", None),
        ("tool", {"found": "basil"}),
        ("assistant", "Basil."),
        ("developer", "Say goodbye."),
        ("user", " "),
    )
    listed[2] = {"role": "assistant", "tool_calls": [{"id": "c"}]}
    (dialogue,), report = read(dump(tmp_path, [{"messages": [*listed, {**listed[4], "name": "kim"}]}]))
    assert said(dialogue) == [("user", "What is this?"), ("assistant", "Basil."), ("kim", "Basil.")]
    assert dialogue.grounding == "Be brief."
    assert +report.skipped == {
        "parts of messages that are not text": 1,
        "tool calls and their results": 2,
        "system prompts after the first turn": 1,
        "empty messages": 1,
    }


def test_a_system_that_is_the_only_one_to_answer_is_a_speaker(tmp_path):
    pairs = [("user", "A taxi"), ("system", "Where to?"), ("user", "Home")]
    assert said(read(dump(tmp_path, [{"messages": messages(*pairs)}]))[0][0]) == pairs


def test_a_message_keeps_its_link_past_one_that_is_left_out(tmp_path):
    listed = [{"id": n, "sender": "ann", "text": text} for n, text in enumerate(["", "a", "b", "c"])]
    listed[3]["reply_to"] = 1
    assert [turn.parent for turn in read(dump(tmp_path, [{"messages": listed}]))[0][0].turns] == [None, None, 0]


SHARED = [{"from": "human", "value": "a"}, {"from": "observation", "value": "1"}, {"from": "gpt", "value": "b"}]


@pytest.mark.parametrize(
    "record",
    [
        [{"id": "k", "conversations": SHARED}],
        {"conversation_id": "k", "turns": 1, "Conversation": SHARED},
        {"conversations": [{"id": "k", "messages": SHARED}]},
        {"k": {"content": [{"agent": "human", "message": ["a"]}, {"agent": "gpt", "message": "b "}]}},
        {"data": {"title": "train", "dialogues": [{"id": "k", "edus": [SHARED[0], SHARED[2]], "qas": []}]}},
    ],
)
def test_layouts(tmp_path, record):
    (dialogue,), _ = read(dump(tmp_path, [record], "c.json.gz", gzip.compress))
    assert (dialogue.id, said(dialogue)) == ("k", [("human", "a"), ("gpt", "b")])


def test_a_unit_answers_the_nearest_of_its_earlier_parents(tmp_path):
    (dialogue,), report = read(dump(tmp_path, [units("a", (0, 3), (2, 3), (1, 3), (2, 1), (0, 2))]))
    assert [turn.parent for turn in dialogue.turns] == [None, None, 0, 2]
    assert sorted((+report.skipped).values()) == [1, 2]


def test_personas_are_the_grounding_and_silence_is_no_turn(tmp_path):
    (tmp_path / "p.txt").write_text("1 your persona: i ski.\n2 __SILENCE__\thi\n3 yo\tbye\t\tno|bye\n", "utf-16")
    (dialogue,), _ = read(tmp_path / "p.txt")
    assert said(dialogue) == [("you", "hi"), ("partner", "yo"), ("you", "bye")]
    assert dialogue.grounding == "your persona: i ski."


def test_a_long_convokit_chat_with_no_links_stays_whole_and_in_order(tmp_path):
    folder = convokit(tmp_path / "c", "a", 30, timestamp="2008-08-28")
    (dialogue,), _ = read(folder)
    assert texts(dialogue) == [f"a {n}" for n in range(30)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,text\nann,hi", "Dialogue JSONL.*ShareGPT.*Topical-Chat.*Molweni.*STAC.*ConvoKit"),
        ('{"prompt": "hi"}', "line 1.*ShareGPT"),
        ('["hi"]', "line 1.*ShareGPT"),
        ('{"dialogue": ["hi"]}', "line 1.*ShareGPT"),
        ("", "ShareGPT"),
        ("\x89PNG\xff", "ShareGPT"),
        (json.dumps(units("a", (0, 4))), "link 1: `y` must be the position of a unit, from 0 to 3"),
        (json.dumps({"messages": [{"role": "user"}]}), "turn 1: `text` is missing"),
        ("a __eou__ b __eou__\nc", "line 2 has no __eou__"),
        ("1 your persona: i ski.\n3 a\tb", "line 2 must start with 1 or 2"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_its_cause_or_lists_the_formats(tmp_path, content, message):
    (tmp_path / "c.txt").write_bytes(content.encode("latin-1"))
    with pytest.raises(InputError, match=message):
        read(tmp_path / "c.txt")


def test_a_files_name_gives_the_split_except_to_dialogue_jsonl(tmp_path):
    named = {"train.json": chat("a"), "x_dev.json": units("b"), "test_rare.json": chat("c", split="train")}
    named |= {"latest.json": chat("d"), "train_and_test.json": chat("e"), "test.jsonl": own("f")}
    dialogues, report = read(*(dump(tmp_path, [record], name) for name, record in named.items()))
    assert [dialogue.split for dialogue in dialogues[:3]] == ["train", "valid", "train"]
    assert report.changed["threads with no given split, divided 80/10/10"] == 3


def test_the_same_id_in_several_sources_joins_nothing(tmp_path):
    paths = [
        dump(tmp_path, [chat("a", id=0), chat("b", id=0), chat("b", id=0)], "train.json"),
        dump(tmp_path, [units("c", id=0)], "test.json"),
        dump(tmp_path, [own("d", id=0, split="valid")], "one.jsonl"),
        dump(tmp_path, [own("e", id=0, split="train")], "two.jsonl"),
        convokit(tmp_path / "valid", "f"),
        convokit(tmp_path / "train", "g"),
    ]
    dialogues, report = read(*paths)
    assert [d.split for d in dialogues] == ["train", "train", "test", "valid", "train", "valid", "train"]
    assert len({d.id for d in dialogues}) == len({d.thread for d in dialogues}) == 7
    assert +report.skipped == {"second copies of a dialogue": 1}
    (tmp_path / "export.jsonl").write_text("".join(jsonl.lines(dialogues)))
    assert read(tmp_path / "export.jsonl")[0] == dialogues


def test_a_thread_may_still_be_spread_over_files(tmp_path):
    files = [dump(tmp_path, [own(split, thread="t", split=split)], f"{split}.jsonl") for split in ("train", "test")]
    dialogues, _ = read(*files, convokit(tmp_path / "train", "a"), convokit(tmp_path / "valid", "a", 4))
    assert [(d.thread, d.split) for d in dialogues] == [("t", "test"), ("t", "test"), ("0", "valid")]


def test_a_folder_of_several_formats_is_read_whole_and_names_what_it_leaves(tmp_path):
    folder = tmp_path / "all"
    shutil.copytree(CASES / "45_convokit_no_links", folder / "kit")
    shutil.copy(CASES / "41_eou.txt", folder)
    dump(folder, [chat("a")])
    dump(folder, [{"topics": 3}], "about.json")
    (folder / "notes.txt").write_bytes(b"caf\xe9")
    dialogues, report = read(folder)
    assert len(dialogues) == 9
    assert "Skipped files that were not read (about.json, notes.txt): 2" in report.lines()
    dump(folder, [{"topics": 3}, chat("b")], "about.json")
    with pytest.raises(InputError, match=r"about\.json, line 1"):
        read(folder)


def test_a_subreddit_is_chosen_among_posts_and_leaves_other_sources_whole(tmp_path):
    chats = CASES / "40_chat_messages.jsonl"
    assert len(read(chats, dump(tmp_path, [SUBMISSION, *COMMENTS]), subreddits=["movies"])[0]) == 5
    with pytest.raises(InputError, match="does not say which subreddit"):
        read(chats, subreddits=["movies"])


def test_the_command_the_page_and_the_api_join_the_same_sources(admin, api, tmp_path):
    kit = convokit(tmp_path / "kit", "a")
    dump(kit, [{"0": {"meta": {"title": "A title"}}}], "conversations.json")
    dump(kit, [{"a": {}}], "speakers.json")
    paths = [CASES / "43_topical.json", CASES / "44_edus.json", *kit.iterdir(), dump(tmp_path, [SUBMISSION, *COMMENTS])]
    call_command("corpus", "import", *map(str, paths), "--name=command")
    for client, address, field in ((admin, "/import/", "uploads"), (api, "/api/corpora/", "files")):
        client.post(address, {"name": field, field: [SimpleUploadedFile(p.name, p.read_bytes()) for p in paths]})
    run_queued()
    first, *others = (list(stored.dialogues_of(corpus)) for corpus in Corpus.objects.all())
    assert others == [first, first]
    assert (len(first), {dialogue.title for dialogue in first}) == (10, {"", "A title", "Alien & more"})
    assert "Noted dialogues from Topical-Chat: 4" in Corpus.objects.first().report


def test_stac_keeps_its_splits_and_a_game_is_a_thread():
    dialogues, report = read(needs.data("stac"))
    assert len(dialogues) + report.skipped["second copies of a dialogue"] == 1086 + 111
    assert Counter(split for _, split in {(d.thread, d.split) for d in dialogues}) == {"train": 41, "test": 4}
    assert report.skipped["links from a later unit to an earlier one"] == 140 + 8


def test_a_null_text_is_an_empty_message_and_an_utterance_keeps_a_speaker_under_role(tmp_path):
    _, report = read(dump(tmp_path, [{"conversations": [*SHARED, {"from": "gpt", "value": None}]}]))
    assert report.skipped["empty messages"] == 1
    (dialogue,), _ = read(convokit(tmp_path / "c", "a", speaker=None, role="ann"))
    assert {turn.speaker for turn in dialogue.turns} == {"user1"}


def test_dialogues_that_overlap_share_a_split_and_those_that_greet_alike_need_not(tmp_path):
    def dialogue(key, texts):
        return {"id": key, "turns": [{"speaker": "AB"[n % 2], "text": text} for n, text in enumerate(texts)]}

    logs = [[f"This is turn {n} of the long conversation number {log}." for n in range(5)] for log in range(30)]
    records = [dialogue(f"{log}-{start}", logs[log][start : start + 4]) for log in range(30) for start in (0, 1)]
    records += [dialogue(f"hi-{n}", ["Hi.", "Hello.", "How are you?", f"Fine, {n}."]) for n in range(60)]
    splits = {one.id: one.split for one in read(dump(tmp_path, records, "logs.jsonl"))[0]}
    assert all(splits[f"{log}-0"] == splits[f"{log}-1"] for log in range(30))
    assert {split for key, split in splits.items() if key.startswith("hi")} == {"train", "valid", "test"}
