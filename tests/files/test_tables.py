"""Every kind of file gives the same table, within its limits."""

import bz2
import gzip
import io
import json
import tracemalloc

import pandas
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from evaluation.importing.batch import Batch
from evaluation.importing.doubts import Unsure
from evaluation.importing.report import report
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.packing import zstd
from tests.files.test_any_input import zipped
from tests.files.test_outputs import ROWS, essence, workbook
from tests.support.commands import offered
from tests.support.studies import as_csv, read_outputs, read_several

FRAME, CSV = pandas.DataFrame(ROWS[1:], columns=ROWS[0]), as_csv(ROWS).encode()
SAVED_AS = {
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table", "records")},
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "o.parquet": FRAME.to_parquet(),
    "o.csv.gz": gzip.compress(CSV),
    "o.csv.bz2": bz2.compress(CSV, 1),
    "o.jsonl.zst": zstd.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "unpacked-by-the-browser.csv.gz": CSV,
    "o.zip": zipped({"o/a.csv": CSV, "__MACOSX/o/._a.csv": b"\0"}),
    "utf32.csv": as_csv(ROWS).encode("utf-32"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_each_format_gives_the_same_items(name):
    assert essence(read_outputs(SAVED_AS[name], name)) == essence(read_outputs(CSV))


@pytest.mark.parametrize("name", ["o.parquet", "o.csv.gz", "o.csv.bz2", "o.jsonl.zst"])
def test_a_file_that_is_cut_short_is_refused(name):
    with pytest.raises(InputError, match=r"cut short|not a Parquet file"):
        read_outputs(SAVED_AS[name][:-9], name)


def test_a_folders_other_files_are_named_and_a_stray_table_can_be_skipped(tmp_path):
    for name, content in {"a.csv": CSV, "README.md": b"Hi", "scores.json": b"[1, 2]", ".git/x.json": b"?"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    batch = Batch.at([tmp_path])
    assert batch.left_out == [f"{tmp_path.name}: left out 1 other file (README.md)."]
    files = {file.name: file.data for file in batch.files}
    with pytest.raises(InputError, match=r"--skip scores\.json"):
        read_several(files)
    assert "scores.json is left out, as asked." in report(read_several(files, skip=["scores.json"]))


def test_a_workbooks_sheet_is_asked_for():
    book = {"o.xlsx": workbook(ROWS, ROWS[:2])}
    with pytest.raises(Unsure) as error:
        read_several(book)
    assert len(read_several(book, part=offered(error, "Sheet2")[1:]).entries) == 1


def test_a_path_reaches_into_any_cell_and_unread_entries_are_counted():
    rows = [["id", "context", "system", "api"], *([1, "Why?", s, json.dumps({"all": [s, "More"]})] for s in "xy")]
    outputs = read_outputs(as_csv(rows), columns=["api.all.0=response"])
    assert outputs.usable()[0].replies == {"x": "x", "y": "y"}
    assert report(outputs) == ["outputs.csv: api.all has further entries in 2 rows, which are not read."]


@pytest.mark.parametrize(("text", "encoding"), [("Привет", "cp1251"), ("こんにちは", "cp932"), ("你好吗", "gb18030")])
def test_a_file_that_is_not_western_is_asked_about_with_its_words_in_each_encoding(text, encoding):
    files = {"o.csv": f"id,context,a,b\n1,{text},x,y\n".encode(encoding), "u.csv": "id,context,a,b\n2,Ça?,x,y\n"}
    with pytest.raises(Unsure, match="not Unicode") as error:
        read_several(files)
    assert offered(error, f"“{text}”") == ["--encoding", f"o.csv:{encoding}"]
    entries = read_several(files, encoding=[encoding]).usable()
    assert [entry.context.turns[0].text for entry in entries] == [text, "Ça?"]


@pytest.mark.parametrize("encoding", ["base64", "klingon", "ascii"])
def test_an_encoding_that_cannot_be_right_is_refused(encoding):
    with pytest.raises(InputError, match=r"not an encoding|neither Unicode nor"):
        read_several({"o.csv": as_csv(ROWS).encode("cp1252")}, encoding=[encoding])


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_too_many_columns_are_refused_at_the_header():
    content = (",".join(f"c{n}" for n in range(501)) + "\n" + ("ab," * 500 + "ab\n") * 8000).encode()

    def read():
        with pytest.raises(InputError, match="501 columns; the limit is 500"):
            read_outputs(content)

    assert peak_memory(read) < 2 * len(content)


def test_a_file_is_read_in_a_few_times_its_size():
    content = as_csv([ROWS[0], *([n, f"Why {n}? " * 30, "So. " * 100, "No. " * 100] for n in range(5000))]).encode()
    assert peak_memory(lambda: read_outputs(content)) < 3 * len(content)


@pytest.mark.timeout(10)
def test_a_styled_cell_in_the_last_column_costs_nothing():
    book, file = Workbook(), io.BytesIO()
    book.active.append(ROWS[0])
    for number in range(2, 1502):
        for column, text in enumerate((number, "Why?", "So.", "No."), 1):
            book.active.cell(number, column, text)
        book.active.cell(number, 16_384).font = Font(bold=True)
    book.save(file)
    assert len(read_outputs(file.getvalue(), "o.xlsx").entries) == 1500


def test_a_packed_file_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MB)
    with pytest.raises(InputError, match="unpacked, is larger than the limit"):
        read_outputs(gzip.compress(b" " * 3 * limits.MB), "o.csv.gz")


def test_each_sheet_can_be_a_system():
    sheets = [[["id", "context", "response"], ["1", "Why?", reply]] for reply in ("So.", "No.")]
    (entry,) = read_several({"o.xlsx": workbook(*sheets)}, part=["#each"]).usable()
    assert entry.replies == {"Sheet1": "So.", "Sheet2": "No."}
