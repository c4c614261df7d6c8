"""The cells of one row of a ratings file."""

import math
import re
from dataclasses import dataclass
from typing import Any

from evaluation.stats.design import BOTH_BAD, NO_TICKS, Measure
from evaluation.stats.records import A, B
from groundhog_common.errors import InputError
from groundhog_common.spreadsheet import without_escape
from groundhog_common.text import id_value, listed, text_value

TRUTH = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
NO_SCORE = re.compile(r"|na|nan|null|not applicable|n/a\b.*", re.IGNORECASE | re.DOTALL)  # FED gives reasons
NUMBER = re.compile(r"[+-]?\d{1,9}(?:\.\d+|,\d{1,2})?(?:[eE][+-]?0?\d)?")


@dataclass
class Row:
    where: str
    cells: dict[str, Any]  # by folded name
    outcome: int = 0  # A, EQUAL or B, once the file's winners are understood

    def text(self, column: str) -> str:
        return self.unescaped(text_value(self.cells.get(column), f"{self.where}: `{column}`"))

    def reply(self, column: str) -> str:
        """Empty for a list of messages, whose length would not be the reply's."""
        return "" if isinstance(self.cells.get(column), list | dict) else self.text(column)

    def name(self, column: str, *, required: bool = False) -> str:
        value = self.unescaped(id_value(self.cells.get(column), f"{self.where}: `{column}`"))
        if required and not value:
            raise InputError(f"{self.where}: `{column}` is missing.")
        return value

    def unescaped(self, text: str) -> str:
        return without_escape(text) if self.cells.get("export") == "csv" else text

    def flag(self, column: str) -> bool:
        value = self.name(column)
        value = value.removesuffix(".0")
        if value.casefold() not in TRUTH:
            raise InputError(f"{self.where}: `{column}` is {value!r}; use true or false.")
        return TRUTH[value.casefold()]

    def number(self, column: str) -> float:
        value = self.name(column)
        if NO_SCORE.fullmatch(value):
            return math.nan
        if not NUMBER.fullmatch(value):
            raise InputError(f"{self.where}: `{column}` is {value!r}, which is not a number.")
        return float(value.replace(",", "."))

    def side(self, column: str, a: str, b: str) -> int | None:
        value = self.name(column)
        return {a.casefold(): A, b.casefold(): B}.get(value.casefold())

    def stated_side(self, column: str, a: str, b: str) -> int:
        """As `side`, for a cell that must name one of the two."""
        if (side := self.side(column, a, b)) is None:
            raise InputError(f"{self.where}: `{column}` is {self.name(column)!r}; it must be {a!r} or {b!r}.")
        return side

    def margin(self, measure: Measure) -> tuple[int, bool]:
        """A preference's answer, and whether it is "both bad"."""
        if measure.both_bad and self.name(measure.key) == BOTH_BAD:
            return 0, True
        value = self.number(measure.key)
        if not value.is_integer() or abs(value) > measure.span:
            raise InputError(
                f"{self.where}: `{measure.key}` must be a whole number from -{measure.span:g} to {measure.span:g}."
            )
        return int(value), False

    def scores(self, column: str, measure: Measure) -> list[float]:
        if measure.options:
            return measure.scores(self.chosen(column, measure))
        value, first = self.number(column), measure.first
        if first is not None and (value < first or value > first + measure.span):
            raise InputError(f"{self.where}: `{column}` is {value:g}, outside {first:g} to {first + measure.span:g}.")
        return [value]

    def chosen(self, column: str, measure: Measure) -> list[str] | None:
        value, options = self.text(column).strip(), {option.strip().casefold(): option for option in measure.options}
        given = ticks_in(value) if value and measure.type == "ticks" else [value]
        unknown = [option for option in given if option.casefold() not in options]
        if unknown and NO_SCORE.fullmatch(value):  # an option may itself be named N/A
            return None
        if unknown:
            raise InputError(
                f"{self.where}: `{column}` has {unknown[0]!r}, which is not one of {listed(list(measure.options))}."
            )
        return [options[option.casefold()] for option in given]


def ticks_in(cell: str) -> list[str]:
    return [] if cell.casefold() == NO_TICKS else [option.strip() for option in cell.split("|") if option.strip()]
