"""What the rows of different systems for one item have in common, within a file and across files."""

from collections.abc import Sequence
from typing import Any

from evaluation.importing.outputs.roles import CONTEXTS
from evaluation.importing.reading import Reading


def item_keys(reading: Reading) -> list[Any]:
    """A value for each row that is the same for one item. Empty if nothing names the items."""
    columns = reading.having("id", "turn") if reading.having("id") else reading.having("dialogue", *CONTEXTS)
    cells = [reading.sheet.values(column) for column in columns]
    if len(cells) == 1:
        return [cell if isinstance(cell, str) else repr(cell) for cell in cells[0]]
    return [hash(repr(row)) for row in zip(*cells, strict=True)]


def varies(column: str, readings: Sequence[Reading]) -> bool | None:
    """Whether two systems differ in it for some item. None if no item has it twice."""
    having = [reading for reading in readings if column in reading.sheet.paths]
    if len(having) == 1 and not having[0].having("system"):
        return None
    first: dict[Any, Any] = {}
    met = False
    for reading in having:
        # With no system's name in it, a file's own rows are not those of different systems.
        seen = first if reading.having("system") else {}
        for key, cell in zip(item_keys(reading), reading.sheet.values(column), strict=False):
            if cell is None:
                continue
            if key in first:
                if first[key] != cell:
                    return True
                met = True
            else:
                seen[key] = cell
        first |= seen
    return False if met else None


def share_items(one: Reading, other: Reading) -> bool:
    keys, others = item_keys(one), item_keys(other)
    return not keys or not others or not set(keys).isdisjoint(others)
