"""The columns whose names say what they are, where their values agree."""

from evaluation.importing.outputs.pairs import name_pair
from evaluation.importing.outputs.roles import (
    CONTEXTS,
    NAMES,
    OF_PAIRS,
    RARER_NAMES,
    REPLY,
    RESPONSE,
)
from evaluation.importing.profiles import TEXTS, Kind, are_names
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.tables.sheet import is_index
from evaluation.importing.words import is_gold, is_plain_reply, last_name, words_of
from groundhog_common.files import folded


def name_columns(reading: Reading) -> None:
    name_context(reading)
    give(reading, "id", reading.named(NAMES["id"]) or reading.named(RARER_NAMES["id"]))
    for role in ("dialogue", "title", "grounding", "system_prompt", "reply_to", "speaker"):
        give(reading, role, reading.named(NAMES[role]))
    golds = [column for column in reading.free() if may_be_gold(reading, column)]
    give(reading, "reference", sorted(golds, key=lambda column: (folded(column) != "reference", not is_gold(column))))
    if not reading.having("system", "system_a", "system_b", "systems", *OF_PAIRS) and not name_pair(reading):
        name_system(reading)


def give(reading: Reading, role: str, columns: list[str]) -> None:
    """The first takes the role, if it is open. None of the others can then be a system."""
    if columns and not reading.having(role):
        reading.roles[columns[0]] = role
    for column in columns:
        reading.roles.setdefault(column, TAG)


def may_be_gold(reading: Reading, column: str) -> bool:
    cells, kind = reading.sheet.filled(column), reading.kind(column)
    if folded(column) in ("label", "labels"):  # as fine-tuning scripts call it
        return kind == Kind.PROSE
    if not is_gold(last_name(column)) or any(map(is_index, reading.sheet.paths[column][1:])):
        return False
    if kind == Kind.NESTED:
        return all(isinstance(cell, list) and all(isinstance(one, str | None) for one in cell) for cell in cells)
    return kind not in (Kind.BLANK, Kind.TALK) and not any(isinstance(cell, bool) for cell in cells)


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


def name_system(reading: Reading) -> None:
    has_response = bool(reading.having(RESPONSE)) or any(is_plain_reply(last_name(one)) for one in reading.free())
    if reading.having(REPLY) and not has_response:
        return
    for column in reading.named(NAMES["system"]) or reading.named(NAMES["system"], nested=True):
        cells = reading.sheet.filled(column)
        if folded(column) == "system" and is_system_prompt(reading, column, has_response):
            give(reading, "system_prompt", [column])
        elif reading.having("system"):
            reading.roles[column] = TAG
        # In a wide file, "model" beside "human" is a column of replies.
        elif (not cells or are_names(cells)) and (has_response or names_systems(reading, column)):
            reading.roles[column] = "system"
    if has_response and not reading.having("system"):  # such as DialogModel
        like_it = [column for column in reading.free() if words_of(column)[-1:] in (("model",), ("system",))]
        give(reading, "system", [column for column in like_it if has_few_names(reading, column)][:1])


def is_system_prompt(reading: Reading, column: str, has_response: bool) -> bool:
    cells = [str(cell) for cell in reading.sheet.filled(column)]
    has_rival = len(reading.named(NAMES["system"])) > 1
    if not cells:
        return has_rival or not has_response or len(reading.sheet.rows) > 1
    if are_names(cells):
        return False
    in_chat = any(reading.kind(one) == Kind.TALK for one in reading.having(*CONTEXTS))
    # Otherwise it is a wide file's column of replies.
    return has_response or in_chat or has_rival or reading.kind(column) != Kind.PROSE


def has_few_names(reading: Reading, column: str) -> bool:
    cells = reading.sheet.filled(column)
    return are_names(cells) and len(cells) > 2 and len(set(cells)) <= len(cells) / 2


def names_systems(reading: Reading, column: str) -> bool:
    """A wide file has one row for each id, and a reply in each."""
    sheet, id_column = reading.sheet, reading.column("id")
    if has_few_names(reading, column):
        return True
    if id_column and len(set(map(str, sheet.values(id_column)))) <= len(sheet.rows) / 2:
        return True
    others = [one for one in reading.free() if one != column]
    return reading.kind(column) == Kind.WORDS and (not others or any(reading.kind(one) in TEXTS for one in others))
