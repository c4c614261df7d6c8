"""Ratings files: a study's exports, and ratings collected elsewhere."""

import math
from dataclasses import replace

from evaluation.importing import stated_design
from evaluation.importing.items import MOST_SYSTEMS, check_spelling
from evaluation.importing.rating_cells import Row
from evaluation.importing.rating_columns import one_output_design, side_by_side_design
from evaluation.importing.sheets import Sheet, read_sheet
from evaluation.stats.bias import longer_of
from evaluation.stats.design import COMPLETE, STATUSES, Design
from evaluation.stats.records import EQUAL, Rating
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import listed

REQUIRED = {1: ("dialogue", "rater", "system"), 2: ("dialogue", "rater", "system_a", "system_b", "winner")}
TIES = ("equal", "tie")


def read_ratings(file: File, primary: str = "") -> tuple[list[Rating], Design]:
    """The ratings that count, and the method that they call for. `primary` is a question's key or name."""
    sheet = read_sheet(file, {*REQUIRED[1], *REQUIRED[2]}.__contains__)
    key_of = {column: folded(column) for column in sheet.columns}
    keys = list(key_of.values())
    outputs = 1 if "system" in keys and not {"system_a", "system_b"} & set(keys) else 2
    if keys:
        check_columns(sheet, REQUIRED[outputs])
    if len(set(keys)) < len(keys):
        raise InputError(f"{file.name} has two columns named {max(keys, key=keys.count)!r}.")
    rows = [Row(where, {key_of[column]: value for column, value in row.items()}) for where, row in sheet.rows]
    counting = [row for row in rows if not row.flag("excluded")]

    statements = {row.text(stated_design.COLUMN) for row in rows}
    if len(statements) > 1:
        raise InputError(f"{file.name}: `{stated_design.COLUMN}` must be the same in every row.")
    if statement := "".join(statements):
        design = stated_design.read_stated(statement, file.name)
        check_columns(sheet, (*REQUIRED[design.outputs], *answer_columns(design)))
    elif outputs == 2:
        design = side_by_side_design(file.name, keys, counting or rows)
    elif counting:
        design = one_output_design(file.name, {key: column for column, key in key_of.items()}, counting)
    else:
        design = Design()  # no answers to tell the questions by

    design = with_primary(design, primary, guessed=design.outputs == 1 and not statement)
    ratings = [(pair_from if design.outputs == 2 else single_from)(row, design) for row in counting]
    systems = sorted({system for rating in ratings for system in (rating.system_a, rating.system_b)})
    check_spelling(systems, file.name)
    if len(systems) > MOST_SYSTEMS:
        raise InputError(f"{file.name} names more than {MOST_SYSTEMS} systems.")
    design = with_status(design, rows, file.name)
    return ratings, replace(design, file_notes=(*design.file_notes, *sheet.left_out))


def check_columns(sheet: Sheet, wanted: tuple[str, ...]) -> None:
    keys = set(map(folded, sheet.columns))
    if missing := [name for name in wanted if name not in keys]:
        either = not keys & {"system", "system_a", "system_b"}
        raise InputError(
            f"{sheet.name} has no column {listed(missing)}. Its columns are {listed(sheet.columns, 12)}."
            + (" Ratings of one output need dialogue, rater and system." if either else "")
        )


def answer_columns(design: Design) -> list[str]:
    sides = ("_a", "_b") if design.outputs == 2 else ("",)
    own = [measure for measure in design.preferences if stated_design.has_own_column(measure, design)]
    return [m.key for m in own + design.asked_once] + [m.key + side for m in design.about_each for side in sides]


def with_status(design: Design, rows: list[Row], name: str) -> Design:
    if not rows:
        return design
    statuses = {row.name("study_status") or COMPLETE for row in rows}
    if len(statuses) > 1 or not statuses <= set(STATUSES):
        raise InputError(f"{name}: `study_status` must be one of {', '.join(STATUSES)}, the same in every row.")
    excluded = rows[0].number("excluded_after_end")
    return replace(
        design,
        status=statuses.pop(),
        stop_when_decided=rows[0].flag("stop_when_decided"),
        excluded_after_end=0 if math.isnan(excluded) else int(excluded),
    )


def with_primary(design: Design, wanted: str, *, guessed: bool) -> Design:
    possible = [*design.preferences, *design.about_each]
    if not wanted.strip():
        note = f"The primary question is taken to be {design.primary.name}; --primary, or the form, sets another."
        return replace(design, file_notes=(*design.file_notes, note)) if guessed and possible[1:] else design
    chosen = next((m for m in possible if folded(wanted) in (m.key, folded(m.name))), None)
    if chosen is None:
        keys = listed([measure.key for measure in possible], 20)
        raise InputError(f"{wanted!r} cannot be the primary question. It can be: {keys}.")
    note = f"The primary question is {chosen.name}, as asked for this analysis."
    return replace(design, file_notes=(*design.file_notes, note), primary_key=chosen.key)


def single_from(row: Row, design: Design) -> Rating:
    dialogue, rater, system = (row.name(column, required=True) for column in REQUIRED[1])
    scores = [score for measure in design.about_each for score in row.scores(measure.key, measure)]
    return Rating(dialogue, rater, system, system, scores=scores, item=row.name("item"))


def pair_from(row: Row, design: Design) -> Rating:
    dialogue, rater, a, b = (row.name(column, required=True) for column in REQUIRED[2][:4])
    if a == b:
        raise InputError(f"{row.where}: `system_a` and `system_b` are both {a!r}.")
    votes = [
        row.margin(measure) if stated_design.has_own_column(measure, design) else (winner_of(row, a, b), False)
        for measure in design.preferences
    ]
    left = row.side("left_system", a, b)
    if left is None and row.name("left_system"):
        raise InputError(f"{row.where}: `left_system` is {row.name('left_system')!r}; it must be {a!r} or {b!r}.")
    text_a, text_b = row.text("response_a"), row.text("response_b")
    planned, scores = row.number("planned"), list[float]()
    for measure in design.about_each:
        for both in zip(row.scores(f"{measure.key}_a", measure), row.scores(f"{measure.key}_b", measure), strict=True):
            scores += both
    return Rating(
        dialogue,
        rater,
        a,
        b,
        votes[0][0] if votes else EQUAL,
        scores,
        item=row.name("item"),
        left=left or 0,
        identical=row.flag("identical") if "identical" in row.cells else bool(text_a.strip()) and text_a == text_b,
        # A study measures the texts that its raters saw, which may lack a reply's reasoning.
        longer=(row.side("longer_system", a, b) or 0) if "longer_system" in row.cells else longer_of(text_a, text_b),
        planned=1 if math.isnan(planned) else int(planned),
        further=tuple(margin for margin, _ in votes[1:]),
        both_bad=tuple(bad for _, bad in votes) if design.offers_both_bad else (),
        shared=tuple(score for measure in design.asked_once for score in row.scores(measure.key, measure)),
    )


def winner_of(row: Row, a: str, b: str) -> int:
    winner, side = row.name("winner", required=True), row.side("winner", a, b)
    if side is None and winner.casefold() not in TIES:
        raise InputError(f"{row.where}: `winner` is {winner!r}; it must be {a!r}, {b!r} or 'equal'.")
    return side or EQUAL
