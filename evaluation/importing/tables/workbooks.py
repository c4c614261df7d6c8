"""XLSX."""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from evaluation.importing.tables.grids import Line, first_rows, from_grid
from evaluation.importing.tables.headers import HEADER_WITHIN, Known, filled, header_place, known_names
from evaluation.importing.tables.parts import EACH, choose_part, note_other_parts, stacked
from evaluation.importing.tables.sheet import Sheet
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import File, open_zip


def from_workbook(file: File, known: Known, header: int | None, chosen: str) -> Sheet:
    # openpyxl takes a third of a second to import.
    from openpyxl import load_workbook

    with open_zip(file.name, file.data), warnings.catch_warnings(action="ignore"):
        try:
            values, typed = (load_workbook(io.BytesIO(file.data), read_only=True, data_only=v) for v in (True, False))

            def lines(title: str) -> Iterator[Line]:
                return sheet_lines(file.name, values[title], typed[title])

            tops = {sheet.title: list(islice(lines(sheet.title), HEADER_WITHIN)) for sheet in values.worksheets}
            titles = [title for title, top in tops.items() if top]
            if not titles:
                raise InputError(f"{file.name} is empty.")
            visible = [title for title in titles if values[title].sheet_state == "visible"]
            likely = [title for title in visible if has_expected_header(first_rows(tops[title]), known)] or visible
            title = choose_part(file.name, "sheet", titles, likely, chosen)
            sheets = {
                one: from_grid(file.name, "row", without_errors(file.name, lines(one)), known, header)
                for one in (likely or titles if title == EACH else [title])
            }
        except InputError:
            raise
        except Exception as error:
            # A damaged workbook can fail anywhere in the XML and zip libraries.
            raise InputError(f"{file.name} is not an XLSX workbook that can be read ({error}).") from error
    return (
        stacked(sheets, "sheet", titles) if title == EACH else note_other_parts(sheets[title], "sheet", titles, title)
    )


def has_expected_header(rows: list[list[str]], known: Known) -> bool:
    header = rows[header_place(rows, known)]
    return len(filled(header)) > 1 and bool(known_names(header, known))


class Error(str):
    """Such as #NAME?, where Excel took a reply for a formula. It matters only in the sheet that is read."""


def without_errors(name: str, lines: Iterator[Line]) -> Iterator[Line]:
    from openpyxl.utils import get_column_letter

    for number, cells in lines:
        for place, cell in enumerate(cells, 1):
            if isinstance(cell, Error):
                where = f"{name}, cell {get_column_letter(place)}{number}"
                raise InputError(f"{where}: it holds the error {cell}. Format it as text.")
        yield number, cells


def sheet_lines(name: str, sheet: Any, typed: Any) -> Iterator[Line]:
    """`typed` is the same sheet with formulas. A reply that a script wrote with a leading = is one with no value."""
    for (number, cells), (_, formulas) in zip(stored_rows(sheet), stored_rows(typed), strict=True):
        texts = {
            cell["column"]: text
            for cell, formula in zip(cells, formulas, strict=True)
            if (text := cell_text(formula if cell["value"] is None and cell["data_type"] == "n" else cell))
        }
        if any(map(str.strip, texts.values())):
            if max(texts) > limits.COLUMNS:
                raise InputError(f"{name}, row {number}: more than {limits.COLUMNS} columns.")
            yield number, [texts.get(column, "") for column in range(1, max(texts) + 1)]


def stored_rows(sheet: Any) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """Only the cells that the file has. `iter_rows` makes up those between them: 16,384 if the last one is styled."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    with sheet._get_source() as source:
        formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        yield from WorkSheetParser(source, sheet._shared_strings, book.data_only, book.epoch, **formats).parse()


def cell_text(cell: dict[str, Any]) -> str:
    from openpyxl.utils.escape import unescape

    value = cell["value"]
    if value is None:
        return ""
    if cell["data_type"] == "e":
        return Error(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return str(value).upper() if isinstance(value, bool) else unescape(str(value))
