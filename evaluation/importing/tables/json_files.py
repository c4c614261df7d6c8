"""JSONL, a JSON list, and one JSON object that holds a whole table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from evaluation.importing.tables.headers import Known
from evaluation.importing.tables.parts import EACH, choose_part, note_other_parts, stacked
from evaluation.importing.tables.records import from_records, is_talk
from evaluation.importing.tables.sheet import INDEX, Sheet
from groundhog_common.errors import InputError
from groundhog_common.files import Text, folded
from groundhog_common.records import json_records

Record = dict[str, Any]
KEY = "#key"  # the column for the keys of an object of rows
DEEPEST_LIST = 3


def from_json(name: str, text: Text, known: Known, chosen: str, *, by_line: bool) -> Sheet:
    records = json_records(name, text.open(newline=None))
    first = list(islice(records, 2))
    if len(first) != 1 or by_line or ", record " in first[0][0].removeprefix(name):
        return from_records(name, chain(first, records))
    whole = first[0][1]
    if (rows := pandas_rows(name, whole, known)) is not None:
        return from_records(name, numbered(name, rows))
    lists = dict(lists_in(whole))
    likely = [path for path, rows in lists.items() if names_in(rows[0], known)]
    if not likely and not (lists and not names_in(whole, known)):
        return replace(from_records(name, first), is_one_object=True)
    part = choose_part(name, "list", list(lists), likely, chosen)
    if part == EACH:
        sheets = {one: from_records(name, numbered(f"{name}, {one}", lists[one])) for one in likely or lists}
        return stacked(sheets, "list", list(lists))
    # Such as the model's name, which is given once beside its outputs.
    shared = {key: value for key, value in whole.items() if isinstance(value, str) and known(folded(key))}
    shared = {key: value for key, value in shared.items() if "id" not in folded(key).split("_") or "model" in key}
    sheet = from_records(name, numbered(f"{name}, {part}", [shared | row for row in lists[part]]))
    return note_other_parts(sheet, "list", list(lists), part)


def numbered(name: str, rows: list[Record]) -> Iterator[tuple[str, Record]]:
    return ((f"{name}, record {number}", row) for number, row in enumerate(rows, 1))


def names_in(record: Record, known: Known) -> int:
    return sum(known(folded(key)) for key in record)


def pandas_rows(name: str, whole: Record, known: Known) -> list[Record] | None:
    """From any `orient` of pandas' `to_json`, or from a list for each column."""
    values = list(whole.values())
    if whole.keys() - {"index"} == {"columns", "data"} and all(isinstance(value, list) for value in values):
        columns = list(map(str, whole["columns"]))
        if len(set(columns)) < len(columns) or not all(is_list_of(row, len(columns)) for row in whole["data"]):
            raise InputError(f"{name}: each row of `data` needs one cell for each of `columns`, which must differ.")
        return [dict(zip(columns, row, strict=True)) for row in whole["data"]]
    if values and all(isinstance(value, dict) for value in values):
        if is_by_column(whole, known):
            index = dict.fromkeys(key for column in values for key in column)
            return [{INDEX: key} | {c: cells[key] for c, cells in whole.items() if key in cells} for key in index]
        if all(not value.keys().isdisjoint(values[0]) for value in values) and len(values) > 1:
            return [{KEY: key} | row for key, row in whole.items()]
    if values and all(
        isinstance(value, list) and not any(isinstance(cell, dict) for cell in value) for value in values
    ):
        if len(set(map(len, values))) > 1:
            raise InputError(f"{name}: its lists differ in length, so they cannot be the columns of one table.")
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*values, strict=True)]
    return None


def is_list_of(row: object, length: int) -> bool:
    return isinstance(row, list) and len(row) == length


def is_by_column(whole: dict[str, Record], known: Known) -> bool:
    """Whether the outer keys are the columns and the inner ones the rows, rather than the reverse."""
    first = next(iter(whole.values()))
    if any(column.keys().isdisjoint(first) for column in whole.values()):
        return False
    return all(map(str.isdecimal, first)) or names_in(whole, known) > names_in(first, known)


def lists_in(value: Record, above: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Record]]]:
    for key, inner in value.items():
        if isinstance(inner, dict) and len(above) < DEEPEST_LIST - 1:
            yield from lists_in(inner, (*above, key))
        elif isinstance(inner, list) and inner and all(isinstance(row, dict) for row in inner) and not is_talk(inner):
            yield ".".join((*above, key)), inner
