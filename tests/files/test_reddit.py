import bz2
import json
import os
import pickle
import random
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from groundhog_common.errors import InputError
from groundhog_common.packing import zstd
from modelzoo.corpora import public
from modelzoo.corpora.detect import read_corpus
from modelzoo.corpora.threads import Filters
from modelzoo.dialogue import examples
from modelzoo.progress import Progress
from tests.support import needs
from tests.support.mock_server import mock_server

SUBMISSION = {
    "id": "s",
    "title": "Alien &amp; more",
    "selftext": "",
    "author": "ripley_79",
    "subreddit": "Movies",
    "created_utc": "5",
}


def comment(key, parent, time, body=None, author="dallas"):
    parent_id = "t3_s" if parent == "s" else f"t1_{parent}"
    fields = {"id": key, "link_id": "t3_s", "parent_id": parent_id, "created_utc": time, "subreddit": "Movies"}
    return fields | {"body": f"text of {key}" if body is None else body, "author": author}


def read(*paths, **filters):
    dialogues, report = read_corpus(paths, filters=Filters(**filters))
    return list(dialogues), report


def dump(folder, records, name="dump.ndjson", pack=lambda data: data):
    (folder / name).write_bytes(pack("\n".join(map(json.dumps, records)).encode()))
    return folder / name


COMMENTS = [
    comment("c", "a", 30.0, "Thanks /u/ripley_79, ripley_79 and u/stranger &gt; all", "[deleted]"),
    comment("a", "s", 10),
    comment("b", "s", "20", author="[deleted]"),
    comment("early", "c", 1),
]


@pytest.mark.parametrize(("name", "pack"), [("RC", bytes), ("RC.bz2", bz2.compress), ("RC.zst", zstd.compress)])
def test_a_thread_is_rebuilt_from_two_dumps_in_time_order_without_names(tmp_path, name, pack):
    (dialogue,), _ = read(dump(tmp_path, COMMENTS, name, pack), dump(tmp_path, [SUBMISSION], "RS"))
    assert dialogue.title == "Alien & more"
    assert [(turn.speaker, turn.text, turn.parent) for turn in dialogue.turns] == [
        ("user1", "Alien & more", None),
        ("user2", "text of a", 0),
        ("user3", "text of b", 0),
        ("user4", "Thanks /u/user1, user1 and u/someone > all", 1),
        ("user2", "text of early", 3),
    ]


@pytest.mark.parametrize(("name", "pack"), [("RC.bz2", bz2.compress), ("RC.zst", zstd.compress)])
def test_a_dump_that_was_cut_short_is_refused(tmp_path, name, pack):
    records = [SUBMISSION, *(comment(f"k{n}", "s", n, str(n**9)) for n in range(9000))]
    with pytest.raises(InputError, match=r"cut short"):
        read(dump(tmp_path, records, name, lambda data: pack(data)[:-50]))


def test_no_target_answers_a_deleted_or_missing_post(tmp_path):
    below = [
        comment("gone", "a", 40, "[removed]"),
        comment("x", "gone", 41),
        comment("y", "x", 42),
        comment("z", "y", 43),
    ]
    dialogues, report = read(dump(tmp_path, [SUBMISSION, *COMMENTS, *below, comment("lost", "absent", 50)]))
    assert [turn.id for turn in dialogues[1].turns] == ["t1_x", "t1_y", "t1_z"]
    assert len({(dialogue.thread, dialogue.split) for dialogue in dialogues}) == 1
    assert +report.skipped == {"deleted or empty posts": 1, "posts in threads or branches of fewer than three turns": 1}


@pytest.mark.parametrize("reach", [3, 300])
def test_a_large_thread_is_cut_so_that_each_target_comes_once_with_its_ancestors(tmp_path, reach):
    chance, size = random.Random(0), 70 if reach == 3 else 300
    parents = {f"k{n}": f"k{chance.randrange(max(n - reach, 0), n)}" if n else "s" for n in range(size)}
    dialogues, _ = read(dump(tmp_path, [SUBMISSION, *(comment(k, p, 10 + int(k[1:])) for k, p in parents.items())]))
    assert len(dialogues) > 3
    assert sorted(example.target.id for example in examples(dialogues)) == sorted(f"t1_k{n}" for n in range(1, size))
    for dialogue in dialogues:
        assert all(dialogue.turns[turn.parent].id[3:] == parents[turn.id[3:]] for turn in dialogue.turns[1:])


def test_filters(tmp_path):
    file = dump(tmp_path, [SUBMISSION, *COMMENTS])
    assert len(read(file, subreddits=["r/movies"], phrases=["ALIEN & MORE", "jaws"])[0]) == 1
    with pytest.raises(InputError, match="posts of other subreddits: 5"):
        read(file, subreddits=["books"])
    with pytest.raises(InputError, match="threads without a key phrase: 1"):
        read(file, phrases=["jaws"])


