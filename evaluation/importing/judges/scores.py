"""A file of scores: a row for each output, for each pair, or for each item with a column for each system."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from evaluation.importing import layouts
from evaluation.importing.choices import Choices
from evaluation.importing.judges.columns import Said, ask_about_repeats
from evaluation.importing.profiles import mostly
from evaluation.importing.ratings.cells import NO_SCORE, Row
from evaluation.importing.ratings.roles import NAMES, OWN_NAMES, SCORE
from evaluation.importing.ratings.rows import flat, joined_id
from evaluation.importing.reading import start_reading
from evaluation.importing.tables.sheet import INDEX, Sheet
from evaluation.importing.words import has_word
from evaluation.stats import verdicts
from evaluation.stats.design import Design, Measure
from evaluation.stats.verdicts import Unit, Verdict
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import counted, listed

ROLE_NAMES = {role: NAMES[role] for role in ("dialogue", "item", "system", "rater")} | {
    f"{role}_{side}": tuple(f"{stem}_{mark}" for stem in stems for mark in (side, number))
    for role, stems in (("system", ("system", "model")), ("score", ("score",)))
    for side, number in (("a", 1), ("b", 2))
}
NO_SCORES = ("id", "idx", "index", "turn", "seed", "tokens", "length", "time", "seconds", "tstamp")
EITHER_WAY = re.compile(r"-?[1-9]\d{0,2},\d{3}")  # a thousand, or one
DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")


def roles_in(sheet: Sheet, given: Mapping[str, str]) -> dict[str, str]:
    roles = dict(given)
    for role, names in ROLE_NAMES.items():
        found = [column for name in names for column in sheet.columns if folded(column) == name and column not in roles]
        if found and role not in roles.values():
            roles[found[0]] = role
    if "dialogue" not in roles.values() and "item" not in roles.values():
        raise InputError(
            f"{sheet.name} does not say what was judged. Name a column `id`, or `dialogue` and `item`, or give one "
            f"that role with --column. It has {listed(sheet.columns, 20)}."
        )
    return roles


def rows_in(sheet: Sheet, roles: Mapping[str, str]) -> list[Row]:
    """One for each output. A column's own name is behind a colon, which no role has."""
    cells = {f":{column}": list(map(flat, sheet.values(column))) for column in sheet.columns}
    cells["export"] = cells.get(":export", [""] * len(sheet.rows))
    for role in ROLE_NAMES:
        if columns := [cells[f":{column}"] for column in roles if roles[column] == role]:
            cells[role] = list(map(joined_id, *columns)) if role in ("dialogue", "item") and columns[1:] else columns[0]
    by_row = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
    return [Row(sheet.where(place), one) for place, row in enumerate(by_row) for one in of_each_output(row)]


def of_each_output(row: dict[str, Any]) -> list[dict[str, Any]]:
    if not {"system_a", "system_b", "score_a", "score_b"} <= row.keys():
        return [row]
    return [row | {"system": row[f"system_{side}"], ":score": row[f"score_{side}"]} for side in "ab"]


def number_in(row: Row, key: str) -> float | None:
    """NaN for no answer, and None for a word. A metric's score may be as small as 1e-300."""
    text = row.name(key)
    try:
        number = math.nan if NO_SCORE.fullmatch(text) else float(text.replace(",", "."))
    except ValueError:
        return None
    return None if math.isinf(number) or "_" in text else number


def has_scores(rows: list[Row], column: str) -> bool:
    if has_word(column, NO_SCORES) or folded(column) in OWN_NAMES or column == INDEX:
        return False
    cells = [(row, row.cells[f":{column}"]) for row in rows[:1000]]
    if any(isinstance(cell, list | dict | bool) or len(str(cell)) > 100 for _, cell in cells):
        return False
    numbers = [found for row, _ in cells if (found := number_in(row, f":{column}")) is None or not math.isnan(found)]
    return bool(numbers) and mostly([number is not None for number in numbers])


