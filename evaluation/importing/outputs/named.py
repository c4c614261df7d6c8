"""The columns whose names say what they are, where their values agree."""

from evaluation.importing.outputs.pairs import name_pair
from evaluation.importing.outputs.roles import (
    NAMES,
    OF_PAIRS,
    RARER_NAMES,
    has_contexts,
)
from evaluation.importing.outputs.systems import find_system_column
from evaluation.importing.profiles import TEXTS, Kind
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.tables.sheet import is_index
from evaluation.importing.words import is_gold, is_plain_reply, last_name
from groundhog_common.files import folded


def name_columns(reading: Reading) -> None:
    name_context(reading)
    give(reading, "id", reading.named(NAMES["id"]) or reading.named(RARER_NAMES["id"]))
    for role in ("dialogue", "title", "grounding", "system_prompt", "reply_to", "speaker"):
        give(reading, role, reading.named(NAMES[role]))
    golds = [column for column in reading.free() if may_be_gold(reading, column)]
    give(reading, "reference", sorted(golds, key=lambda column: (folded(column) != "reference", not is_gold(column))))
    if not reading.having("system", "system_a", "system_b", "systems", *OF_PAIRS) and not name_pair(reading):
        find_system_column(reading)


def give(reading: Reading, role: str, columns: list[str]) -> None:
    """The first takes the role, if it is open. None of the others can then be a system."""
    if columns and not reading.having(role):
        reading.roles[columns[0]] = role
    for column in columns:
        reading.roles.setdefault(column, TAG)


def may_be_gold(reading: Reading, column: str) -> bool:
    cells, kind = reading.sheet.filled(column), reading.kind(column)
    if folded(column) in ("label", "labels"):  # as fine-tuning scripts call it
        return kind == Kind.PROSE and any(map(is_plain_reply, reading.free()))
    if not is_gold(last_name(column)) or any(map(is_index, reading.sheet.paths[column][1:])):
        return False
    if kind == Kind.NESTED:
        return all(isinstance(cell, list) and all(isinstance(one, str | None) for one in cell) for cell in cells)
    return kind not in (Kind.BLANK, Kind.TALK) and not any(isinstance(cell, bool) for cell in cells)


def name_context(reading: Reading) -> None:
    reading.roles |= {column: IGNORE for column in reading.named(NAMES["context"]) if holds_token_ids(reading, column)}
    found = reading.named(NAMES["context"])
    threads = reading.named(("dialogue", "thread", "dialog"))
    if not found and reading.having("id") + reading.named(NAMES["id"]):
        found = [column for column in threads if reading.kind(column) in (*TEXTS, Kind.NESTED, Kind.WORDS)][:1]
    found = found or [column for column in threads if reading.kind(column) in (*TEXTS, Kind.NESTED)][:1]
    if has_contexts(reading):
        reading.roles |= dict.fromkeys(found, TAG)
        return
    found = found or reading.named(RARER_NAMES["context"])[:1] or nested_context(reading)
    reading.roles |= dict.fromkeys(found, "context")


def holds_token_ids(reading: Reading, column: str) -> bool:
    """As the `context` of Ollama's replies does."""
    cells = reading.sheet.filled(column)
    are_lists = bool(cells) and all(isinstance(cell, list) and len(cell) > 1 for cell in cells)
    return are_lists and all(isinstance(entry, str) and entry.isdecimal() for cell in cells for entry in cell)


def nested_context(reading: Reading) -> list[str]:
    """Such as `doc.instruction` and `doc.input`, if one object has all of them."""
    found = [c for c in reading.named(NAMES["context"], nested=True) if c.endswith(last_name(c))]
    found = [
        column for column in found if reading.kind(column) != Kind.NUMBERS and not holds_token_ids(reading, column)
    ]
    return found if len({column.rpartition(".")[0] for column in found}) == 1 else []
