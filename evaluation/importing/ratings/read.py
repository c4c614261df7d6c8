"""A ratings file as ratings, and the method that they call for."""

import math
from collections.abc import Sequence
from dataclasses import replace

from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices, Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.items import MOST_SYSTEMS, check_spelling
from evaluation.importing.ratings import details, stated_design
from evaluation.importing.ratings.cells import Row
from evaluation.importing.ratings.measures import one_output_design, side_by_side_design
from evaluation.importing.ratings.roles import NAMES, OF_PAIRS, SCORE, VERDICTS
from evaluation.importing.ratings.rows import rows_of
from evaluation.importing.ratings.shuffling import ask_about_shuffling
from evaluation.importing.ratings.understand import one_file, understand_ratings
from evaluation.importing.ratings.winners import Winners
from evaluation.importing.reading import TAG, Reading, merged_doubts, unread_entries
from evaluation.importing.words import last_name
from evaluation.stats.bias import longer_of
from evaluation.stats.design import COMPLETE, STATUSES, Design
from evaluation.stats.records import EQUAL, Rating
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import counted, listed

NO_CHOICES = Choices()
MAYBE_RATERS = (*NAMES["rater"], "user", "user_id", "username")


def read_ratings(file: File, primary: str = "", choices: Choices = NO_CHOICES) -> tuple[list[Rating], Design]:
    """The ratings that count. `primary` is a question's key or name."""
    return ratings_from(understand_ratings(one_file(Batch.of([file])), choices), primary, choices)


def ratings_from(
    reading: Reading, primary: str, choices: Choices, by: Sequence[str] | None = None
) -> tuple[list[Rating], Design]:
    """With `by`, even if it is empty, each rating has its lengths and those tags."""
    if reading.doubts:
        raise Unsure(merged_doubts([reading]))
    name, rows = reading.sheet.name, rows_of(reading, choices, {} if by is None else details.cells_for(reading, by))
    counting = [row for row in rows if not row.flag("excluded")]
    design = design_of(reading, rows, counting, primary)
    notes = [*design.file_notes, *reading.sheet.notes, *unread_entries(reading, (*VERDICTS, SCORE))]
    if len(counting) < len(rows) and stated_design.COLUMN not in rows[0].cells:
        notes.append(f"{name}: left out {counted(len(rows) - len(counting), 'row')} marked as excluded.")
    if design.outputs == 2:
        counting = settled_pairs(reading, counting, design, choices, notes)
    ratings = [(pair_from if design.outputs == 2 else single_from)(row, design) for row in counting]
    if by is not None:
        ratings = details.with_details(ratings, counting, reading, by)
    if design.rounds:
        ratings = [rating._replace(round=round_of(row, design)) for rating, row in zip(ratings, counting, strict=True)]
    ratings = with_one_spelling(
        name, without_false_identity(ratings, counting, notes), choices.value("rater-case", name)
    )
    systems = sorted({system for rating in ratings for system in (rating.system_a, rating.system_b)})
    check_spelling(systems, name)
    if design.contenders and not set(systems) <= set(design.contenders):
        raise InputError(f"{name} has systems that its `{stated_design.COLUMN}` lacks. Export the ratings again.")
    if len(systems) > MOST_SYSTEMS:
        raise InputError(f"{name} names more than {MOST_SYSTEMS} systems.")
    raters_known = not rows or "rater" in rows[0].cells
    if not raters_known and (unused := [c for c in reading.having(TAG) if folded(c) in MAYBE_RATERS]):
        notes.append(f"If `{unused[0]}` names them, give it the role rater, in the preview or with --column.")
    return ratings, replace(with_status(design, rows, name), file_notes=tuple(notes), raters_known=raters_known)


def round_of(row: Row, design: Design) -> int:
    number = row.number(stated_design.ROUND)
    if number not in [plan.number for plan in design.rounds]:
        raise InputError(f"{row.where}: `{stated_design.ROUND}` is not one of the study's rounds.")
    return int(number)


def design_of(reading: Reading, rows: list[Row], counting: list[Row], primary: str) -> Design:
    name = reading.sheet.name
    statements = {row.text(stated_design.COLUMN) for row in rows}
    if len(statements) > 1:
        raise InputError(f"{name}: `{stated_design.COLUMN}` must be the same in every row.")
    if statement := "".join(statements):
        design = stated_design.read_stated(statement, name)
        if missing := [column for column in stated_design.answer_columns(design) if column not in rows[0].cells]:
            raise InputError(
                f"{name} has no column {listed(missing)}. Its columns are {listed(reading.sheet.columns, 12)}."
            )
    elif reading.having(*OF_PAIRS) or not reading.having("system"):
        design = side_by_side_design(reading, counting or rows)
    elif counting:
        design = one_output_design(reading, counting)
    else:
        design = Design()  # no answers to tell the questions by
    return with_primary(design, primary, guessed=design.outputs == 1 and not statement)


