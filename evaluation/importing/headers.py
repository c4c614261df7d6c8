"""Finds a table's header: its first row, but for rows that can only be titles."""

from collections.abc import Callable, Sequence
from statistics import median

from groundhog_web.core.files import folded

HEADER_WITHIN = 30  # rows
Cells = list[str]
Known = Callable[[str], bool]  # whether a folded name is one of the expected columns


def header_place(rows: Sequence[Cells], known: Known) -> int:
    """An expected name alone proves nothing, since a cell of data may be "question" or "knowledge" too."""
    rows = rows[:HEADER_WITHIN]
    place = next((n for n, cells in enumerate(rows) if names_every_column(cells, rows[n + 1 :])), 0)
    doubtful = [n for n in range(place) if not is_title(rows[n], rows[place:], known)]
    if doubtful:
        # A header that does not fit its rows. Reading them against it names the line at fault.
        return max(doubtful, key=lambda n: (is_surely_a_header(rows[n:], known), -n))
    # Placeholders such as "Column1, Column2" can stand right above the real names.
    if not known_names(rows[place], known) and is_surely_a_header(rows[place + 1 :], known):
        return place + 1
    return place


def filled(cells: Cells) -> set[int]:
    return {place for place, cell in enumerate(cells) if cell.strip()}


def width(cells: Cells) -> int:
    return max(filled(cells), default=-1) + 1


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


def is_surely_a_header(table: Sequence[Cells], known: Known) -> bool:
    """Whether the first row has two or more expected names that are not just values of their columns."""
    if not table or table[0][0].strip().isdecimal():
        return False
    header, *body = table
    values = {(place, folded(cell)) for row in body if not is_repeat(row, header) for place, cell in enumerate(row)}
    names = [cell for place, cell in enumerate(header) if (place, folded(cell)) not in values]
    return len(known_names(names, known)) > 1


def is_title(cells: Cells, table: Sequence[Cells], known: Known) -> bool:
    header, *body = table
    own_names, header_names = (len(known_names(row, known)) for row in (cells, header))
    if len(filled(cells)) == 1 or (is_surely_a_header(table, known) and header_names > own_names):
        return True
    if not body or header[0].strip().isdecimal() or own_names > header_names:
        return False
    # With no expected name to go by, a row that is one cell short is a header above named rows, as R writes it.
    return median(map(width, body)) - width(cells) >= (1 if header_names else 2)
