"""The columns whose names say what they are, where their values agree."""

from evaluation.importing.outputs.roles import (
    CONTEXTS,
    NAMES,
    OF_PAIRS,
    OUTPUTS,
    RARER_NAMES,
    REPLY,
    RESPONSE,
)
from evaluation.importing.profiles import TEXTS, Kind, are_names, are_sentences
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.words import ABOUT_WORDS, REPLY_WORDS, by_sides, has_word, is_gold, is_plain_reply, last_name
from groundhog_common.files import folded

SIDE_WORDS = {*REPLY_WORDS, "conversation", "messages", "text"}


def name_columns(reading: Reading) -> None:
    name_context(reading)
    give(reading, "id", reading.named(NAMES["id"]) or reading.named(RARER_NAMES["id"]))
    for role in ("dialogue", "title", "grounding", "system_prompt", "reply_to", "speaker"):
        give(reading, role, reading.named(NAMES[role]))
    golds = [column for column in reading.free() if is_gold(last_name(column)) and may_be_gold(reading, column)]
    give(reading, "reference", sorted(golds, key=lambda column: folded(column) != "reference"))
    if not reading.having("system", "system_a", "system_b", *OF_PAIRS) and not name_pair(reading):
        name_system(reading)


def give(reading: Reading, role: str, columns: list[str]) -> None:
    """The first takes the role, if it is open. None of the others can then be a system."""
    if columns and not reading.having(role):
        reading.roles[columns[0]] = role
    for column in columns:
        reading.roles.setdefault(column, TAG)


def may_be_gold(reading: Reading, column: str) -> bool:
    if reading.kind(column) != Kind.NESTED:
        return reading.kind(column) not in (Kind.BLANK, Kind.TALK) and not column.rpartition(".")[2].isdecimal()
    cells = reading.sheet.filled(column)
    return all(isinstance(cell, list) and all(isinstance(one, str | dict) for one in cell) for cell in cells)


def name_context(reading: Reading) -> None:
    found = reading.named(NAMES["context"])
    threads = reading.named(("dialogue", "thread", "dialog"))
    if not found and reading.having("id") + reading.named(NAMES["id"]):
        found = [column for column in threads if reading.kind(column) in (*TEXTS, Kind.NESTED, Kind.WORDS)][:1]
    found = found or [column for column in threads if reading.kind(column) in (*TEXTS, Kind.NESTED)][:1]
    if reading.having("questions", *CONTEXTS):
        reading.roles |= dict.fromkeys(found, TAG)
        return
    found = found or reading.named(RARER_NAMES["context"])[:1] or nested_context(reading)
    reading.roles |= dict.fromkeys(found, "context")


def nested_context(reading: Reading) -> list[str]:
    """Such as `doc.instruction` and `doc.input`, if one object has all of them."""
    found = [c for c in reading.named(NAMES["context"], nested=True) if c.endswith(last_name(c))]
    found = [column for column in found if reading.kind(column) != Kind.NUMBERS]
    return found if len({column.rpartition(".")[0] for column in found}) == 1 else []


def name_pair(reading: Reading) -> bool:
    """Whether a row holds two replies, and the names of their systems."""
    sides = by_sides(reading.free())
    systems = [
        both
        for stem, both in sides.items()
        if stem.removesuffix("s") in NAMES["system"] and all(are_names(reading.sheet.filled(one)) for one in both)
    ]
    others = {stem: both for stem, both in sides.items() if both not in systems and not has_word(stem, ABOUT_WORDS)}
    replies = [both for stem, both in others.items() if has_word(stem, SIDE_WORDS)]
    replies = replies or [both for both in others.values() if reading.kind(both[0]) in TEXTS]
    if not systems or not replies or reading.having(*OUTPUTS):
        return False
    reading.roles |= dict(zip(systems[0], ("system_a", "system_b"), strict=True))
    answers = {f"they are {a} and {b}": {a: "response_a", b: "response_b"} for a, b in replies}
    reading.roles |= next(iter(answers.values()))
    if len(replies) > 1:
        reading.ask("Which columns are the replies?", [first for first, _ in replies], answers)
    return True


def name_system(reading: Reading) -> None:
    has_response = reading.having(RESPONSE) or any(is_plain_reply(last_name(column)) for column in reading.free())
    if reading.having(REPLY) and not has_response:
        return
    for column in reading.named(NAMES["system"]) or reading.named(NAMES["system"], nested=True):
        cells = reading.sheet.filled(column)
        if folded(column) == "system" and is_system_prompt(reading, column, bool(has_response)):
            give(reading, "system_prompt", [column])
        elif reading.having("system"):
            reading.roles[column] = TAG
        # In a wide file, "model" beside "human" is a column of replies.
        elif (not cells or are_names(cells)) and (has_response or names_systems(reading, column)):
            reading.roles[column] = "system"


def is_system_prompt(reading: Reading, column: str, has_response: bool) -> bool:
    cells = [str(cell) for cell in reading.sheet.filled(column)]
    has_rival = len(reading.named(NAMES["system"])) > 1
    if not cells:
        return has_rival or not has_response or reading.layout is not None or len(reading.sheet.rows) > 1
    in_chat = any(reading.kind(one) == Kind.TALK for one in reading.having(*CONTEXTS))
    return are_sentences(cells) and (has_response or in_chat or has_rival or reading.kind(column) != Kind.PROSE)


def names_systems(reading: Reading, column: str) -> bool:
    """A wide file has one row for each id, and a reply in each."""
    cells, id_column = reading.sheet.filled(column), reading.column("id")
    if len(cells) > 2 and len(set(cells)) <= len(cells) / 2:
        return True
    if id_column and len(set(map(str, reading.sheet.values(id_column)))) <= len(reading.sheet.rows) / 2:
        return True
    rest = [one for one in reading.free() if one != column and reading.kind(one) in TEXTS]
    return reading.kind(column) == Kind.WORDS and (
        bool(rest) or (bool(reading.having(*CONTEXTS)) and len(reading.free()) == 1)
    )
