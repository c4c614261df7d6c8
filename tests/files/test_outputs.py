import io
import json

import pytest
from openpyxl import Workbook

from evaluation.importing.report import report
from groundhog_common.errors import InputError
from tests.support.studies import as_csv, exported, join, make_study, read_outputs, read_several

ROWS = [
    ["id", "context", "Café", "b"],
    ["007", "Ann: Où est-il?\nBob: Là; ou “ici”, non?", "NA", 'It’s "fine"'],
    ["7", "Plain question", "None", ""],
    ["1e5", "Déjà vu – £5", "null", "two\n\nlines"],
]
LONG = [["id", "context", "system", "response"]] + [[*r[:2], ROWS[0][n], r[n]] for r in ROWS[1:] for n in (2, 3)]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def essence(outputs):
    return {key: (entry.context, entry.replies) for key, entry in outputs.entries.items()}


def workbook(*sheets):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([cell or None for cell in row])
    book.save(file)
    return file.getvalue()


SAVED_AS = {
    "bom.csv": as_csv(ROWS).encode("utf-8-sig"),
    "utf16.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "cp1252.csv": as_csv(ROWS).encode("cp1252"),
    "semicolons.csv": as_csv(ROWS, delimiter=";"),
    "sep-line.csv": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "blank-rows.csv": as_csv([[], ROWS[0], [], ROWS[1], ["", "", "", ""], *ROWS[2:], []]).replace("?\nB", "?\r\nB"),
    "title.csv": as_csv([["Outputs of May, final", "", "", ""], ["context"], *ROWS]),
    "header-case.csv": as_csv([[" ID", "Context ", "Café", "b"], *ROWS[1:]]),
    "pandas-index.csv": as_csv([[n or "", *row] for n, row in enumerate(ROWS)]),
    "trailing-separator.csv": as_csv([[*row, ""] for row in ROWS]),
    "joined.csv": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "long.tsv": as_csv(LONG, delimiter="\t"),
    "long-extra.csv": as_csv([[*row, n or "latency"] for n, row in enumerate(LONG)]),
    "wide.xlsx": workbook([["A title"], [], *ROWS], [["Some notes"]]),
    "wide.json": json.dumps(RECORDS, indent=2),
    "wide.jsonl": "\n\n".join(map(json.dumps, RECORDS)).replace('"7"', "7").replace('"1e5"', "1e5"),
    "long.json": json.dumps([dict(zip(LONG[0], row, strict=True)) for row in LONG[1:]]),
}


def test_ids_and_replies_come_back_unchanged(db):
    study = make_study(content=as_csv(ROWS))
    assert "1 empty reply, shown as empty and rated." in study.report
    rater = join(study)
    assert rater.rate_all(lambda _: "left") == 3
    assert "This reply is empty." in "".join(rater.seen)
    back = [[row["item"], row["context"], row["response_a"], row["response_b"]] for row in exported(study)]
    assert sorted(back) == sorted(ROWS[1:])


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them(name):
    assert essence(read_outputs(SAVED_AS[name], name)) == essence(read_outputs(as_csv(ROWS)))


def test_a_cell_of_140_000_characters():
    outputs = read_outputs(as_csv([ROWS[0], ["1", "q", "long " * 28_000, "b"]]))
    assert len(outputs.entries["1"].replies["Café"]) == 140_000