def test_convokits_older_spelling_in_a_zip(tmp_path):
    rows = [
        {"id": key, "root": "a", "user": "ann", "reply_to": parent, "text": key, "meta": {"majority type": act}}
        for key, parent, act in (("a", None, "question"), ("zz", "a", "answer"), ("100", "zz", None))
    ]
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("corpus/utterances.jsonl", "\n".join(map(json.dumps, rows[::-1])))
        archive.writestr("corpus/conversations.json", json.dumps({"a": {"title": "A title"}}))
    (dialogue,), _ = read(tmp_path / "c.zip")
    assert (dialogue.title, [turn.act for turn in dialogue.turns]) == ("A title", ["question", "answer", None])


def authors_record(number):
    turns = [
        {
            "id": f"t{n}",
            "speaker": name,
            "text": f"text {n}",
            "amr": ["( a )", "( b )"],
            "sentiment": ("negative", number(0.5)),
            "discourse": [0, n, act],
        }
        for n, (name, act) in enumerate([("ann", "init"), ("bob", "answer"), ("ann", "<unk>")])
    ]
    return [{"id": "x1", "meta": {"title": "A title"}, "grounding": "Facts.", "dialogue": turns}]


def test_the_authors_records_as_json_and_as_a_pickle(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(authors_record(float)))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(authors_record(np.float32)))
    (dialogue,), _ = read(tmp_path / "a.pkl")
    assert read(tmp_path / "a.json")[0] == [dialogue]
    turn = dialogue.turns[1]
    found = (turn.speaker, turn.parent, turn.act, turn.sentiment, turn.sentiment_probability, turn.amr)
    assert (dialogue.grounding, *found) == ("Facts.", "user2", 0, "answer", "Negative", 0.5, "( a ) ( b )")


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "a.pkl").write_bytes(pickle.dumps([MakesAFolder()]))
    with pytest.raises(InputError, match=r"not a pickle of plain data: it asks for \w+\.mkdir"):
        read(tmp_path / "a.pkl")
    assert not (tmp_path / "made").exists()


def test_a_public_corpus_is_downloaded_once_and_a_failure_says_what_to_do(tmp_path, monkeypatch):
    answers = [(503, {}, b""), b"the archive"]
    with mock_server(lambda request: answers.pop(0)) as server:
        monkeypatch.setitem(public.PUBLIC, "cmu-dog", server.url)
        arguments = Path("CMU_DoG"), tmp_path / "downloads", Progress()
        with pytest.raises(InputError, match=r"save it as .*cmu-dog\.zip"):
            public.local_path(*arguments)
        assert [public.local_path(*arguments).read_bytes() for _ in range(2)] == [b"the archive"] * 2


@pytest.mark.parametrize(
    "name",
    [
        *("reddit/dump_2006", "reddit/dump_2006/RC_2006-01.bz2", "reddit/GermanRap_comments_small.zst"),
        *("reddit/api/2gmzqe.json", "reddit/api/3hahrw.json", "reddit/convokit_cornell", "coarse_discourse"),
    ],
)
def test_real_files(name):
    dialogues, _ = read(needs.data(name))
    assert all(len(dialogue.turns) >= 3 for dialogue in dialogues)
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    assert all(turn.speaker.startswith("user") and turn.text not in ("", "[deleted]") for turn in turns)
    assert all(turn.parent is not None for dialogue in dialogues for turn in dialogue.turns[1:])
    assert max(Counter(thread for thread, _ in {(d.thread, d.split) for d in dialogues}).values()) == 1


def test_coarse_discourse_keeps_its_acts_and_splits_in_a_zip_too(tmp_path):
    dialogues, _ = read(needs.data("coarse_discourse"))
    assert {dialogue.split for dialogue in dialogues} == {"train", "test"}
    acts = Counter(turn.act for dialogue in dialogues for turn in dialogue.turns)
    assert (acts.most_common(1)[0][0], len(acts)) == ("answer", 11)
    assert read(Path(shutil.make_archive(tmp_path / "c", "zip", needs.data("coarse_discourse"))))[0] == dialogues


def test_a_convokit_act_is_read_in_any_case_and_an_unknown_one_is_named(tmp_path):
    def utterances(act):
        posts = (("a", None), ("b", "a"), ("c", "b"))
        rows = [{"id": k, "root": "a", "reply-to": p, "text": k, "meta": {"majority_type": act}} for k, p in posts]
        return dump(tmp_path, rows)

    assert read(utterances(" Answer"))[0][0].turns[0].act == "answer"
    with pytest.raises(InputError, match="line 1: its act is 'reply'"):
        read(utterances("reply"))


def test_a_submission_with_no_subreddit_does_not_stop_a_dump(tmp_path):
    promoted = {"id": "ad", "title": "Buy", "created_utc": 1}
    assert len(read(dump(tmp_path, [promoted, SUBMISSION, *COMMENTS]))[0]) == 1
