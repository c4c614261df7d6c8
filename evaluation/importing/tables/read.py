"""Picks the reader for a file."""

from evaluation.importing.choices import Choices
from evaluation.importing.tables.delimited import from_delimited, is_delimited
from evaluation.importing.tables.encodings import encoding_note, text_of
from evaluation.importing.tables.headers import Known
from evaluation.importing.tables.json_files import from_json
from evaluation.importing.tables.parquet import from_parquet
from evaluation.importing.tables.sheet import Sheet, check_shape
from evaluation.importing.tables.workbooks import from_workbook
from groundhog_common.errors import InputError
from groundhog_common.files import File, Text

OLD_EXCEL, PARQUET = b"\xd0\xcf\x11\xe0", b"PAR1"
PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
JSONL_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *JSONL_SUFFIXES)
FORMATS = "CSV, TSV, XLSX, JSON, JSONL, Parquet or lines of text"
LINE = "text"  # the one column of a plain text


def read_sheet(file: File, known: Known, choices: Choices) -> Sheet:
    sheet = from_file(file, known, choices)
    sheet.file_path = file.path
    return sheet


def from_file(file: File, known: Known, choices: Choices) -> Sheet:
    header, part = header_line(choices.value("header", file.name)), choices.value("part", file.name)
    if file.data.startswith(OLD_EXCEL):
        raise InputError(f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if file.is_zip:
        return from_workbook(file, known, header, part)
    if file.data.startswith(PARQUET):
        return from_parquet(file)
    if file.data.startswith((b"%PDF", b"ARROW1", b"SQLite format", *PICKLES)) or file.data[257:262] == b"ustar":
        raise InputError(f"{file.name} is not {FORMATS}. Save it as one of these.")
    text = text_of(file, choices.value("encoding", file.name))
    sheet = from_text(file, text, known, header, part)
    if not text.is_unicode:
        sheet.encoding = text.encoding
        sheet.notes.append(encoding_note(file.name, text))
    return sheet


def header_line(chosen: str) -> int | None:
    if chosen and not (chosen.isascii() and chosen.isdecimal() and len(chosen) < 8):
        raise InputError(f"The header's line must be a number, or 0 for none, not {chosen!r}.")
    return int(chosen) if chosen else None


def from_text(file: File, text: Text, known: Known, header: int | None, part: str) -> Sheet:
    suffix = file.path.suffix.lower()
    if suffix in (".csv", ".tsv") or (header is not None and suffix not in JSON_SUFFIXES):
        return from_delimited(file.name, text, known, header)
    start = "".join(text.open().read(1000).split())
    if suffix in JSON_SUFFIXES or start.startswith(('{"', '[{"')):
        return from_json(file.name, text, known, part, by_line=suffix in JSONL_SUFFIXES)
    return from_delimited(file.name, text, known, None) if is_delimited(text, known) else from_lines(file.name, text)


def from_lines(name: str, text: Text) -> Sheet:
    """Blank lines stay, or the later ones would answer the wrong questions."""
    check_shape(name, rows=text.data.count(b"\n"))
    rows = [(line.removesuffix("\n"),) for line in text.open(newline=None)]
    if not any(line.strip() for (line,) in rows):
        raise InputError(f"{name} is empty.")
    return Sheet(name, {LINE: (0,)}, rows, range(1, len(rows) + 1), is_lines=True)
