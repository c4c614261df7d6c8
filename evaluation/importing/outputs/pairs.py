"""A row that holds two replies, with their systems' names in its own cells."""

from evaluation.importing.outputs.roles import NAMES, OUTPUTS, REPLY
from evaluation.importing.profiles import TEXTS, Kind, are_names, two_names
from evaluation.importing.reading import Reading
from evaluation.importing.words import REPLY_WORDS, by_sides, has_word, is_about, is_like_a_system

SIDE_WORDS = {*REPLY_WORDS, "conversation", "messages", "text"}
Both = tuple[str, str]


def name_pair(reading: Reading) -> bool:
    """Whether the rows hold pairs, or may do."""
    if reading.having(*OUTPUTS):
        return False
    sides = by_sides(reading.free())
    labels = {stem: both for stem, both in sides.items() if all(are_labels(reading, column) for column in both)}
    systems = [both for stem, both in labels.items() if stem.removesuffix("s") in NAMES["system"]]
    replies = reply_columns(reading, {stem: both for stem, both in sides.items() if both not in systems})
    if not replies:
        return False
    offers = [{a: "response_a", b: "response_b"} for a, b in replies]
    if systems:
        reading.roles |= dict(zip(systems[0], ("system_a", "system_b"), strict=True)) | offers[0]
        if len(offers) > 1:
            answers = {f"they are {' and '.join(roles)}": roles for roles in offers}
            reading.ask("Which columns are the replies?", [first for first, _ in replies], answers)
        return True

    names = [{a: "system_a", b: "system_b"} for a, b in labels.values() if (a, b) not in replies]
    names += [{column: "systems"} for column in reading.free() if names_two_systems(reading, column)]
    if names:
        answers = {f"the names are in {' and '.join(roles)}": roles | offers[0] for roles in names}
        answers["each column is one system throughout"] = dict.fromkeys(replies[0], REPLY)
        reading.roles |= names[0] | offers[0]
        columns = [column for roles in names for column in roles]
        reading.ask(f"Which systems wrote {' and '.join(replies[0])}?", columns, answers)
    return bool(names)


def reply_columns(reading: Reading, sides: dict[str, Both]) -> list[Both]:
    possible = {stem: both for stem, both in sides.items() if not is_about(stem)}
    named = [both for stem, both in possible.items() if has_word(stem, SIDE_WORDS)]
    return named or [both for both in possible.values() if reading.kind(both[0]) in TEXTS]


def are_labels(reading: Reading, column: str) -> bool:
    cells = reading.sheet.filled(column)
    is_numbers = reading.kind(column) == Kind.NUMBERS
    return are_names(cells) and (has_word(column, NAMES["system"]) or (not is_numbers and name_models(cells)))


def names_two_systems(reading: Reading, column: str) -> bool:
    cells = reading.sheet.filled(column)
    if reading.kind(column) == Kind.NUMBERS or not are_names(cells):
        return False
    found = [two_names(cell) for cell in cells]
    return all(both and name_models(list(both)) for both in found)


def name_models(names: list[str]) -> bool:
    distinct = set(names)
    return all(len(name.split()) < 4 for name in distinct) and 2 * sum(map(is_like_a_system, distinct)) >= len(distinct)
