"""A column's cells as its role needs them. Tables often hold a list where one text is meant, or a list as text."""

import json
from typing import Any

from evaluation.importing.outputs.roles import CONTEXTS, OUTPUTS, REPLY, RESPONSE
from evaluation.importing.profiles import saved_lists
from evaluation.importing.reading import Reading
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import alone, is_talk
from groundhog_common.files import folded_keys
from groundhog_common.text import storable, text_value
from groundhog_common.turns import text_of


def holds_saved_lists(reading: Reading, column: str) -> bool:
    """A prompt or a reply may be a list as typed, so every cell must be one, and of the kind that the role takes."""
    role, lists = reading.roles[column], saved_lists(reading.sheet.filled(column))
    if not lists:
        return False
    if role == "questions" or (reading.having("questions") and role in OUTPUTS):
        return True
    if role in (*CONTEXTS, "reference", "grounding"):
        return all(not one or is_talk(one) or is_sayings(one) for one in lists)
    return (
        role in OUTPUTS
        and all(is_talk(one) or isinstance(alone(one), str) for one in lists)
        and not is_numbers(reading, column)
    )


def is_sayings(entries: list[Any]) -> bool:
    """Numbers are read as text too, but `[3, 1, 2]` is no thread."""
    texts = [one for entry in entries for one in (entry if isinstance(entry, list) else [entry]) if one is not None]
    return all(isinstance(one, str) for one in texts) and any(
        character.isalpha() for one in texts for character in one[:50]
    )


def is_numbers(reading: Reading, column: str) -> bool:
    return not any(mark in cell for cell in reading.sheet.filled(column) for mark in "'\"")


def cells_of(reading: Reading, column: str) -> list[Any]:
    cells = reading.sheet.values(column)
    if not holds_saved_lists(reading, column):
        return cells
    found = [structure_in(cell) if isinstance(cell, str) else None for cell in cells]
    return [cell if inner is None else inner for cell, inner in zip(cells, found, strict=True)]


def lists_note(reading: Reading) -> list[str]:
    columns = [column for column in reading.having(*OUTPUTS, *CONTEXTS) if holds_saved_lists(reading, column)]
    return (
        [f"{reading.sheet.name}: the cells of {', '.join(columns)} are read as lists, not as text."] if columns else []
    )


def ask_about_lists(reading: Reading) -> None:
    """Python's own quotes show a list that pandas saved, such as several samples; but a system may have written it."""
    for column in reading.having(REPLY, RESPONSE):
        cells = reading.sheet.filled(column)
        if column in reading.given or not saved_lists(cells) or holds_saved_lists(reading, column):
            continue
        if any(cell.lstrip().startswith("['") for cell in cells):
            role, others = reading.roles[column], [one for one in reading.having(REPLY) if one != column]
            first = {column: "ignore", f"{column}.0": role}
            answers = {"the first entry is the reply": first, "the system wrote the list": {column: role}}
            if len(others) == 1 and not saved_lists(reading.sheet.filled(others[0])):
                answers = {statement: {others[0]: REPLY} | roles for statement, roles in answers.items()}
            reading.ask(f"Each cell of {column} is a list. What is the reply?", [column], answers)


def one_text(cell: object, where: str) -> str:
    """Of a text, a message, or a list of one of these."""
    cell = alone(cell)
    return text_of(folded_keys(cell), where) if isinstance(cell, dict) else text_value(cell, where)


def whole_text(cell: object, where: str) -> str:
    """Of a document that may be a list of parts, such as several references or a persona's lines."""
    if not isinstance(cell, list):
        return one_text(cell, where)
    return "\n\n".join(filter(None, (one_text(part, where) for part in cell)))


def tag_text(cell: object) -> str:
    cell = alone(cell)
    if cell is None or isinstance(cell, str):
        return storable(cell or "")
    return storable(json.dumps(cell, ensure_ascii=False))
