import json
import zipfile
from collections import Counter

import pytest

from groundhog_common.errors import InputError
from modelzoo import stored
from modelzoo.corpora import jsonl
from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import examples, sample_examples
from modelzoo.models import Corpus
from tests.support import needs
from tests.support.jobs import sample_corpus
from tests.support.tiny import SAMPLE


def chat(key, **fields):
    return {"id": key, "turns": [{"text": f"{key} {n}"} for n in range(4)], **fields}


@pytest.fixture
def read(tmp_path):
    def read(*records):
        (tmp_path / "corpus.jsonl").write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in records))
        return list(read_corpus([tmp_path / "corpus.jsonl"])[0])

    return read


def test_the_sample_is_large_enough_and_says_that_it_is_model_written():
    records = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    assert len(records) >= 80
    assert sum(record["split"] == "test" for record in records) >= 30
    assert all("model-written" in r["source"] and r["title"] and r["grounding"] for r in records)


def test_only_the_texts_are_required(read):
    (dialogue,) = read({"turns": [{"text": "a"}, {"text": "b"}, {"text": "c"}]})
    assert [turn.speaker for turn in dialogue.turns] == ["Speaker 1", "Speaker 2", "Speaker 1"]
    assert [dialogue.addressee(position) for position in range(3)] == [0, 0, 1]


def test_open_splits_are_80_10_10_whatever_the_order(read):
    records = [chat(f"d{n}") for n in range(100)]
    splits = {dialogue.id: dialogue.split for dialogue in read(*records)}
    assert Counter(splits.values()) == {"train": 80, "valid": 10, "test": 10}
    assert {dialogue.id: dialogue.split for dialogue in read(*reversed(records))} == splits


def test_no_dialogue_or_thread_is_in_two_splits(read):
    dialogues = read(
        chat("a", split="train"),
        chat("a", split="test"),
        chat("b", split="train"),
        chat("b", split="dev") | {"id": "same words"},
        chat("c", split="train", thread="t"),
        chat("d", split="Test", thread="t"),
    )
    assert [(d.id, d.split) for d in dialogues] == [
        *(("a", "test"), ("b", "valid"), ("same words", "valid"), ("c", "test"), ("d", "test"))
    ]


def test_a_target_counts_once_and_a_sample_spreads_over_threads(read):
    dialogues = read(chat("a", thread="t"), chat("a", thread="t") | {"id": "overlap"}, chat("b"), chat("c"))
    assert len(list(examples(dialogues))) == 6
    assert {example.dialogue.thread for example in sample_examples(dialogues, 3)} == {"t", "b", "c"}
    assert sample_examples(dialogues, 5)[:3] == sample_examples(dialogues, 3)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"turns": [', "line 2: not valid JSON"),
        ({"id": "x"}, "line 2: a dialogue needs `turns`"),
        ({"turns": [{"speaker": "a"}]}, "line 2, turn 1: `text` is missing"),
        ({"turns": [{"text": "a", "reply_to": "later"}]}, "not the id of an earlier turn"),
        ({"turns": [{"text": "a", "act": "rant"}]}, "`act` is 'rant'"),
        (chat("x", split="holdout"), "`split` is 'holdout'"),
        (chat("good", title="another"), "Two different dialogues have the id 'good'"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause_and_stores_nothing(db, tmp_path, bad, message):
    (tmp_path / "c.jsonl").write_text(
        json.dumps(chat("good")) + "\n" + (bad if isinstance(bad, str) else json.dumps(bad))
    )
    with pytest.raises(InputError, match=message):
        sample_corpus(path=tmp_path / "c.jsonl")
    assert not Corpus.objects.exists()


def test_an_export_imports_as_the_same_corpus(db, tmp_path):
    original = list(stored.dialogues_of(sample_corpus()))
    (tmp_path / "again.jsonl").write_text("".join(jsonl.lines(original)), encoding="utf-16")
    assert list(stored.dialogues_of(sample_corpus("again", tmp_path / "again.jsonl"))) == original


def test_search_ignores_case_and_takes_wildcards_as_text(admin, tmp_path):
    records = [chat("a", title="ÉCOLE 100%"), chat("b", title="Plain\x00")]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, records)))
    corpus = sample_corpus(path=tmp_path / "c.jsonl")
    assert [[row.key for row in stored.search(corpus, query)] for query in ("école", "%", "_", "")] == [
        *(["a"], ["a"], [], ["a", "b"])
    ]
    page = admin.get("/corpora/films/", {"q": "école"}).text
    assert "ÉCOLE" in page
    assert "Plain" not in page


def test_cmu_dog_as_a_zip_and_as_a_folder(tmp_path):
    found, report = read_corpus([needs.data("cmu_dog.zip")])
    dialogues = list(found)
    assert Counter(d.split for d in dialogues) == {"train": 3373 - 63 - 45, "valid": 229 - 2, "test": 619}
    assert report.skipped == {"empty messages": 17, "second copies of a dialogue": 110}
    assert all(a.speaker != b.speaker for d in dialogues for a, b in zip(d.turns, d.turns[1:], strict=False))
    assert len({(d.title, d.grounding) for d in dialogues}) == 30
    assert all(len(d.grounding) > 1000 for d in dialogues)
    zipfile.ZipFile(needs.data("cmu_dog.zip")).extractall(tmp_path / "unpacked")
    assert list(read_corpus([tmp_path / "unpacked"])[0]) == dialogues
