"""Which table to read, of a file that has several."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.tables.records import from_records
from evaluation.importing.tables.sheet import Sheet, value_at
from groundhog_common.text import counted, listed

MOST_OFFERED = 20
EACH, PART = "#each", "#part"  # all of them, one below the other; and the column that then has their names


def choose_part(name: str, noun: str, parts: Sequence[str], likely: Sequence[str], chosen: str) -> str:
    for part in [*parts, EACH] if len(parts) > 1 else parts:
        if chosen and part.strip() == chosen:
            return part
    offered = likely or parts
    if len(offered) > 1:
        answers = [Answer(f"it is {part}", (Setting("part", part, file=name),)) for part in offered[:MOST_OFFERED]]
        answers.append(Answer(f"each {noun} is a system", (Setting("part", EACH, file=name),)))
        raise Unsure([Doubt(name, f"It has several {noun}s with data. Which is to be read?", answers)])
    return offered[0]


def note_other_parts(sheet: Sheet, noun: str, parts: Sequence[str], part: str) -> Sheet:
    sheet.parts, sheet.part = [*parts, EACH] if parts[1:] else parts, part
    if others := [other for other in parts if other != part]:
        sheet.notes.append(f"{sheet.name}: left out {counted(len(others), f'other {noun}')} ({listed(others)}).")
    return sheet


def stacked(sheets: Mapping[str, Sheet], noun: str, parts: Sequence[str]) -> Sheet:
    def records() -> Iterator[tuple[str, dict[str, Any]]]:
        for part, sheet in sheets.items():
            columns = {name: path for name, path in sheet.paths.items() if len(path) == 1}
            for position, row in enumerate(sheet.rows):
                cells = row if isinstance(row, dict) else {name: value_at(row, path) for name, path in columns.items()}
                yield (
                    f"{sheet.where(position)} of {part}" if noun == "sheet" else sheet.where(position),
                    {PART: part} | cells,
                )

    first = next(iter(sheets.values()))
    whole = from_records(first.name, records())
    whole.notes = [note for sheet in sheets.values() for note in sheet.notes]
    note_other_parts(whole, noun, [EACH, *(part for part in parts if part not in sheets)], EACH)
    whole.parts = [*parts, EACH]
    return whole