def check_commas(rows: list[Row], columns: list[str]) -> None:
    texts = [(row, row.name(f":{column}")) for column in columns for row in rows]
    unclear = next(((row, text) for row, text in texts if EITHER_WAY.fullmatch(text)), None)
    if unclear and not any(DECIMAL_COMMA.fullmatch(text) for _, text in texts):
        raise InputError(
            f"{unclear[0].where}: the comma in {unclear[1]} could mark thousands or decimals. Use a point."
        )


def scores_in(
    sheet: Sheet, choices: Choices, design: Design, systems: Mapping[str, str], notes: list[str]
) -> Iterator[Said]:
    """A column that is named as a question answers it. Other numbers are a metric's."""
    for name in choices.by_name("column", sheet.name):
        if not sheet.has(name):
            raise InputError(f"{sheet.name} has no column named {name!r}. It has {listed(sheet.columns, 20)}.")
    reading = start_reading(sheet, layouts.RATINGS, choices)
    sheet, roles = reading.sheet, roles_in(reading.sheet, reading.roles)
    rows, free = rows_in(sheet, roles), [column for column in sheet.columns if roles.get(column, SCORE) == SCORE]
    measures = {folded(name): measure for measure in design.about_each for name in (measure.name, measure.key)}
    answers = {}
    if "system" in roles.values():
        answers = {column: measures[folded(column)] for column in free if folded(column) in measures}
        metrics = [column for column in free if column not in answers and (column in roles or has_scores(rows, column))]
    elif rows and "system" in rows[0].cells:
        metrics = ["score"]
    else:
        metrics = [column for column in free if column.strip().casefold() in systems]
    if rows and not answers and not metrics:
        raise InputError(
            f"{sheet.name} has neither verdicts nor scores. It needs `system_a`, `system_b` and `winner`; or `system` "
            f"and a column of numbers; or such a column named for each system. It has {listed(sheet.columns, 20)}."
        )
    check_commas(rows, metrics)
    if unread := [column for column in free if column not in (*answers, *metrics, "export", INDEX)]:
        about = [column for column, role in roles.items() if role in ROLE_NAMES and not role.startswith(SCORE)]
        ask_about_repeats(sheet, about, unread)
        notes.append(f"{sheet.name}: not read as scores: {listed(unread, 12)}.")
    notes += sheet.notes
    blank = 0
    for row in rows:
        found = [*answers_of(row, answers), *metrics_of(row, metrics)]
        blank += not found
        yield from found
    if blank:
        notes.append(f"{sheet.name}: {counted(blank, 'row has', 'rows have')} no score.")


def unit_of(row: Row, system: str) -> Unit:
    if "dialogue" not in row.cells:
        return Unit(row.name("item", required=True), "", system, system)
    return Unit(row.name("dialogue", required=True), row.name("item"), system, system)


def answers_of(row: Row, answers: Mapping[str, Measure]) -> Iterator[Said]:
    for column, measure in answers.items():
        unit = unit_of(row, row.name("system", required=True))
        named = Row(row.where, {column: row.cells[f":{column}"], "export": row.cells["export"]})
        for scale, score in zip(measure.scales(), named.scores(column, measure), strict=True):
            if not math.isnan(score):
                yield row.name("rater"), Verdict(unit, scale.key, score)


def metrics_of(row: Row, metrics: list[str]) -> Iterator[Said]:
    is_wide, rater = "system" not in row.cells, row.name("rater")
    for column in metrics:
        if (score := number_in(row, f":{column}")) is None:
            raise InputError(f"{row.where}: `{column}` is {row.name(':' + column)!r}, which is not a number.")
        if not math.isnan(score):
            unit = unit_of(row, column.strip() if is_wide else row.name("system", required=True))
            is_unnamed = is_wide or folded(column) in ("score", "value")
            yield rater if is_unnamed else f"{rater} {column}".strip(), Verdict(unit, verdicts.SCORE, score)