def test_unquoted_tsv_keeps_its_quotes():
    outputs = read_outputs('id\tcontext\ta\tb\n1\tq\t"Hi," she said\tno\n', "x.tsv")
    assert outputs.entries["1"].replies["a"] == '"Hi," she said'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,context,a,b\n", "no rows"),
        ('id,context,a,b\n1,q,x,y\n2,q,"open,y\n3,q,x,y\n', "line 3: a quoted cell is not closed"),
        ("id,context,a,b\n1,q,x, with a comma,y\n", "line 2: 5 cells, but the header has 4"),
        ("id,context,a,b\n1,q,x\n", "line 2: 3 cells"),
        ("id,context,a,a\n1,q,x,y\n", "two columns are named 'a'"),
        ("id,context,a,b\n1,q,x,y\n1,q,z,y\n", "line 3: a already has a different reply"),
        ("id,context,system,response\n1,q,a,x\n1,other,b,y\n", "line 3: the id '1' has another context"),
        ("id,context,system,response\n1,q,,x\n", "line 2: the system's name is missing"),
        ("id,context,a,b\n,q,x,y\n", "line 2: the id is missing"),
        ("id,context,a,b\n1,,x,y\n", "line 2: no context"),
        ("id,context,a,equal\n1,q,x,y\n", "cannot be named 'equal'"),
        ("id,context,gpt,GPT\n1,q,x,y\n", "differ only in case"),
        ("id,context,a\n1,q,x\n", "two or more systems"),
        ("x,y,z\n1,2,3\n", "needs a column named `context`"),
        ("id,context,a,b\n1,Привет как дела,Хорошо спасибо,Нормально\n".encode("cp1251"), "Save it as UTF-8"),
        (workbook(ROWS, ROWS), "several sheets"),
        (workbook([ROWS[0], ["1", "q", "#NAME?", "y"]]), "cell C2"),
        (workbook(ROWS)[:-200], "damaged"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_an_ambiguous_file_names_the_line_and_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_outputs(content).usable()


def test_replies_are_paired_by_id_and_a_mismatch_is_reported():
    outputs = read_several(
        {
            f"{name}.csv": as_csv([["id", "context", "response"], *([n, f"q{n}", f"{name}{n}"] for n in ids)])
            for name, ids in (("a", [1, 2, 3]), ("b", [4, 3, 2]))
        }
    )
    assert [entry.replies for entry in outputs.usable()] == [{"a": "a2", "b": "b2"}, {"a": "a3", "b": "b3"}]
    assert report(outputs)[:2] == ["a has no reply for 1 id: 4.", "b has no reply for 1 id: 1."]


def test_null_is_missing_and_blank_is_empty():
    outputs = read_outputs('{"id": 1, "context": "q", "a": null, "b": "", "c": "x", "d": NaN}', "x.jsonl")
    assert outputs.entries["1"].replies == {"b": "", "c": "x"}


def test_turns_and_messages():
    turns = [{"id": "a", "speaker": "ann", "text": "One"}, {"speaker": "bob", "text": "Two", "reply_to": "a"}]
    messages = [
        {"role": "assistant", "name": "CANARY", "content": "Yes?"},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
    ]
    lines = [
        {"id": 1, "turns": turns, "reply_to": "a", "a": "x", "b": "y"},
        {"id": 2, "turns": messages, "a": "x", "b": "y"},
    ]
    first, second = (e.context for e in read_outputs("\n".join(map(json.dumps, lines)), "x.jsonl").usable())
    assert (first.turns, first.answers) == ((("ann", "One", None), ("bob", "Two", 0)), 0)
    assert (second.turns, second.answers) == ((("Assistant", "Yes?", None), ("User", "Hi", None)), 1)
    in_a_cell = read_outputs(as_csv([["id", "messages", "a", "b"], [2, json.dumps(messages), "x", "y"]]))
    assert in_a_cell.entries["2"].context == second


@pytest.mark.parametrize(
    ("header", "systems"),
    [("id,context,model,human", ["model", "human"]), ("id,prompt,response,baseline", ["response", "baseline"])],
)
def test_a_wide_file_whose_systems_have_ordinary_names(header, systems):
    assert list(read_outputs(f"{header}\n1,q,x,y\n").systems) == systems


def test_columns_can_be_remapped():
    outputs = read_outputs("nr,frage,a,b,who\n1,q,x,y,me\n", columns=["nr=id", "frage=context", "who=ignore"])
    assert outputs.entries["1"].replies == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("header", "cells", "texts"),
    [
        ("input,instruction", ["cat", "Translate"], ["Translate", "cat"]),
        ("history,prompt", ["Ann: Hi\nBob: Yes?", "Why?"], ["Hi", "Yes?", "Why?"]),
        ("prompt,messages", ["Why?", str([{"role": "user", "content": "Why?"}])], ["Why?"]),
    ],
)
def test_several_context_columns_are_all_shown(header, cells, texts):
    outputs = read_outputs(as_csv([["id", *header.split(","), "a", "b", "score_a"], [1, *cells, "x", "y", 0.5]]))
    assert ([turn.text for turn in outputs.entries["1"].context.turns], list(outputs.systems)) == (texts, ["a", "b"])


def test_stray_quotes_in_a_tsv_cannot_swallow_a_row():
    with pytest.raises(InputError, match="line 3: this is either a row"):
        read_outputs('id\tcontext\ta\tb\n1\thi\t"Alien\tno\n2\tho\tgood"\tyes\n', "x.tsv")


@pytest.mark.parametrize("reply", ["=== Title ===", "donâ€™t"])
def test_a_reply_that_looks_like_a_formula_or_another_encoding(reply):
    rows = [["id", "context", "a", "b"], ["1", "q", reply, "y"]]
    for name, content in (("x.xlsx", workbook(rows)), ("x.csv", as_csv(rows))):
        assert read_outputs(content, name).entries["1"].replies["a"] == reply
