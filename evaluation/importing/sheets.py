"""CSV, TSV, XLSX, JSON and JSONL files as named columns and rows."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import islice
from typing import Any

from evaluation.importing.headers import (
    HEADER_WITHIN,
    Known,
    filled,
    has_rival,
    header_place,
    is_repeat,
    known_names,
    width,
)
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded, open_zip
from groundhog_common.records import json_records
from groundhog_common.text import counted, id_value, listed, storable

SEPARATORS = ",;\t|"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
Line = tuple[int, list[str]]

csv.field_size_limit(limits.FILE_BYTES)


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[str]
    rows: list[tuple[str, dict[str, Any]]]  # each with its place, for messages
    left_out: list[str] = field(default_factory=list)  # a sentence for each kind of row that is not among them


def read_sheet(file: File, known: Known) -> Sheet:
    if file.data.startswith(OLD_EXCEL):
        raise InputError(f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if file.is_zip:
        return from_workbook(file, known)
    text = file.text()
    if file.name.lower().endswith((".json", ".jsonl", ".ndjson")) or (
        not file.name.lower().endswith((".csv", ".tsv")) and text.lstrip().startswith(("{", "["))
    ):
        return from_json(file.name, text)
    return from_lines(file.name, "line", delimited_lines(file.name, text, known), known)


def from_json(name: str, text: str) -> Sheet:
    rows = []
    for where, record in json_records(name, io.StringIO(text, newline=None)):
        # {"responses": {"a": ..., "b": ...}} is a wide row too.
        for key in [key for key in record if folded(key) in ("responses", "outputs") and isinstance(record[key], dict)]:
            record = record.pop(key) | record
        rows.append((where, {id_value(key, f"{where}: a key"): value for key, value in record.items()}))
    columns = list(dict.fromkeys(key for _, row in rows for key in row))
    if len(columns) > limits.COLUMNS:
        raise InputError(f"{name} has more than {limits.COLUMNS} different keys. Give one object for each row.")
    return Sheet(name, columns, rows)


def first_rows(lines: list[Line]) -> list[list[str]]:
    return [cells for _, cells in lines[:HEADER_WITHIN]]


def separator_fit(text: str, separator: str, known: Known) -> tuple[bool, float, int]:
    """Higher is better: a header with expected names, then the share of rows that reach its end, then its length."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows = list(islice(filter(filled, reader), HEADER_WITHIN))
    table = rows[header_place(rows, known) :] if rows else []
    if not table or len(filled(table[0])) < 2:
        return False, 0, 0
    header = table[0]
    whole = sum(len(cells) >= width(header) for cells in table)
    # Cut at the wrong separator, one row of data may pass for a header, but the rows below it do not follow.
    named = bool(known_names(header, known)) and whole > max(1, len(table) / 2)
    return named, whole / len(rows), width(header)


def delimited_lines(name: str, text: str, known: Known) -> list[Line]:
    separator = max(SEPARATORS, key=lambda separator: separator_fit(text, separator, known))
    # Scripts often join cells with tabs and quote nothing.
    unquoted = list(split_lines(name, text, delimiter="\t", quoting=csv.QUOTE_NONE)) if separator == "\t" else []
    rectangular = len({len(cells) for _, cells in unquoted}) == 1
    try:
        lines = list(split_lines(name, text, delimiter=separator, strict=True))
    except InputError:
        if rectangular:
            return unquoted
        raise
    if rectangular and len(unquoted) > len(lines):
        swallowed = min({number for number, _ in unquoted} - {number for number, _ in lines})
        raise InputError(
            f"{name}, line {swallowed}: this is either a row, or part of a quoted cell that starts above it. "
            "Save the file as CSV, XLSX or JSONL."
        )
    return lines


def split_lines(name: str, text: str, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), **dialect)
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{name}, line {start}: a quoted cell is not closed properly ({error}). Write a quote inside one as "".'
        ) from error


