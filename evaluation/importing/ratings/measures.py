"""The design of a ratings file that does not state it: each question's type and range."""

import math

from evaluation.importing.profiles import Kind, mostly
from evaluation.importing.ratings.cells import NUMBER, Row
from evaluation.importing.ratings.questions import answers_in, headings_of, options_in, question_keys, raters_columns
from evaluation.importing.ratings.roles import SCORE
from evaluation.importing.ratings.stated_design import COLUMN, MOST_OPTIONS, MOST_POINTS, MOST_QUESTIONS, label_for
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.words import by_sides
from evaluation.stats.design import PLAIN_PREFERENCE, Design, Measure
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import counted, listed

# Where these alone tell two rows apart, the rows are no repeats of one rating.
PARTS = ("question", "criterion", "metric", "dimension", "aspect")


def side_by_side_design(reading: Reading, rows: list[Row]) -> Design:
    check_one_row_each(reading, rows)
    name, keys = reading.sheet.name, question_keys(reading).values()
    sides = {side: [key[:-2] for key in keys if key.endswith(side)] for side in ("_a", "_b")}
    if lone := set(sides["_a"]) ^ set(sides["_b"]):
        raise InputError(f"{name} needs both {min(lone)}_a and {min(lone)}_b.")
    if "preference" in sides["_a"] or len(sides["_a"]) > MOST_QUESTIONS:
        raise InputError(f"{name} may have up to {MOST_QUESTIONS} scales, and none named `preference`.")
    scales = [numeric(key, label_for(key), [f"{key}_a", f"{key}_b"], rows) for key in sides["_a"]]
    untested = [column for both in by_sides(reading.having(TAG)).values() for column in both]
    untested = [column for column in dict.fromkeys(untested) if reading.kind(column) == Kind.NUMBERS]
    says = untested and not any(folded(column) == COLUMN for column in reading.sheet.paths)
    return Design(
        (PLAIN_PREFERENCE, *scales), file_notes=(f"Not read as scales: {listed(untested, 12)}.",) if says else ()
    )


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


def check_one_row_each(reading: Reading, rows: list[Row]) -> None:
    def distinct(*further: str) -> int:
        columns = ("dialogue", "item", "rater", "system", "system_a", "system_b", *further)
        return len({tuple(str(row.cells.get(column)) for column in columns) for row in rows})

    for column in reading.having(SCORE, TAG):
        if folded(column) in PARTS and column not in reading.chosen and distinct(folded(column)) > distinct():
            raise InputError(
                f"{reading.sheet.name} has rows that only `{column}` tells apart. If it names what was rated, give it "
                "the role `item`. If it names what was asked, give each question a column or a file of its own."
            )


def one_output_design(reading: Reading, rows: list[Row]) -> Design:
    check_one_row_each(reading, rows)
    name, keys = reading.sheet.name, question_keys(reading)
    headings = headings_of(reading, reading.having(SCORE))
    headings = dict.fromkeys(headings, SCORE) if raters_columns(reading) else headings
    found = {heading: measure_of(keys[column], heading, rows) for column, heading in headings.items()}
    measures = list(found.values())
    if not measures:
        raise InputError(
            f"{name} has no column of answers: numbers, or a few options that recur. Its columns are "
            f"{listed(reading.sheet.columns, 12)}. In the preview or with --column, give one the role score; or if "
            "these are pairs, the roles system_a, system_b and winner."
        )
    if len(measures) > MOST_QUESTIONS:
        raise InputError(f"{name} may have up to {MOST_QUESTIONS} questions.")
    ways: dict[str, list[str]] = {}
    for heading, measure in found.items():
        ways.setdefault(way_of(measure), []).append(heading)
    notes = [f"{way}: {', '.join(names)}." for way, names in ways.items()]
    if others := [column for column in reading.having(TAG, IGNORE) if not reading.sheet.is_nested(column)]:
        notes.append(f"Not read as questions: {listed(others, 20)}.")
    primary = min(measures, key=lambda measure: ("overall" not in measure.key.split("_"), bool(measure.options)))
    return Design(tuple(measures), primary.key, outputs=1, noun="output", file_notes=tuple(notes))


def measure_of(key: str, heading: str, rows: list[Row]) -> Measure:
    label = label_for(key) if heading.islower() else heading
    answers = answers_in([row.text(key) for row in rows])
    # Words among numbers are a slip, which reading them as numbers then reports.
    if not answers or mostly([bool(NUMBER.fullmatch(answer)) for answer in answers]):
        return numeric(key, label, [key], rows)
    if len(options := options_in(answers)) > MOST_OPTIONS:
        raise InputError(f"`{heading}` has {len(options):,} different answers; a question may have {MOST_OPTIONS}.")
    return Measure(key, label, "ticks" if any("|" in answer for answer in answers) else "choice", options=options)


def way_of(measure: Measure) -> str:
    if measure.options:
        kind = "tick boxes" if measure.type == "ticks" else "one choice"
        return f"Read as {kind} with {counted(len(measure.options), 'option')}"
    return "Read as sliders" if measure.type == "slider" else "Read as scales"
