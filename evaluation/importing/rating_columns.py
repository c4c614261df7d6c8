"""The questions in a ratings file that does not state them, judged by its columns."""

import math
import re
from collections.abc import Mapping

from evaluation.importing.rating_cells import NO_SCORE, NUMBER, Row, ticks_in
from evaluation.importing.stated_design import COLUMN, MOST_OPTIONS, MOST_POINTS, MOST_QUESTIONS, label_for
from evaluation.stats.design import PLAIN_PREFERENCE, Design, Measure
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import counted, listed

NOT_SCALES = ("system", "response")
UNDERSTOOD = {
    *("dialogue", "item", "rater", "system", "context", "response", "comment", "seconds", "rated_at", "excluded"),
    *("excluded_reason", "late", "order", "planned", "study_status", "stop_when_decided", "excluded_after_end"),
    *("rubric_version", COLUMN, "export"),
}
# Common beside ratings, and seldom the name of a question.
NOT_QUESTIONS = {
    *("", "index", "idx", "unnamed:_0", "split", "category", "source", "turn", "age", "gender"),
    *("notes", "note", "comments", "remarks", "prompt", "reference", "conversation", "reply", "output"),
}
NOT_LAST_WORDS = {"id", "date", "time", "timestamp", "duration", "seconds", "ms"}  # as in worker_id or HITId
# Where these alone tell two rows apart, the rows are no repeats of one rating.
PARTS = ("question", "criterion", "metric", "dimension", "aspect", "turn")
LONGEST_OPTION = 60


def side_by_side_design(name: str, columns: list[str], rows: list[Row]) -> Design:
    sides = {side: [c[:-2] for c in columns if c.endswith(side) and c[:-2] not in NOT_SCALES] for side in ("_a", "_b")}
    if lone := set(sides["_a"]) ^ set(sides["_b"]):
        raise InputError(f"{name} needs both {min(lone)}_a and {min(lone)}_b.")
    if "preference" in sides["_a"] or len(sides["_a"]) > MOST_QUESTIONS:
        raise InputError(f"{name} may have up to {MOST_QUESTIONS} scales, and none named `preference`.")
    scales = [numeric(key, label_for(key), [f"{key}_a", f"{key}_b"], rows) for key in sides["_a"]]
    return Design((PLAIN_PREFERENCE, *scales))


def numeric(key: str, label: str, columns: list[str], rows: list[Row]) -> Measure:
    # Each spelling is parsed once, in the first row that has it.
    spellings = {str(row.cells.get(column)): (row, column) for row in reversed(rows) for column in columns}
    values = {value for row, column in spellings.values() if not math.isnan(value := row.number(column))}
    lowest, highest = min(values, default=0), max(values, default=0)
    side_by_side = len(columns) == 2
    stated = rows[0].number(f"{key}_range") if rows and (side_by_side or states_a_range(key, rows)) else math.nan
    span = highest - lowest if math.isnan(stated) else max(stated, highest - lowest)
    # An export with an empty `study_design` has scales from 0. Any other file shows the start only by using both ends.
    from_zero = bool(rows) and COLUMN in rows[0].cells and lowest >= 0 and highest <= stated
    first = 0 if from_zero else lowest if highest - lowest == stated else None
    slider = len(values) > MOST_POINTS or (span >= MOST_POINTS and not side_by_side)
    return Measure(key, label, "slider" if slider else "scale", span, first)


def states_a_range(key: str, rows: list[Row]) -> bool:
    """Whether KEY_range is a fact about KEY, and not a question of its own, such as "Emotional range"."""
    return len({str(row.cells.get(f"{key}_range")) for row in rows}) == 1


def check_one_row_each(name: str, headings: Mapping[str, str], rows: list[Row]) -> None:
    def distinct(*further: str) -> int:
        columns = ("dialogue", "item", "rater", "system", *further)
        return len({tuple(str(row.cells.get(column)) for column in columns) for row in rows})

    for key in PARTS:
        if key in headings and distinct(key) > distinct():
            raise InputError(
                f"{name} has rows that only `{headings[key]}` tells apart. If it names what was rated, rename it "
                "`item`. If it names what was asked, give each question a column of its own."
            )


def one_output_design(name: str, headings: Mapping[str, str], rows: list[Row]) -> Design:
    """`headings` are the columns as the file spells them, by their folded names."""
    check_one_row_each(name, headings, rows)
    ranges = {f"{key}_range" for key in headings if f"{key}_range" in headings and states_a_range(key, rows)}
    understood = UNDERSTOOD | ranges
    found = {key: guess(key, heading, rows) for key, heading in headings.items() if key not in understood}
    measures = [measure for measure in found.values() if measure]
    if not measures:
        raise InputError(
            f"{name} has no column of answers: numbers, or a few options that recur. "
            f"Its columns are {listed(list(headings.values()), 12)}."
        )
    if len(measures) > MOST_QUESTIONS:
        raise InputError(f"{name} may have up to {MOST_QUESTIONS} questions.")
    ways: dict[str, list[str]] = {}
    for key, measure in found.items():
        ways.setdefault(way_of(measure), []).append(headings[key])
    notes = tuple(f"{way}: {', '.join(names)}." for way, names in ways.items())
    primary = min(measures, key=lambda measure: ("overall" not in measure.key.split("_"), bool(measure.options)))
    return Design(tuple(measures), primary.key, outputs=1, noun="output", file_notes=notes)


def guess(key: str, heading: str, rows: list[Row]) -> Measure | None:
    last_word = folded(re.sub(r"(?<=[a-z])(?=[A-Z])|(?=Id$)", " ", heading)).rpartition("_")[2]
    if key in NOT_QUESTIONS or last_word in NOT_LAST_WORDS:
        return None
    if any(isinstance(row.cells.get(key), list | dict) for row in rows):
        return None
    label = label_for(key) if heading.islower() else heading
    answers = [text for row in rows if not NO_SCORE.fullmatch(text := row.text(key).strip())]
    if not answers:
        return None
    # Words among numbers are a slip, which reading them as numbers then reports.
    if sum(bool(NUMBER.fullmatch(answer)) for answer in answers) > len(answers) / 2:
        return numeric(key, label, [key], rows)
    ticks = any("|" in answer for answer in answers)
    spellings = sorted({option for answer in answers for option in (ticks_in(answer) if ticks else [answer])})
    options = tuple({option.casefold(): option for option in spellings}.values())
    if not 1 < len(options) <= min(MOST_OPTIONS, len(answers) / 2) or max(map(len, options)) > LONGEST_OPTION:
        return None
    return Measure(key, label, "ticks" if ticks else "choice", options=options)


def way_of(measure: Measure | None) -> str:
    if measure is None:
        return "Not read as questions"
    if measure.options:
        kind = "tick boxes" if measure.type == "ticks" else "one choice"
        return f"Read as {kind} with {counted(len(measure.options), 'option')}"
    return "Read as sliders" if measure.type == "slider" else "Read as scales"
