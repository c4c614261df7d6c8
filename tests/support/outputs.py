"""Small files of outputs, in which the systems x and y answer four questions."""

from tests.support.designs import as_lines
from tests.support.studies import as_csv

QUESTIONS = [f"What is item {n}?" for n in range(4)]


def said(system, n):
    return f"Reply {n} of {system}."


def wide(**further):
    """A further column is given as its four cells, or as a system's name."""
    columns = {
        name: [said(cells, n) for n in range(4)] if isinstance(cells, str) else cells for name, cells in further.items()
    }
    return as_csv([["id", "context", *columns], *zip(range(4), QUESTIONS, *columns.values(), strict=True)])


def per_system(row, path="{}.jsonl"):
    return {path.format(s): as_lines(row(s, n) for n in range(4)) for s in ("x", "y")}


def first(outputs):
    entry = outputs.usable()[0]
    return [turn.text for turn in entry.context.turns] if entry.context else None, entry.replies


RIGHT = (QUESTIONS[:1], {"x": said("x", 0), "y": said("y", 0)})
