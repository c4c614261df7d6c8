"""Which columns of a ratings file are questions, and what they are called."""

import re
from collections.abc import Sequence
from typing import Any

from evaluation.importing.profiles import Kind, mostly, saved_lists
from evaluation.importing.ratings.cells import NO_SCORE, NUMBER, ticks_in
from evaluation.importing.ratings.roles import NAMES, OWN, ROLES, SCORE
from evaluation.importing.ratings.stated_design import MOST_OPTIONS
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import alone
from evaluation.importing.tables.sheet import is_index
from evaluation.importing.words import MEASURE_WORDS, by_sides, last_name, words_of
from evaluation.stats.design import BETWEEN_TICKS
from groundhog_common.errors import InputError
from groundhog_common.files import folded

# Common beside ratings, and seldom the name of a question.
NOT_QUESTIONS = {
    *("index", "idx", "unnamed:_0", "split", "category", "source", "turn", "age", "gender", "dataset", "language"),
    *("notes", "note", "comments", "remarks", "prompt", "reference", "conversation", "reply", "output"),
    *("sample", "run", "trial", "batch", "round", "group", "condition", "from_name", "to_name", "type", "origin"),
    *("judgment", "user_prompt", "explanation"),
}
# On a small scale, these are questions.
ALSO_RATED = {"length", "size", "cost", "words", "word_order", "of_time", "of_order"}
LONGEST_OPTION = 60
HIGHEST_SCORE = 100


def answers_in(cells: Sequence[Any]) -> list[str]:
    texts = (BETWEEN_TICKS.join(map(str, cell)) if isinstance(cell, list) else str(cell).strip() for cell in cells)
    return [text for text in texts if not NO_SCORE.fullmatch(text)]


def sizes_in(answers: Sequence[str]) -> list[float]:
    return [abs(float(answer.replace(",", "."))) for answer in answers if NUMBER.fullmatch(answer)]


def is_measured(name: str, answers: Sequence[str]) -> bool:
    """Like a length, an id or BLEU, which no rater gave."""
    words = [word for word in words_of(name) if not word.isdecimal() and len(word) > 1]
    if not words or (words[-1] not in MEASURE_WORDS and words[0] not in ("num", "n", "bleu", "rouge")):
        return False
    is_also_rated = words[-1] in ALSO_RATED or "_".join(words[-2:]) in ALSO_RATED
    return not is_also_rated or max(sizes_in(answers), default=0) > 10


def answer_columns(reading: Reading) -> list[str]:
    """The free ones that raters may have filled in. Of a list or a cell of JSON, only its fields."""
    sheet, free = reading.sheet, reading.free()
    start = folded(reading.layout.answers_under) if reading.layout else ""
    start = start if any(folded(column).startswith(start) for column in sheet.columns) else ""
    named = [one for one in sheet.paths if sheet.is_nested(one) and not is_index(sheet.paths[one][-1])]
    return [c for c in free if folded(c).startswith(start) and not any(sheet.is_inside(one, c) for one in named)]


def find_scales(reading: Reading) -> None:
    """Of a pair: NAME_a and NAME_b."""
    sides = [column for column in answer_columns(reading) if folded(column).endswith(("_a", "_b"))]
    for stem in dict.fromkeys(folded(column)[:-2] for column in sides):
        columns = [column for column in sides if folded(column)[:-2] == stem]
        answers = answers_in([cell for column in columns for cell in reading.sheet.filled(column)])
        sizes = sizes_in(answers)
        # A word among numbers is a slip, which reading them as numbers then reports.
        if is_measured(last_name(stem), answers) or 2 * len(sizes) < len(answers):
            continue
        scores = {column: f"score{folded(column)[-2:]}" for column in columns}
        reading.roles |= scores
        if max(sizes, default=0) > HIGHEST_SCORE and not reading.named((f"{stem}_range",)):
            offered = {"raters gave them": scores, "they were measured": dict.fromkeys(columns, TAG)}
            reading.ask(f"Are {' and '.join(columns)} scores that are to be tested?", columns, offered)
    stems = {folded(column)[:-2] for column in reading.having("score_a")}
    reading.roles |= dict.fromkeys(reading.named([f"{stem}_range" for stem in stems]), OWN)


