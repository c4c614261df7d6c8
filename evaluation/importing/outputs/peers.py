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
    known = readings[0].varying  # every file asks the same
    if column not in known:
        known[column] = differs_somewhere(column, [reading for reading in readings if column in reading.sheet.paths])
    return known[column]


def differs_somewhere(column: str, having: Sequence[Reading]) -> bool | None:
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


def groups_by_items(readings: Sequence[Reading]) -> list[list[Reading]]:
    """The files that answer the same contexts, or where one has no contexts the same ids. All, if nothing shows it."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and most studies have one file

    by_context = all(reading.having(*CONTEXTS) for reading in readings)
    linked, first = DisjointSet(range(len(readings))), dict[Any, int]()
    for number, reading in enumerate(readings):
        cells = zip(*map(reading.sheet.values, reading.having(*CONTEXTS)), strict=True)
        keys = [hash(repr(row)) for row in cells] if by_context else item_keys(reading)
        for other in {first.setdefault(key, number) for key in keys or [None]}:
            linked.merge(number, other)
    groups = [[readings[number] for number in sorted(group)] for group in linked.subsets()]
    # Systems with their own histories share no context.
    return groups if any(group[1:] for group in groups) or not by_context or are_apart(readings) else [list(readings)]


def are_apart(readings: Sequence[Reading]) -> bool:
    keys = [set(item_keys(reading)) for reading in readings]
    return sum(map(len, keys)) == len(set().union(*keys))
