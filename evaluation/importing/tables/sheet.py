"""A file's rows, and its columns as paths into them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from evaluation.importing.tables.literals import structure_in
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import folded

Path = tuple[int | str, ...]
ROW_NUMBER = "#row"  # a column that every file has
INDEX = "Unnamed: 0"  # what pandas calls its nameless index
SAMPLE = 200  # rows by which a column is judged


class Named(dict[str, Any]):
    """A list whose entries have names. A path may give either."""


@dataclass
class Sheet:
    name: str
    paths: dict[str, Path]  # by column
    rows: list[Any]  # tuples of cells, or JSON objects
    places: Sequence[int | str]  # for messages: each row's line, or its whole description
    unit: str = "line"
    notes: list[str] = field(default_factory=list)  # what was left out, and what a reader should check
    numbers: Sequence[int] = ()  # each row's in the file, once rows have been left out or multiplied
    parts: Sequence[str] = ()  # the tables that the file has, if it has several
    part: str = ""
    header: int | None = None  # its line, in a file that could have one
    encoding: str = ""  # of a text that is not Unicode
    is_lines: bool = False  # plain text, with one cell to a line
    is_one_object: bool = False  # a JSON file that is not even a list
    file_path: PurePosixPath = field(default_factory=PurePosixPath)

    @property
    def columns(self) -> list[str]:
        return list(self.paths)

    def where(self, position: int) -> str:
        place = self.places[position]
        return place if isinstance(place, str) else f"{self.name}, {self.unit} {place}"

    def values(self, column: str) -> list[Any]:
        if column == ROW_NUMBER:
            return list(map(str, self.numbers or range(1, len(self.rows) + 1)))
        return values_at(self.rows, self.paths[column])

    def caseless(self, column: str) -> list[str]:
        """Its cells as texts, to compare whatever their case and the spaces around them."""
        return [str(cell).strip().casefold() for cell in self.values(column)]

    def sample(self, column: str) -> list[Any]:
        """The cells of the same rows for every column, from all over the file."""
        return spread(self.values(column)) if column == ROW_NUMBER else values_at(spread(self.rows), self.paths[column])

    def filled(self, column: str) -> list[Any]:
        """A sample of the cells that hold something."""
        return not_blank(self.sample(column)) or spread(not_blank(self.values(column)))

    def distinct(self, *columns: str) -> int:
        """How many different rows these columns have together."""
        return len(set(zip(*(map(str, self.values(column)) for column in columns), strict=True)))

    def distinct_filled(self, column: str) -> int:
        return len(set(map(str, self.filled(column))))

    def is_nested(self, column: str) -> bool:
        return len(self.paths[column]) > 1

    def is_inside(self, column: str, outer: str) -> bool:
        path, start = self.paths[column], self.paths[outer]
        return 0 < len(start) < len(path) and path[: len(start)] == start

    def path_to(self, name: str) -> Path | None:
        """Of a column, or of anything inside one, such as `choices.0.turns.-1`."""
        if name in self.paths or name == ROW_NUMBER:
            return self.paths.get(name, ())
        outer = max((column for column in self.paths if name.startswith(f"{column}.")), key=len, default=None)
        if outer is not None:
            path = (*self.paths[outer], *name[len(outer) + 1 :].split("."))
        elif self.rows and isinstance(self.rows[0], dict):
            path = tuple(name.split("."))
        else:
            return None
        outermost = values_at(self.rows, path[:1])
        return path if any(cell is not None and value_at(cell, path[1:]) is not None for cell in outermost) else None

    def spelling_of(self, name: str) -> str:
        """A header's case and spacing make no difference."""
        if name in self.paths or name == ROW_NUMBER:
            return name
        return next((column for column in self.paths if squeezed(column) == squeezed(name)), name)

    def has(self, name: str) -> bool:
        return self.path_to(self.spelling_of(name)) is not None

    def add_column(self, name: str) -> str | None:
        """Makes a path a column, and returns its name. None if no row has it."""
        name = self.spelling_of(name)
        if (path := self.path_to(name)) is None:
            return None
        self.paths[name] = path
        return name

    def copy(self) -> "Sheet":
        """To add columns and notes to. It shares the rows."""
        return replace(self, paths=dict(self.paths), notes=list(self.notes))

    def with_rows(self, rows: Iterable[tuple[int, Any]]) -> "Sheet":
        """Each row comes with the position of the one that it stands for."""
        kept, numbers = list(rows), self.numbers or range(1, len(self.rows) + 1)
        return replace(
            self.copy(),
            rows=[row for _, row in kept],
            places=[self.places[position] for position, _ in kept],
            numbers=[numbers[position] for position, _ in kept],
        )


def squeezed(name: str) -> str:
    return folded(name).replace("_", "")


def spread(rows: list[Any]) -> list[Any]:
    """At uneven steps, since even ones could meet the same system's rows every time."""
    if len(rows) <= SAMPLE:
        return rows
    step = len(rows) / SAMPLE
    return [rows[int((n + (n * n * math.pi) % 1) * step)] for n in range(SAMPLE)]


def not_blank(cells: list[Any]) -> list[Any]:
    return [cell for cell in cells if cell not in (None, [], {}) and not (isinstance(cell, str) and not cell.strip())]


def values_at(rows: list[Any], path: Path) -> list[Any]:
    if len(path) > 1:
        return [value_at(row, path) for row in rows]
    (key,) = path
    return [row[key] for row in rows] if isinstance(key, int) else [row.get(key) for row in rows]


def value_at(value: Any, path: Path) -> Any:
    for step in path:
        if isinstance(value, str):
            value = structure_in(value)
        if isinstance(value, Named) and step not in value:
            value = list(value.values())
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list | tuple) and is_index(step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def is_index(step: int | str) -> bool:
    return isinstance(step, int) or (step.removeprefix("-").isdecimal() and len(step) < 10)


def check_shape(name: str, *, rows: int = 0, columns: int = 0) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"{name} has {columns:,} columns; the limit is {limits.COLUMNS}.")
    if rows > limits.ROWS:
        raise InputError(f"{name} has more rows than the limit of {limits.ROWS:,}.")
