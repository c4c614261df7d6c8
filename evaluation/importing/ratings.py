"""Ratings files: a study's exports, and ratings collected elsewhere."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluation.importing.items import MOST_SYSTEMS, check_spelling
from evaluation.importing.sheets import read_sheet
from evaluation.stats.bias import longer_of
from evaluation.stats.records import COMPLETE, EQUAL, STATUSES, A, B, Design, Rating, Scale
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.spreadsheet import without_escape
from groundhog_common.text import id_value, listed, text_value

REQUIRED = ("dialogue", "rater", "system_a", "system_b", "winner")
NOT_SCALES = ("system", "response")
TIES = ("equal", "tie")
TRUTH = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
NO_SCORE = ("", "na", "n/a", "nan", "null")
NUMBER = re.compile(r"[+-]?\d{1,9}(?:\.\d+|,\d{1,2})?(?:[eE][+-]?0?\d)?")
MOST_SCALES = 50


@dataclass
class Row:
    where: str
    cells: dict[str, Any]

    def text(self, column: str) -> str:
        return self.unescaped(text_value(self.cells.get(column), f"{self.where}: `{column}`"))

    def name(self, column: str, *, required: bool = False) -> str:
        value = self.unescaped(id_value(self.cells.get(column), f"{self.where}: `{column}`"))
        if required and not value:
            raise InputError(f"{self.where}: `{column}` is missing.")
        return value

    def unescaped(self, text: str) -> str:
        return without_escape(text) if self.cells.get("export") == "csv" else text

    def flag(self, column: str) -> bool:
        value = self.name(column)
        if value.casefold() not in TRUTH:
            raise InputError(f"{self.where}: `{column}` is {value!r}; use true or false.")
        return TRUTH[value.casefold()]

    def number(self, column: str) -> float:
        value = self.name(column)
        if value.casefold() in NO_SCORE:
            return math.nan
        if not NUMBER.fullmatch(value):
            raise InputError(f"{self.where}: `{column}` is {value!r}, which is not a number.")
        return float(value.replace(",", "."))

    def side(self, column: str, a: str, b: str) -> int | None:
        value = self.name(column)
        return {a.casefold(): A, b.casefold(): B}.get(value.casefold())


def read_ratings(file: File) -> tuple[list[Rating], Design]:
    """The ratings that count, and the method that they call for."""
    sheet = read_sheet(file, REQUIRED.__contains__)
    columns = [folded(column) for column in sheet.columns]
    if columns and (missing := [name for name in REQUIRED if name not in columns]):
        raise InputError(f"{file.name} has no column {listed(missing)}. Its columns are {listed(sheet.columns, 12)}.")
    if len(set(columns)) < len(columns):
        raise InputError(f"{file.name} has two columns named {max(columns, key=columns.count)!r}.")
    keys = scale_keys(file.name, columns)
    name_of = dict(zip(sheet.columns, columns, strict=True))
    rows = [Row(where, {name_of[column]: value for column, value in row.items()}) for where, row in sheet.rows]
    ratings = [rating_from(row, keys) for row in rows if not row.flag("excluded")]
    systems = sorted({system for rating in ratings for system in (rating.system_a, rating.system_b)})
    check_spelling(systems, file.name)
    if len(systems) > MOST_SYSTEMS:
        raise InputError(f"{file.name} names more than {MOST_SYSTEMS} systems.")
    statuses = {row.name("study_status") or COMPLETE for row in rows} or {COMPLETE}
    if len(statuses) > 1 or not statuses <= set(STATUSES):
        raise InputError(f"{file.name}: `study_status` must be one of {', '.join(STATUSES)}, the same in every row.")
    first = rows[0] if rows else Row(file.name, {})
    excluded = first.number("excluded_after_end")
    return ratings, Design(
        tuple(scales(keys, first, ratings)),
        statuses.pop(),
        first.flag("stop_when_decided"),
        excluded_after_end=0 if math.isnan(excluded) else int(excluded),
        left_out=tuple(sheet.left_out),
    )


def scale_keys(name: str, columns: list[str]) -> list[str]:
    sides = {side: [c[:-2] for c in columns if c.endswith(side) and c[:-2] not in NOT_SCALES] for side in ("_a", "_b")}
    if lone := set(sides["_a"]) ^ set(sides["_b"]):
        raise InputError(f"{name} needs both {min(lone)}_a and {min(lone)}_b.")
    if "preference" in sides["_a"] or len(sides["_a"]) > MOST_SCALES:
        raise InputError(f"{name} may have up to {MOST_SCALES} scales, and none named `preference`.")
    return sides["_a"]


def rating_from(row: Row, keys: list[str]) -> Rating:
    dialogue, rater, a, b, winner = (row.name(column, required=True) for column in REQUIRED)
    if a == b:
        raise InputError(f"{row.where}: `system_a` and `system_b` are both {a!r}.")
    preference = row.side("winner", a, b)
    if preference is None and winner.casefold() not in TIES:
        raise InputError(f"{row.where}: `winner` is {winner!r}; it must be {a!r}, {b!r} or 'equal'.")
    left = row.side("left_system", a, b)
    if left is None and row.name("left_system"):
        raise InputError(f"{row.where}: `left_system` is {row.name('left_system')!r}; it must be {a!r} or {b!r}.")
    text_a, text_b = row.text("response_a"), row.text("response_b")
    planned = row.number("planned")
    return Rating(
        dialogue,
        rater,
        a,
        b,
        preference or EQUAL,
        [row.number(key + side) for key in keys for side in ("_a", "_b")],
        item=row.name("item"),
        left=left or 0,
        identical=row.flag("identical") if "identical" in row.cells else bool(text_a.strip()) and text_a == text_b,
        # A study measures the texts that its raters saw, which may lack a reply's reasoning.
        longer=(row.side("longer_system", a, b) or 0) if "longer_system" in row.cells else longer_of(text_a, text_b),
        planned=1 if math.isnan(planned) else int(planned),
    )


def scales(keys: list[str], first: Row, ratings: list[Rating]) -> Iterator[Scale]:
    for number, key in enumerate(keys):
        scores = [s for rating in ratings for s in rating.scores[2 * number : 2 * number + 2] if not math.isnan(s)]
        seen = max(scores, default=0) - min(scores, default=0)
        stated = first.number(f"{key}_range")
        yield Scale(key, key.replace("_", " ").capitalize(), seen if math.isnan(stated) else max(stated, seen))
