"""Finds a file's layout, and makes its rows what the layout says: one part, and a row for each rating."""

from collections.abc import Iterator, Sequence
from typing import Any

from evaluation.importing.layouts import Layout, Part
from evaluation.importing.tables.records import paths_in
from evaluation.importing.tables.sheet import Named, Sheet, value_at, values_at
from groundhog_common import limits
from groundhog_common.text import counted


def layout_of(sheet: Sheet, layouts: Sequence[Layout]) -> Layout | None:
    return next((layout for layout in layouts if all(sheet.has(sign) for sign in layout.signs)), None)


def chosen_part(sheet: Sheet, layout: Layout, chosen: str, whole: bool) -> Part | None:
    present = [part for part in layout.parts if any(is_in(part, row) for row in sheet.rows)]
    wanted = [part for part in present if part.name == chosen] or [part for part in present if whole and part.is_whole]
    return next(iter(wanted or present), None)


def is_in(part: Part, row: Any) -> bool:
    return not part.column or (value_at(row, (part.column,)) in (None, "", False)) == part.without


def rows_by_layout(sheet: Sheet, layout: Layout, part: Part | None) -> Sheet:
    if part:
        sheet = only_part(sheet, layout, part)
    if isinstance(sheet.rows[0] if sheet.rows else None, dict) and (part or layout.row_for_each):
        if layout.row_for_each:
            sheet = row_for_each(sheet, layout.row_for_each)
        if layout.entries_named_by:
            name_entries([row[layout.row_for_each] for row in sheet.rows], *layout.entries_named_by)
        # These rows may have other fields than the whole file has.
        sheet.paths = paths_in(list(dict.fromkeys(key for row in sheet.rows for key in row)), sheet.rows)
    return without_rows(sheet, *layout.leave_out) if layout.leave_out else sheet


def only_part(whole: Sheet, layout: Layout, part: Part) -> Sheet:
    sheet = whole.with_rows((position, row) for position, row in enumerate(whole.rows) if is_in(part, row))
    sheet.parts, sheet.part = [one.name for one in layout.parts], part.name
    if others := len(whole.rows) - len(sheet.rows):
        rest = " or ".join(one.name for one in layout.parts if one != part)
        sheet.notes.append(
            f"{sheet.name}: read its {part.name}, and left out {counted(others, 'other row')}. To read them, "
            f"choose the part {rest}, in the preview or with --part."
        )
    return sheet


def row_for_each(sheet: Sheet, key: str) -> Sheet:
    if unrated := sum(not row.get(key) for row in sheet.rows):
        sheet.notes.append(f"{sheet.name}: left out {counted(unrated, 'row')} with no {key}.")
    rows = enumerate(sheet.rows)
    return sheet.with_rows((position, row | {key: one}) for position, row in rows for one in each(row.get(key)))


def each(value: object) -> Iterator[object]:
    """A list stays one, of a single entry, so that the path to its first entry leads to every one."""
    if isinstance(value, list):
        yield from ([entry] for entry in value)
    elif isinstance(value, dict) and value:
        lists = {key: inner for key, inner in value.items() if isinstance(inner, list)}
        for place in range(max(map(len, lists.values()), default=1)):
            yield value | {key: value_at(inner, (place,)) for key, inner in lists.items()}


def name_entries(ratings: list[Any], key: str, field: str) -> None:
    """Gives each rating's list the same names in the same order, with gaps. The file has them as they were clicked."""
    holders = [
        one for rating in ratings if isinstance(one := value_at(rating, (0,)), dict) and isinstance(one.get(key), list)
    ]
    keyed = [{str(value_at(entry, (field,))): entry for entry in holder[key]} for holder in holders]
    names = list(dict.fromkeys(name for entries in keyed for name in entries))[: limits.COLUMNS]
    for holder, entries in zip(holders, keyed, strict=True):
        holder[key] = Named({name: entries.get(name) for name in names})


def without_rows(sheet: Sheet, column: str, value: str) -> Sheet:
    if not (path := sheet.path_to(sheet.spelling_of(column))):
        return sheet
    kept = [str(cell).strip().casefold() != value.casefold() for cell in values_at(sheet.rows, path)]
    sheet = sheet.with_rows((position, row) for position, row in enumerate(sheet.rows) if kept[position])
    if not all(kept):
        sheet.notes.append(f"{sheet.name}: left out {counted(kept.count(False), 'row')} whose {column} is {value}.")
    return sheet
