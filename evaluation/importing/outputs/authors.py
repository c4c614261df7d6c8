"""Whose reply each cell is, row by row."""

from evaluation.importing.outputs.roles import CHAT, CONVERSATION, OF_PAIRS, OUTPUTS, REPLY, outputs_by_side
from evaluation.importing.profiles import both_names
from evaluation.importing.reading import Reading
from evaluation.importing.words import FILLERS, is_plain_reply
from groundhog_common.errors import InputError
from groundhog_common.text import id_value, listed


def authors_of(reading: Reading) -> dict[str, list[str]]:
    """For each column of outputs, the system of each row. It is empty where the row names none."""
    outputs, rows = reading.having(*OUTPUTS), len(reading.sheet.rows)
    is_of_one = reading.having("system") or reading.system
    by_name = (REPLY, "continuation") if is_of_one else (REPLY, "continuation", CHAT, CONVERSATION)
    authors = {column: [name] * rows for column, name in named_systems(reading, reading.having(*by_name)).items()}
    if reading.having(*OF_PAIRS):
        first, rest = outputs_by_side(reading)
        authors |= dict(zip(first + rest, sides_of(reading), strict=True))
    if others := [column for column in outputs if column not in authors]:
        parts = [names_in(reading, column) for column in reading.having("system")] or [[reading.system] * rows]
        names = parts[0] if len(parts) == 1 else [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]
        authors |= dict.fromkeys(others, names)
    return {column: authors[column] for column in outputs}


def named_systems(reading: Reading, columns: list[str]) -> dict[str, str]:
    """Of columns that name their system: `chosen`, for `chosen.value`."""

    def shortened(column: str) -> str:
        start, _, last = column.rpartition(".")
        is_plain = last.isdecimal() or last in (*FILLERS, "value") or is_plain_reply(last)
        return start if reading.sheet.is_nested(column) and is_plain else column

    short = [shortened(column) for column in columns]
    return dict(zip(columns, short if len(set(short)) == len(short) else columns, strict=True))


def names_in(reading: Reading, column: str) -> list[str]:
    sheet = reading.sheet
    return [id_value(cell, f"{sheet.where(n)}: the system") for n, cell in enumerate(sheet.values(column))]


def sides_of(reading: Reading) -> list[list[str]]:
    """The names on each side of rows that hold pairs."""
    sheet = reading.sheet
    if both := reading.column("systems"):
        pairs = [both_names(cell, sheet.where(n)) for n, cell in enumerate(names_in(reading, both))]
        return [[first for first, _ in pairs], [second for _, second in pairs]]
    sides = [names_in(reading, column) for column in reading.having("system_a") + reading.having("system_b")]
    if len(sides) == 1:
        names = sorted(set(sides[0]))
        if len(names) != 2:
            raise InputError(f"{sheet.name} needs a column as system_b, since it has not two systems: {listed(names)}.")
        sides.append([names[0] if name == names[1] else names[1] for name in sides[0]])
    return sides
