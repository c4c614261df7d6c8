"""Which table to read, of a file that has several."""

from collections.abc import Sequence

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.tables.sheet import Sheet
from groundhog_common.text import counted, listed

MOST_OFFERED = 20


def choose_part(name: str, noun: str, parts: Sequence[str], likely: Sequence[str], chosen: str) -> str:
    if chosen in parts:
        return chosen
    offered = likely or parts
    if len(offered) > 1:
        answers = [Answer(f"it is {part}", (Setting("part", part, file=name),)) for part in offered[:MOST_OFFERED]]
        raise Unsure([Doubt(name, f"It has several {noun}s with data. Which is to be read?", answers)])
    return offered[0]


def note_other_parts(sheet: Sheet, noun: str, parts: Sequence[str], part: str) -> Sheet:
    sheet.parts, sheet.part = parts, part
    if others := [other for other in parts if other != part]:
        sheet.notes.append(f"{sheet.name}: left out {counted(len(others), f'other {noun}')} ({listed(others)}).")
    return sheet
