"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evaluation.importing.tables.grids import Line, from_grid
from evaluation.importing.tables.headers import (
    HEADER_WITHIN,
    Known,
    filled,
    header_place,
    known_names,
    needed_width,
    width,
)
from evaluation.importing.tables.sheet import Sheet
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import Text

SEPARATORS = ",;\t|"

csv.field_size_limit(limits.FILE_BYTES)


def from_delimited(name: str, text: Text, known: Known, header: int | None) -> Sheet:
    separator = max(SEPARATORS, key=lambda separator: separator_fit(text, separator, known))
    dialect: dict[str, Any] = {"delimiter": separator, "strict": True}
    if separator == "\t" and is_unquoted(name, text):
        dialect["quoting"] = csv.QUOTE_NONE
    return from_grid(name, "line", split_lines(name, text, **dialect), known, header)


def is_delimited(text: Text, known: Known) -> bool:
    """Of a file whose name does not say. Sentences have commas too, so these count only under expected names."""
    fits = {separator: separator_fit(text, separator, known) for separator in SEPARATORS}
    return any(named for named, _, _ in fits.values()) or fits["\t"][1] == 1


def separator_fit(text: Text, separator: str, known: Known) -> tuple[bool, float, int]:
    """Higher is better: a header with expected names, then the share of rows that reach its end, then its length."""
    start = text.open().read(limits.MB)
    rows = list(islice(filter(filled, csv.reader(io.StringIO(start, newline=""), delimiter=separator)), HEADER_WITHIN))
    if len(start) == limits.MB and len(rows) > 1:
        rows.pop()  # it may be cut off
    table = rows[header_place(rows, known) :] if rows else []
    if not table or len(filled(table[0])) < 2:
        return False, 0, 0
    header = table[0]
    whole = sum(len(cells) >= needed_width(header) for cells in table)
    # Cut at the wrong separator, one row of data may pass for a header, but the rows below it do not follow.
    named = bool(known_names(header, known)) and whole > max(1, len(table) / 2)
    return named, whole / len(rows), width(header)


def is_unquoted(name: str, text: Text) -> bool:
    """Scripts often join cells with tabs and quote nothing. Then every line has as many."""
    tabs = {line.count("\t") for line in text.open() if not line.isspace()}
    if len(tabs) > 1 or max(tabs) >= limits.COLUMNS or b'"' not in text.data:
        return False
    try:
        starts = {number for number, _ in split_lines(name, text, delimiter="\t", strict=True)}
    except InputError:
        return True
    lines = enumerate(text.open(), 1)
    if swallowed := next((number for number, line in lines if line.strip('" \t\r\n') and number not in starts), None):
        raise InputError(
            f"{name}, line {swallowed}: this is either a row, or part of a quoted cell that starts above it. "
            "Save the file as CSV, XLSX or JSONL."
        )
    return False


def split_lines(name: str, text: Text, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(text.open(), **dialect)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{name}, line {start}: a quoted cell is not closed properly ({error}). Write a quote inside one as "".'
        ) from error
