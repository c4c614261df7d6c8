"""Rows of cells, from a text or a workbook, as a table with a header."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.tables.headers import (
    HEADER_WITHIN,
    Known,
    has_rival,
    header_place,
    is_repeat,
    needed_width,
    width,
)
from evaluation.importing.tables.sheet import INDEX, Path, Sheet, check_shape
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import counted, id_value, listed, quoted

Line = tuple[int, list[str]]  # with its number. Blank ones are not among them
OTHER_HEADER = "If the header is another line, or there is none, say so in the preview or with --header."


class Misfit(InputError):
    """A header and its rows do not fit, which choosing another header may cure."""


def from_grid(name: str, unit: str, lines: Iterable[Line], known: Known, chosen: int | None) -> Sheet:
    """`chosen` is the number of the header's line, where the user gave it."""
    lines = iter(lines)
    top = list(islice(lines, HEADER_WITHIN + min(chosen or 0, limits.ROWS)))
    if not top:
        raise InputError(f"{name} is empty.")
    if chosen == 0:
        top.insert(0, (0, [str(place + 1) for place in range(max(width(cells) for _, cells in top))]))
    place = found_header(name, unit, top, known) if chosen is None else chosen_header(name, unit, top, chosen)
    number, cells = top[place]
    check_shape(name, columns=width(cells))
    header = [id_value(cell, f"{name}, {unit} {number}: a column's name") for cell in cells]
    if twice := [column for column, count in Counter(header).items() if column and count > 1]:
        raise Misfit(f"{name}, {unit} {number}: two columns are named {twice[0]!r}.")

    paths: dict[str, Path] = {column: (position,) for position, column in enumerate(header) if column}
    sheet = Sheet(name, paths, [], [], unit, header=number)
    if place:
        titles = listed([quoted(" ".join(row)) for _, row in top[:place]], 3)
        sheet.notes.append(f"{name}: left out {counted(place, 'row')} above the header on {unit} {number} ({titles}).")
    add_rows(sheet, header, chain(top[place + 1 :], lines))
    if not header[0] and INDEX not in paths and any(row[0].strip() for row in sheet.rows):
        sheet.paths = {INDEX: (0,), **paths}
    return sheet


def first_rows(lines: Sequence[Line]) -> list[list[str]]:
    return [cells for _, cells in lines[:HEADER_WITHIN]]


def found_header(name: str, unit: str, top: list[Line], known: Known) -> int:
    check_shape(name, columns=min(width(cells) for _, cells in top))
    place = header_place(first_rows(top), known)
    if not has_rival(first_rows(top[place:]), known):
        return place
    rivals = top[place : place + 2]
    upper, lower = (f"{unit} {number} ({quoted(' '.join(cells))})" for number, cells in rivals)
    answers = [Answer(f"it is {unit} {n}", (Setting("header", str(n), file=name),)) for n, _ in rivals]
    raise Unsure([Doubt(name, f"Is the header {upper} or {lower}?", answers)])


def chosen_header(name: str, unit: str, top: list[Line], chosen: int) -> int:
    numbers = [number for number, _ in top]
    if chosen not in numbers:
        raise InputError(f"{name}: {unit} {chosen} cannot be the header, since no row starts there.")
    return numbers.index(chosen)


def add_rows(sheet: Sheet, header: list[str], lines: Iterable[Line]) -> None:
    needed, places, repeats = width(header), array("q"), []
    nameless = [place for place in range(1, needed) if not header[place]]
    fewest = 0 if sheet.unit == "row" else needed_width(header)  # a workbook does not store a row's last blanks
    last_name = header[needed - 1].casefold()
    for number, cells in lines:
        if fewest <= len(cells) < needed:
            cells = cells + [""] * (needed - len(cells))
        if len(cells) != needed or nameless:
            check_cells(f"{sheet.name}, {sheet.unit} {number}", cells, header, nameless, sheet.unit)
        if (
            sheet.header
            and cells[needed - 1].strip().casefold() == last_name
            and is_repeat(cells[:needed], header[:needed])
        ):
            repeats.append(f"{sheet.unit} {number}")
            continue
        sheet.rows.append(tuple(cells[:needed]))
        places.append(number)
        if len(places) > limits.ROWS:
            check_shape(sheet.name, rows=len(places))
    sheet.places = places
    if repeats:
        sheet.notes.append(
            f"{sheet.name}: left out {counted(len(repeats), 'repeat')} of the header ({listed(repeats)})."
        )


def check_cells(where: str, cells: list[str], header: list[str], nameless: list[int], unit: str) -> None:
    needed = width(header)
    beyond = [place for place in range(needed, len(cells)) if cells[place].strip()]
    if len(cells) < needed or (beyond and beyond[-1] >= len(header) and unit == "line"):
        raise Misfit(
            f"{where}: {len(cells)} cells, but the header has {needed}. "
            f"Put quotes around a cell that holds a separator or a line break. {OTHER_HEADER}"
        )
    if unnamed := [place for place in nameless if cells[place].strip()] + beyond:
        raise Misfit(f"{where}: column {unnamed[0] + 1} has a value but no name in the header. {OTHER_HEADER}")
