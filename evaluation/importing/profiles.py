"""What a column's values are like."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from evaluation.importing.tables.headers import SENTENCE
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import alone, is_talk
from evaluation.importing.tables.sheet import Sheet
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import quoted

NUMBER = re.compile(r"[-+$€£]?\d[-+\d.,:/eTZ %]*|[-+]?\.\d+|true|false", re.IGNORECASE)

NO_NAME = re.compile(r"[.?!。？！]\s*$|\n|(?:\s+[^\W\d]+\b){4}")  # a sentence, by its end or by five plain words


class Kind(Enum):
    BLANK = auto()
    NUMBERS = auto()  # or dates, or truth values
    LABELS = auto()  # a few that recur
    WORDS = auto()  # one to a cell
    SAME_SENTENCES = auto()  # a few that recur
    PROSE = auto()
    TALK = auto()  # lists of turns
    NESTED = auto()


TEXTS = (Kind.PROSE, Kind.SAME_SENTENCES, Kind.TALK)


def kind_of(cells: Sequence[Any]) -> Kind:
    """`cells` are a column's `filled` ones."""
    if not cells:
        return Kind.BLANK
    if mostly([is_talk(cell) for cell in cells]):
        return Kind.TALK
    single = [alone(cell) for cell in cells]
    if any(isinstance(cell, list | dict) for cell in single):
        return Kind.NESTED
    texts = [str(cell).strip() for cell in single]
    if mostly([bool(NUMBER.fullmatch(text[:100])) for text in texts]):
        return Kind.NUMBERS
    if len(texts) > 3 and len(set(texts)) <= min(len(texts) / 2, 20):
        return Kind.SAME_SENTENCES if are_sentences(texts) else Kind.LABELS
    return Kind.PROSE if is_prose(texts) else Kind.WORDS


def mostly(truths: Sequence[bool]) -> bool:
    return sum(truths) > len(truths) / 2


def is_prose(texts: Sequence[str]) -> bool:
    """Unlike ids and names, most of them have a space or end a sentence, or are in a script that may need no space."""
    return mostly([" " in text.strip() or not text.isascii() or text.endswith((".", "?", "!")) for text in texts])


def are_sentences(texts: Sequence[str]) -> bool:
    return mostly([bool(SENTENCE.search(text[:200])) for text in texts])


def are_names(cells: Sequence[Any]) -> bool:
    """Whether they could be those of systems."""
    if not cells or not all(isinstance(cell, str) for cell in cells):
        return False
    return mostly([len(cell) <= limits.NAME_CHARACTERS and not NO_NAME.search(cell) for cell in cells])


def saved_lists(cells: Sequence[Any]) -> list[list[Any]]:
    """The lists, where a table has one as text in most cells. Otherwise none."""
    found = [structure_in(cell) if isinstance(cell, str) else None for cell in cells]
    lists = [value for value in found if isinstance(value, list)]
    return lists if len(lists) > len(cells) / 2 else []


def samples_of(sheet: Sheet, *columns: str) -> list[str]:
    def line(column: str) -> str:
        distinct = list(dict.fromkeys(quoted(cell, 60) for cell in sheet.filled(column)[:20]))
        return f"{column}: {', '.join(distinct[:2]) or 'all blank'}"

    return [line(column) for column in columns]


def two_names(cell: str) -> tuple[str, str] | None:
    """Of a cell such as `a,b` or `a vs b`, if it can be cut in one way only."""
    for between in (r"[\s_-]vs\.?[\s_-]", r"[,;|]", "_"):
        names = [name.strip() for name in re.split(between, cell, flags=re.IGNORECASE)]
        if len(names) > 1:
            return (names[0], names[1]) if len(names) == 2 and all(names) else None
    return None


def both_names(cell: str, where: str) -> tuple[str, str]:
    if not (names := two_names(cell)):
        raise InputError(f"{where}: {cell!r} is not two systems' names, such as a,b or a vs b.")
    return names
