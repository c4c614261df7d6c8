"""A row that holds two or more replies, with their systems' names in its own cells."""

from evaluation.importing.outputs.roles import NAMES, OUTPUTS, REPLY
from evaluation.importing.profiles import TEXTS, Kind, are_names, two_names
from evaluation.importing.reading import Reading
from evaluation.importing.words import (
    REPLY_WORDS,
    SWAP_WORDS,
    by_sides,
    has_word,
    is_about,
    is_like_a_system,
    with_further_sides,
)

SIDE_WORDS = {*REPLY_WORDS, "conversation", "messages", "text"}
OF_THE_FIRST = ("a", "left", "first")
Both = tuple[str, str]


def name_pair(reading: Reading) -> bool:
    """Whether the rows hold pairs, or may do."""
    if reading.having(*OUTPUTS):
        return False
    sides = by_sides(reading.free())
    labels = {stem: both for stem, both in sides.items() if all(are_labels(reading, column) for column in both)}
    systems = [
        both for stem, both in labels.items() if has_word(stem, ("model", "models", "system", "generator", "模型"))
    ]
    replies = reply_columns(reading, {stem: both for stem, both in sides.items() if both not in systems})
    if not replies:
        return False
    offers = [by_side(reading, both, "response") for both in replies]
    # The chosen reply is not always system A's.
    systems = [both for both in systems if has_word(both[0], ("chosen",)) == has_word(replies[0][0], ("chosen",))]
    if systems:
        reading.roles |= by_side(reading, systems[0], "system") | offers[0]
        if len(offers) > 1:
            answers = {f"they are {' and '.join(roles)}": roles for roles in offers}
            reading.ask("Which columns are the replies?", [first for first, _ in replies], answers)
        return True

    if has_word(replies[0][0], ("chosen",)):
        return False
    possible = [both for stem, both in labels.items() if both not in replies and may_be_systems(reading, stem, both)]
    names = [by_side(reading, both, "system") for both in possible]
    sided = {column for both in sides.values() for column in both}
    single = [column for column in reading.free() if column not in sided]
    for column in single:
        if names_two_systems(reading, column):
            names.append({column: "systems"})
        elif has_word(column, OF_THE_FIRST) and are_labels(reading, column) and has_two_values(reading, column):
            names.append({column: "system_a"})
    swaps = [column for column in single if has_word(column, SWAP_WORDS) and has_two_values(reading, column)]
    if not names and not swaps:
        return False
    answers = {f"the names are in {' and '.join(roles)}": roles | offers[0] for roles in names}
    answers["each column is one system throughout"] = dict.fromkeys(offers[0], REPLY)
    reading.roles |= next(iter(answers.values()))
    question = f"Which systems wrote {' and '.join(offers[0])}?"
    question += "" if names else " If their sides were shuffled, add a column with the first one's name."
    reading.ask(question, [column for roles in names for column in roles] or swaps, answers)
    return True


def may_be_systems(reading: Reading, stem: str, both: Both) -> bool:
    cells = [str(cell) for column in both for cell in reading.sheet.filled(column)]
    return not is_about(stem) or name_models(cells)


def by_side(reading: Reading, both: Both, role: str) -> dict[str, str]:
    """A third side has the second's role, and is matched by its order."""
    first, *rest = with_further_sides(both, reading.sheet.columns)
    return {first: f"{role}_a"} | dict.fromkeys(rest, f"{role}_b")


def reply_columns(reading: Reading, sides: dict[str, Both]) -> list[Both]:
    possible = {stem: both for stem, both in sides.items() if not is_about(stem)}
    named = [both for stem, both in possible.items() if has_word(stem, SIDE_WORDS)]
    return named or [both for both in possible.values() if reading.kind(both[0]) in TEXTS]


def has_two_values(reading: Reading, column: str) -> bool:
    return reading.sheet.distinct_filled(column) == 2


def are_labels(reading: Reading, column: str) -> bool:
    cells, kind = reading.sheet.filled(column), reading.kind(column)
    if not are_names(cells):
        return False
    return (
        has_word(column, (*NAMES["system"], "models"))
        or kind == Kind.LABELS
        or (kind != Kind.NUMBERS and name_models(cells))
    )


def names_two_systems(reading: Reading, column: str) -> bool:
    cells = reading.sheet.filled(column)
    if reading.kind(column) == Kind.NUMBERS or not are_names(cells):
        return False
    found = [two_names(cell) for cell in cells]
    return all(both and name_models(list(both)) for both in found)


def name_models(names: list[str]) -> bool:
    distinct = set(names)
    are_short = all(len(name.split()) < 4 for name in distinct)
    return are_short and 2 * sum(map(is_like_a_system, distinct)) >= len(distinct)