def settled_pairs(reading: Reading, rows: list[Row], design: Design, choices: Choices, notes: list[str]) -> list[Row]:
    name = reading.sheet.name
    pairs = [(row, row.name("system_a", required=True), row.name("system_b", required=True)) for row in rows]
    if same := [(row, a) for row, a, b in pairs if a == b]:
        if not reading.layout or len(same) == len(rows):  # an arena does draw one system twice
            raise InputError(f"{same[0][0].where}: `system_a` and `system_b` are both {same[0][1]!r}.")
        notes.append(f"{name}: left out {counted(len(same), 'row')} with one system on both sides.")
        rows = [row for row, a, b in pairs if a != b]
    if not all(stated_design.has_own_column(measure, design) for measure in design.preferences):
        columns = reading.having("system_a", "system_b", "response_a", "response_b")
        sides = {last_name(column): reading.roles[column][-1] for column in columns}
        winners = Winners(name, rows, choices.by_name("winner", name), sides)
        if winners.sides.keys() - winners.columns.keys():
            ask_about_shuffling(reading)
        rows, said = winners.settle()
        notes += said
    return rows


def without_false_identity(ratings: list[Rating], rows: list[Row], notes: list[str]) -> list[Rating]:
    """Texts that are the same although one of them won are placeholders, or cut short."""
    stated = sum(rating.identical and rating.preference != EQUAL for rating in ratings)
    if not stated or "identical" in rows[0].cells:
        return ratings
    notes.append(f"The two replies have the same text in {counted(stated, 'rating')} with a winner. The winners count.")
    return [rating._replace(identical=False) for rating in ratings]


def with_one_spelling(name: str, ratings: list[Rating], case: str) -> list[Rating]:
    """`case` says what to do with raters such as Kim and kim."""
    if case not in ("", "ignore", "keep"):
        raise InputError(f"--rater-case takes ignore or keep, not {case!r}.")
    first: dict[str, str] = {}
    raters = dict.fromkeys(rating.rater for rating in ratings)
    twins = {rater: other for rater in raters if (other := first.setdefault(rater.casefold(), rater)) != rater}
    if twins and not case:
        answers = [
            Answer("they are one rater", (Setting("rater-case", "ignore"),)),
            Answer("they are two", (Setting("rater-case", "keep"),)),
        ]
        pairs = listed([f"{other} and {rater}" for rater, other in twins.items()], 3)
        raise Unsure([Doubt(name, f"Raters' names differ only in case: {pairs}. Are they one rater?", answers)])
    return [r._replace(rater=twins.get(r.rater, r.rater)) for r in ratings] if twins and case == "ignore" else ratings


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
    dialogue, system = row.name("dialogue", required=True), row.name("system", required=True)
    rater = row.name("rater", required="rater" in row.cells)
    scores = [score for measure in design.about_each for score in row.scores(measure.key, measure)]
    return Rating(dialogue, rater, system, system, scores=scores, item=row.name("item"))


def pair_from(row: Row, design: Design) -> Rating:
    dialogue, a, b = (row.name(column, required=True) for column in ("dialogue", "system_a", "system_b"))
    rater = row.name("rater", required="rater" in row.cells)
    votes = [
        row.margin(measure) if stated_design.has_own_column(measure, design) else (row.outcome, False)
        for measure in design.preferences
    ]
    left = row.stated_side("left_system", a, b) if row.name("left_system") else 0
    text_a, text_b = row.reply("response_a"), row.reply("response_b")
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
        left=left,
        identical=row.flag("identical") if "identical" in row.cells else bool(text_a.strip()) and text_a == text_b,
        # A study measures the texts that its raters saw, which may lack a reply's reasoning.
        longer=(row.side("longer_system", a, b) or 0) if "longer_system" in row.cells else longer_of(text_a, text_b),
        planned=1 if math.isnan(planned) else int(planned),
        further=tuple(margin for margin, _ in votes[1:]),
        both_bad=tuple(bad for _, bad in votes) if design.offers_both_bad else (),
        shared=tuple(score for measure in design.asked_once for score in row.scores(measure.key, measure)),
    )
