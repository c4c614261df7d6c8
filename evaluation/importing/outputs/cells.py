"""A column's cells as its role needs them. Tables often hold a list where one text is meant, or a list as text."""

import json
import re
from typing import Any

from evaluation.importing.outputs.roles import CONTEXTS, OUTPUTS, REPLY, RESPONSE
from evaluation.importing.profiles import mostly, saved_lists
from evaluation.importing.reading import IGNORE, Reading
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import alone, is_talk
from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.text import quoted, storable, text_value
from groundhog_common.turns import text_of

CURLED = "‘’‚“”„«»"
STARTS_A_LIST = re.compile(rf"\s*\[\s*['\"{CURLED}{{]")
CURLED_LIST = re.compile(rf"\s*\[[{CURLED}].*[{CURLED}]\]\s*", re.DOTALL)


def holds_saved_lists(reading: Reading, column: str) -> bool:
    """A prompt or a reply may be a list as typed, so most cells must be one, and of the kind that the role takes."""
    role, cells = reading.roles[column], reading.sheet.filled(column)
    if not (lists := saved_lists(cells)):
        return False
    if role == "questions" or (reading.having("questions") and role in OUTPUTS):
        return True
    # Numbers are read as text too, but `[3, 1, 2]` is neither a thread nor a wrapped reply.
    if not any(mark in cell for cell in cells if isinstance(cell, str) for mark in "'\""):
        return False
    if role in (*CONTEXTS, "reference", "grounding"):
        return all(is_talk(one) or is_texts(one) for one in lists)
    return role in OUTPUTS and all(is_talk(one) or isinstance(alone(one), str) for one in lists)


def holds_curled_lists(reading: Reading, column: str) -> bool:
    """Contexts that were lists until a word processor changed their quotes."""
    cells = reading.sheet.filled(column) if reading.roles[column] in CONTEXTS else []
    return mostly([isinstance(cell, str) and bool(CURLED_LIST.fullmatch(cell)) for cell in cells])


def is_texts(entries: list[Any]) -> bool:
    """Or pairs of them."""
    flat = (one for entry in entries for one in (entry if isinstance(entry, list) else [entry]))
    return all(isinstance(one, str | None) for one in flat)


def cells_of(reading: Reading, column: str) -> list[Any]:
    cells = reading.sheet.values(column)
    if not holds_saved_lists(reading, column) and not holds_curled_lists(reading, column):
        return cells
    for position, cell in enumerate(cells):
        if isinstance(cell, str) and cell.lstrip().startswith("["):
            if (found := structure_in(cell)) is not None:
                cells[position] = found
            elif STARTS_A_LIST.match(cell):
                raise InputError(
                    f"{reading.sheet.where(position)}: {column} has lists, but this one is damaged or cut short: "
                    f"{quoted(cell)}. Check its quotes, or save the file as JSONL."
                )
    return cells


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
        if any(str(cell).lstrip().startswith("['") for cell in cells):
            role, others = reading.roles[column], [one for one in reading.having(REPLY) if one != column]
            first = {column: IGNORE, f"{column}.0": role}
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