def find_questions(reading: Reading) -> None:
    """Of one output: every column of numbers, or of a few options."""
    sheet, keys = reading.sheet, set(map(folded, reading.sheet.columns))
    for column in reading.free():
        key = folded(column)
        if key.endswith("_range") and key.removesuffix("_range") in keys and sheet.distinct(column) == 1:
            reading.roles[column] = OWN
    by_layout = bool(reading.layout and reading.layout.answers_under)
    reading.roles |= {column: SCORE for column in answer_columns(reading) if is_a_question(reading, column, by_layout)}


def raters_columns(reading: Reading) -> list[str]:
    """Where the scores are rater1, rater2 and so on, they answer one question."""
    columns = reading.having(SCORE)
    are_raters = all(
        words_of(last_name(column))[0] in (*NAMES["rater"], "r") for column in columns if words_of(last_name(column))
    )
    return columns if len(columns) > 1 and are_raters and not reading.having("rater") else []


def is_a_question(reading: Reading, column: str, by_layout: bool) -> bool:
    sheet, name = reading.sheet, last_name(column)
    if folded(name) in NOT_QUESTIONS or (sheet.is_nested(column) and is_index(sheet.paths[column][-1])):
        return False
    if score_lists(reading, column):
        return not reading.having("rater") and any(word.startswith(("score", "rating")) for word in words_of(name))
    if reading.kind(column) in (Kind.NESTED, Kind.TALK) and not by_layout:
        return False
    answers = answers_in([cell for cell in sheet.values(column) if cell is not None])
    if not answers or is_measured(name, answers):
        return False
    if mostly([bool(NUMBER.fullmatch(answer)) for answer in answers]):
        return True
    options = options_in(answers)
    is_plain = by_layout or not sheet.is_nested(column)
    return (
        is_plain
        and 1 < len(options) <= min(MOST_OPTIONS, len(answers) / 2)
        and max(map(len, options)) <= LONGEST_OPTION
    )


def score_lists(reading: Reading, column: str) -> list[list[Any]]:
    """Each row's, if its cells are lists of several raters' numbers."""
    cells = reading.sheet.filled(column)
    lists = cells if all(isinstance(cell, list) for cell in cells) else saved_lists(cells)
    scores = [str(score) for one in lists for score in one]
    if len(scores) <= len(lists) or not mostly([bool(NUMBER.fullmatch(score)) for score in scores]):
        return []
    found = (structure_in(cell) if isinstance(cell, str) else cell for cell in reading.sheet.values(column))
    return [one if isinstance(one, list) else [alone(one)] for one in found]


def options_in(answers: Sequence[str]) -> tuple[str, ...]:
    ticks = any("|" in answer for answer in answers)
    spellings = sorted({option for answer in answers for option in (ticks_in(answer) if ticks else [answer])})
    return tuple({option.casefold(): option for option in spellings}.values())


def answer_name(column: str) -> str:
    """`fluency`, of `result.fluency.value.rating`, and of `fluency.0.rating`."""
    return last_name(re.sub(r"(?:\.value)?\.(?:rating|choices|number|selected)$", "", column))


def headings_of(reading: Reading, columns: list[str]) -> dict[str, str]:
    """A path goes by its last name, where that tells the questions apart."""
    short = [answer_name(c) if reading.sheet.is_nested(c) or reading.layout else c for c in columns]
    return dict(zip(columns, short if len(set(map(folded, short))) == len(short) else columns, strict=True))


def question_keys(reading: Reading) -> dict[str, str]:
    """By column: the name that GroundHog's export would give it."""
    keys = {column: folded(heading) for column, heading in headings_of(reading, reading.having(SCORE)).items()}
    if raters_columns(reading):
        return dict.fromkeys(keys, SCORE)
    keys = {column: f"{key}_" if key in ROLES and key != SCORE else key for column, key in keys.items()}
    scores = headings_of(reading, reading.having("score_a", "score_b"))
    stems = {column: stem or SCORE for stem, both in by_sides(scores).items() for column in both}
    for column, heading in scores.items():
        stem = folded(heading)[:-2] if folded(heading).endswith(("_a", "_b")) else stems.get(column, SCORE)
        keys[column] = stem + reading.roles[column][-2:]
    # A role such as fluency_a names its scale itself.
    keys |= {column: folded(role) for column, role in reading.roles.items() if role not in ROLES}
    if len(set(keys.values())) < len(keys):
        raise InputError(f"{reading.sheet.name}: two columns give one scale. Give them roles such as fluency_a.")
    return keys