def from_workbook(file: File, known: Known) -> Sheet:
    # openpyxl takes a third of a second to import.
    from openpyxl import load_workbook

    with open_zip(file.name, file.data), warnings.catch_warnings(action="ignore"):
        try:
            values, typed = (load_workbook(io.BytesIO(file.data), read_only=True, data_only=v) for v in (True, False))
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: list(sheet_lines(file.name, sheet, typed[sheet.title])) for sheet in visible}
        except InputError:
            raise
        except Exception as error:
            # A damaged workbook can fail anywhere in the XML and zip libraries.
            raise InputError(f"{file.name} is not an XLSX workbook that can be read ({error}).") from error
    with_data = [title for title, lines in sheets.items() if lines]
    tables = [title for title in with_data if has_expected_header(first_rows(sheets[title]), known)] or with_data
    if len(tables) > 1:
        raise InputError(f"{file.name} has several sheets with data ({', '.join(tables)}). Keep only one.")
    lines = sheets[tables[0]] if tables else []
    widest = max((len(cells) for _, cells in lines), default=0)
    sheet = from_lines(file.name, "row", [(n, cells + [""] * (widest - len(cells))) for n, cells in lines], known)
    hidden = [other.title for other in values.worksheets if other not in visible]
    if others := [title for title in [*with_data, *hidden] if title not in tables]:
        sheet.left_out.append(f"{file.name}: left out {counted(len(others), 'other sheet')} ({listed(others)}).")
    return sheet


def has_expected_header(rows: list[list[str]], known: Known) -> bool:
    header = rows[header_place(rows, known)]
    return len(filled(header)) > 1 and bool(known_names(header, known))


def sheet_lines(name: str, sheet: Any, typed: Any) -> Iterator[Line]:
    """`typed` is the same sheet with formulas. A reply that a script wrote with a leading = is one with no value."""
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()
    typed.reset_dimensions()
    for number, rows in enumerate(zip(sheet.iter_rows(), typed.iter_rows(values_only=True), strict=True), 1):
        cells = []
        for cell, formula in zip(*rows, strict=True):
            value = formula if cell.value is None and cell.data_type == "n" else cell.value
            if cell.data_type == "e":
                raise InputError(f"{name}, cell {cell.coordinate}: it holds the error {value}. Format it as text.")
            if isinstance(value, datetime) and value.time() == time():
                value = value.date()
            cells.append(
                "" if value is None else str(value).upper() if isinstance(value, bool) else unescape(str(value))
            )
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > limits.COLUMNS:
            raise InputError(f"{name}, row {number}: more than {limits.COLUMNS} columns.")
        if any(cell.strip() for cell in cells):
            yield number, cells


def from_lines(name: str, unit: str, lines: list[Line], known: Known) -> Sheet:
    if not lines:
        raise InputError(f"{name} is empty.")
    place = header_place(first_rows(lines), known)
    number, cells = lines[place]
    if has_rival(first_rows(lines[place:]), known):
        upper, lower = (f"{unit} {n} (“{opening(row)}”)" for n, row in lines[place : place + 2])
        raise InputError(
            f"{name}: the header could be {upper} or {lower}. Delete the first if it is a title, or move the second "
            "further down if it is data."
        )
    header = [id_value(cell, f"{name}, {unit} {number}: a column's name") for cell in cells]
    columns = [column for column in header if column]
    if len(header) > limits.COLUMNS:
        raise InputError(f"{name} has {len(header):,} columns; the limit is {limits.COLUMNS}.")
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise InputError(f"{name}, {unit} {number}: two columns are named {twice[0]!r}.")
    repeats = {n for n, row in lines[place + 1 :] if is_repeat(row, cells)}
    body = ((f"{name}, {unit} {n}", row) for n, row in lines[place + 1 :] if n not in repeats)
    sheet = Sheet(name, columns, list(named_rows(header, body)))
    if place:
        titles = listed([f"“{opening(row)}”" for _, row in lines[:place]], 3)
        sheet.left_out.append(
            f"{name}: left out {counted(place, 'row')} above the header on {unit} {number} ({titles})."
        )
    if repeats:
        places = listed([f"{unit} {n}" for n in sorted(repeats)])
        sheet.left_out.append(f"{name}: left out {counted(len(repeats), 'repeat')} of the header ({places}).")
    return sheet


def opening(cells: list[str]) -> str:
    text = storable(" ".join(" ".join(cells).split()))
    return text if len(text) <= 40 else f"{text[:39]}…"


def named_rows(header: list[str], body: Iterable[tuple[str, list[str]]]) -> Iterator[tuple[str, dict[str, Any]]]:
    needed = width(header)
    for where, cells in body:
        if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{where}: {len(cells)} cells, but the header has {needed}. "
                "Put quotes around a cell that holds a separator or a line break."
            )
        # The first column may be nameless, as pandas writes its index.
        for place, (column, cell) in enumerate(zip(header, cells, strict=False)):
            if place and not column and cell.strip():
                raise InputError(f"{where}: column {place + 1} has a value but no name in the header.")
        yield where, {column: cell for column, cell in zip(header, cells, strict=False) if column}
