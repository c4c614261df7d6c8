"""Any input gives a result or a clear message."""

import io
import json
import pickle
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.export import reports
from evaluation.importing.ratings.read import read_ratings
from evaluation.stats.analysis import analyze
from evaluation.studies import sampling
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.records import json_records
from modelzoo.corpora import jsonl
from modelzoo.corpora.detect import read_corpus
from tests.files.test_outputs import RECORDS, ROWS, workbook
from tests.files.test_reddit import COMMENTS, SUBMISSION, authors_record
from tests.support.studies import as_csv, read_outputs

seeded = settings(derandomize=True, deadline=None, max_examples=120, database=None)
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=5)
    | st.just("\ud83d\x00")
)
JUNK = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "id", "a"]), inner),
    max_leaves=4,
)
TURNS = [
    {"id": "a", "speaker": "s", "text": "t", "act": "answer", "sentiment_probability": 1},
    {"text": "u", "reply_to": "a"},
    "v",
]
RATING = {
    "dialogue": 1,
    "rater": "r",
    "system_a": "a",
    "system_b": "b",
    "winner": "a",
    "s_a": 1,
    "s_b": 2,
    "planned": 1,
    "s_range": 2,
    "excluded": False,
}
FILM = {"0": {"movieName": "m", "introduction": "i", "cast": ["c"]}, "1": "scene", "wikiDocumentIdx": 1}
CHAT = {"wikiDocumentIdx": 1, "history": [{"uid": "u", "text": "t"}]}
UTTERANCES = [
    {"id": k, "root": "a", "reply-to": p, "text": k, "timestamp": 1, "meta": {"majority_type": "answer"}}
    for k, p in ("a_", "ba", "cb")
]


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": thing} for thing in things]}}


@st.composite
def altered(draw, value):
    """The value with one part replaced or removed."""
    if not isinstance(value, dict | list | tuple) or not value or draw(st.integers(0, 7)) == 7:
        return draw(JUNK)
    changed = dict(value) if isinstance(value, dict) else list(value)
    key = draw(st.sampled_from(list(changed) if isinstance(changed, dict) else range(len(changed))))
    if draw(st.integers(0, 7)) == 7:
        del changed[key]
    else:
        changed[key] = draw(altered(changed[key]))
    return changed


@st.composite
def damaged(draw, data):
    start = draw(st.integers(0, len(data)))
    piece = draw(st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"\r", b"\x00", b"\t", b"["]))
    return data[:start] + piece + data[start + draw(st.sampled_from([0, 1, len(piece), 30, 10**6])) :]


def as_json(value):
    return json.dumps(value).encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def cmu_dog(parts):
    film, chat = parts if isinstance(parts, list) and len(parts) == 2 else (parts, parts)
    return zipped({"WikiData/f.json": as_json(film), "Conversations/train/c.json": as_json(chat)})


def corpus(name, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data)
        return "".join(jsonl.lines(read_corpus([Path(folder, name)])[0]))


def outputs(name, data):
    return json.dumps(
        [
            [m.entry.key, m.entry.context.turns, m.entry.replies]
            for m in sampling.choose_pairs(read_outputs(data, name).usable(), 5, 0)
        ],
        ensure_ascii=False,
    )


def ratings(name, data):
    return reports.render(analyze(*read_ratings(File(name, data))), "json")


def table(rows):
    rows = [row if isinstance(row, list) else [row] for row in (rows if isinstance(rows, list) else [rows])]
    return as_csv(rows).encode(errors="replace")


READERS = {
    "dialogues.jsonl": (corpus, [{"id": "d", "title": "t", "split": "test", "turns": TURNS}], as_json),
    "dump.json": (corpus, [SUBMISSION, *COMMENTS], as_json),
    "listing.json": (corpus, [listing(SUBMISSION), listing(*COMMENTS)], as_json),
    "authors.json": (corpus, authors_record(float), as_json),
    "authors.pkl": (corpus, authors_record(float), pickle.dumps),
    "cmu.zip": (corpus, [FILM, CHAT], cmu_dog),
    "convokit.zip": (corpus, UTTERANCES, lambda rows: zipped({"utterances.jsonl": as_json(rows)})),
    "outputs.csv": (outputs, ROWS, table),
    "outputs.json": (outputs, [*RECORDS, {"id": 9, "context": TURNS, "Café": "x", "b": "y"}], as_json),
    "outputs.xlsx": (outputs, None, lambda _: workbook(ROWS)),
    "ratings.csv": (ratings, [list(RATING), *[list(RATING.values())] * 2], table),
    "ratings.json": (ratings, [RATING, RATING | {"dialogue": 2, "winner": "b"}], as_json),
}


@pytest.mark.parametrize("name", READERS)
def test_a_reader_gives_storable_text_or_a_message(name):
    read, value, write = READERS[name]
    whole = write(value)
    assert read(name, whole)

    @seeded
    @given(damaged(whole) | (altered(value).map(write) if value else st.nothing()))
    def check(data):
        with suppress(InputError):
            assert b"\\u0000" not in read(name, data).encode()

    check()


@pytest.mark.parametrize("claim", [b"]r\x00\x00\x00\x02", b"\x96\x00\x00\x00\x10\x00\x00\x00\x00"])
def test_a_pickle_cannot_claim_more_memory_than_it_holds(claim):
    with pytest.raises(InputError, match=r"it is damaged|bytes in a bytearray8"):
        corpus("authors.pkl", b"\x80\x05" + claim + b".")


def test_records_that_straddle_the_readers_blocks():
    records = [{"n": str(n), "text": "é\n" * (n % 700), "flag": True} for n in range(4000)]
    for text in (json.dumps(records, indent=1), "\n".join(map(json.dumps, records))):
        found = list(json_records("f", io.StringIO(text)))
        assert [record for _, record in found] == records
    assert found[-1][0] == "f, line 4000"


def test_an_archive_that_expands_too_far_and_too_long_a_text_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", limits.MB)
    for read in (corpus, outputs):
        with pytest.raises(InputError, match="unpacks to more than the limit"):
            read("bomb.zip", zipped({"utterances.jsonl": b" " * 2 * limits.MB}))
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        outputs("o.csv", as_csv([ROWS[0], [1, "q", "word " * 200_001, "b"]]).encode())
