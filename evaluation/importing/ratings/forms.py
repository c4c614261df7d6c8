"""Answers as the forms of crowd platforms save them: as JSON in a cell, and with a truth value for each option."""

from collections import defaultdict
from itertools import islice

from evaluation.importing.profiles import mostly
from evaluation.importing.reading import IGNORE, Reading
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import MOST_NESTED, paths_below
from evaluation.importing.tables.sheet import Sheet
from groundhog_common import limits


def open_cells(reading: Reading) -> None:
    """The fields inside such a cell become columns in its place."""
    sheet = reading.sheet
    for column in reading.free():
        cells = sheet.filled(column)
        if not mostly([isinstance(cell, str) and cell.lstrip("[ ").startswith('{"') for cell in cells]):
            continue
        values = [structure_in(cell) for cell in cells if isinstance(cell, str)]
        start = sheet.paths[column]
        for path in islice(paths_below(start, list(filter(None, values))), MOST_NESTED):
            if len(sheet.paths) < 2 * limits.COLUMNS:
                sheet.paths.setdefault(".".join([column, *map(str, path[len(start) :])]), path)


def join_options(reading: Reading) -> None:
    """`fluency.1` to `fluency.5`, of which one is true, become one column `fluency`."""
    sheet, groups = reading.sheet, defaultdict(list)
    for column in reading.free():
        group, dot, _ = column.rpartition(".")
        if dot and sheet.rows and {str(cell).casefold() for cell in sheet.filled(column)} <= {"true", "false"}:
            groups[group].append(column)
    for group, columns in groups.items():
        if len(columns) < 2 or group in sheet.paths or group.casefold() in ("answer", "input"):
            continue
        options = [column.rpartition(".")[2] for column in columns]
        rows = zip(*map(sheet.values, columns), strict=True)
        ticked = [
            [one for one, cell in zip(options, row, strict=True) if str(cell).casefold() == "true"] for row in rows
        ]
        if all(len(chosen) <= 1 for chosen in ticked):
            add_cells(sheet, group, ["".join(chosen) for chosen in ticked])
            reading.roles |= dict.fromkeys(columns, IGNORE)


def add_cells(sheet: Sheet, column: str, cells: list[str]) -> None:
    rows = zip(sheet.rows, cells, strict=True)
    if isinstance(sheet.rows[0], dict):
        sheet.paths[column], sheet.rows = (column,), [row | {column: cell} for row, cell in rows]
    else:
        sheet.paths[column], sheet.rows = (len(sheet.rows[0]),), [(*row, cell) for row, cell in rows]
