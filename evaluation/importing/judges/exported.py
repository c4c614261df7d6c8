"""The judges' answers as a study exports them."""

import math
from collections.abc import Iterator

from evaluation.importing.judges.columns import Said, check_range
from evaluation.importing.judges.scores import number_in
from evaluation.importing.ratings.cells import Row
from evaluation.importing.tables.sheet import Sheet
from evaluation.stats.design import Design
from evaluation.stats.verdicts import SCORE, Unit, Verdict
from groundhog_common.errors import InputError

COLUMNS = ["judge", "dialogue", "item", "system_a", "system_b", "question", "first_system", "answer"]


def is_export(sheet: Sheet) -> bool:
    return set(COLUMNS) <= set(sheet.columns)


def answers_in(sheet: Sheet, design: Design) -> Iterator[Said]:
    """A metric's score has no question, and an answer that could not be read is empty."""
    of_pairs, of_outputs = {one.key for one in design.preferences}, {SCORE, *(one.key for one in design.scales)}
    measures = {scale.key: scale.measure for scale in design.scales}
    for place, cells in enumerate(zip(*map(sheet.values, sheet.columns), strict=True)):
        row = Row(sheet.where(place), dict(zip(sheet.columns, cells, strict=True)))
        a, b, key = row.name("system_a", required=True), row.name("system_b"), row.text("question")
        if key not in (of_pairs if b else of_outputs):
            raise InputError(f"{row.where}: raters were not asked {key!r} about {'a pair' if b else 'one output'}.")
        left = row.stated_side("first_system", a, b) if b and row.name("first_system") else 0
        if (answer := number_in(row, "answer")) is None:
            raise InputError(f"{row.where}: `answer` is {row.name('answer')!r}, which is not a number.")
        if not math.isnan(answer):
            check_range(sheet.name, answer, measures.get(key))
        unit = Unit(row.name("dialogue", required=True), row.name("item"), a, b or a)
        yield row.name("judge"), Verdict(unit, key, answer, left)
