"""Finds a table's header: its first row that is no title, unless a later one has better names and is unlike data."""

import re
from collections.abc import Callable, Sequence
from statistics import median_high

from groundhog_common.files import folded

HEADER_WITHIN = 30  # rows
SENTENCE = re.compile(r"[.?!\u3002\uff1f\uff01]\s*$|(?:\s+\S+){4}")  # by its end, or by five words
Cells = list[str]
Known = Callable[[str], bool]  # whether a folded name is one of the expected columns


def header_place(rows: Sequence[Cells], known: Known) -> int:
    rows = rows[:HEADER_WITHIN]
    first = next((n for n in range(len(rows)) if not is_short_title(rows[n], rows[n + 1 :], known)), 0)
    full = next((n for n in range(first, len(rows)) if names_every_column(rows[n], rows[n + 1 :])), first)
    candidates = [first]
    for n in range(first + 1, len(rows) - 1):
        # A cell of data may be "question" too, so a lone name counts only at the top, and not in a column of labels.
        convincing = len(known_names(rows[n], known)) > 1 or (n <= full + 1 and not is_label(rows[n:], known))
        if convincing and is_unlike_data(rows[n], rows[min(n, full) + 1 :], known):
            candidates.append(n)
    return max(candidates, key=lambda n: merit(rows[n], known))


def has_rival(table: Sequence[Cells], known: Known) -> bool:
    """Whether the row below the header would do as well."""
    header, *body = table[:HEADER_WITHIN]
    if len(body) < 2 or is_repeat(body[0], header):
        return False
    return merit(body[0], known) >= merit(header, known) and is_unlike_data(body[0], body, known)


def merit(cells: Cells, known: Known) -> tuple[bool, int, int]:
    """Higher is better: no name twice, then the most expected names, then the most names."""
    names = [cells[place].strip() for place in filled(cells)]
    return len(set(names)) == len(names), len(known_names(cells, known)), len(names)


def is_short_title(cells: Cells, below: Sequence[Cells], known: Known) -> bool:
    """A row that is one cell short, or lies above numbered rows, may be a header as R writes it."""
    if below and below[0][0].strip().isdecimal():
        return False
    missing = median_high(map(width, below or [cells])) - width(cells)
    return len(filled(cells)) == 1 or (missing > 1 and not known_names(cells, known))


def is_unlike_data(cells: Cells, rows: Sequence[Cells], known: Known) -> bool:
    """It has more expected names than sentences, and no cell recurs in its column, even with another number in it."""
    others = (pattern(row) for row in rows if not is_repeat(row, cells))
    sentences = sum(bool(SENTENCE.search(cell[:200])) for cell in cells)
    return len(known_names(cells, known)) > sentences and all(map(pattern(cells).isdisjoint, others))


def pattern(cells: Cells) -> set[tuple[int, str]]:
    return {(place, re.sub(r"\d+", "0", folded(cells[place]))) for place in filled(cells)}


def is_label(table: Sequence[Cells], known: Known) -> bool:
    """Whether the first row's expected name stands mostly above single words."""
    places = [place for place, cell in enumerate(table[0]) if known(folded(cell))]
    values = [row[place].strip() for row in table[1:] for place in places if place < len(row)]
    return sum(value.isascii() and value.isalpha() for value in values) > len(values) / 2


def filled(cells: Cells) -> set[int]:
    return {place for place, cell in enumerate(cells) if cell.strip()}


def width(cells: Cells) -> int:
    return max(filled(cells), default=-1) + 1


def needed_width(header: Cells) -> int:
    """MTurk's header ends in two columns for the requester to fill in, which its rows lack."""
    full = width(header)
    return (
        full - 2 if full > 2 and [folded(cell) for cell in header[full - 2 : full]] == ["approve", "reject"] else full
    )


def known_names(cells: Cells, known: Known) -> set[str]:
    return {name for name in map(folded, cells) if known(name)}


def is_repeat(cells: Cells, header: Cells) -> bool:
    """Joined files repeat their header, and with it a byte order mark."""
    return len(cells) == len(header) and all(
        folded(cell.lstrip("\ufeff").strip('"')) == folded(name) for cell, name in zip(cells, header, strict=True)
    )


def names_every_column(cells: Cells, below: Sequence[Cells]) -> bool:
    """The first column may be nameless, as pandas writes its index."""
    named = filled(cells)
    return len(named) > 1 and all(filled(row) <= named | {0} for row in below)
