"""The tags and the lengths in a ratings file, which only slices and judges need."""

from collections.abc import Sequence
from typing import Any

from evaluation.importing.ratings.cells import Row
from evaluation.importing.ratings.roles import TEXT_NAMES
from evaluation.importing.reading import TAG, Reading
from evaluation.stats.records import Rating
from evaluation.stats.slices import CONTEXT_LENGTH, REPLY_LENGTH, of_both
from groundhog_common.errors import InputError
from groundhog_common.text import listed

CONTEXT, REPLY = "#context", "#reply"  # keys among a row's cells, as is "#tag:" with a column's name


def first_column(reading: Reading, names: Sequence[str]) -> str | None:
    return next((reading.sheet.spelling_of(name) for name in names if reading.sheet.has(name)), None)


def lengths_in(reading: Reading) -> list[str]:
    has_replies = reading.having("response_a") or first_column(reading, ("response",))
    return [*([CONTEXT_LENGTH] if first_column(reading, TEXT_NAMES) else []), *([REPLY_LENGTH] if has_replies else [])]


def tags_in(reading: Reading) -> list[str]:
    """To offer. Any other column can be named too."""
    return list(dict.fromkeys([*reading.having(TAG), *lengths_in(reading)]))


def columns_for(reading: Reading, tag: str) -> list[str]:
    """One; or two, where each of a pair's systems has its own value; or none for a length."""
    sheet = reading.sheet
    for names in ([tag], [f"{tag}_a", f"{tag}_b"]):
        if all(map(sheet.has, names)):
            return [column for name in names if (column := sheet.add_column(name))]
    if tag not in lengths_in(reading):
        possible = listed([*lengths_in(reading), *sheet.columns], 20)
        raise InputError(f"{sheet.name} has no column {tag!r}. Its results can go by {possible}.")
    return []


def cells_for(reading: Reading, by: Sequence[str]) -> dict[str, list[Any]]:
    columns = {f"#tag:{column}": column for tag in by for column in columns_for(reading, tag)}
    texts = {CONTEXT: first_column(reading, TEXT_NAMES), REPLY: first_column(reading, ("response",))}
    columns |= {key: column for key, column in texts.items() if column in reading.sheet.paths}
    return {key: reading.sheet.values(column) for key, column in columns.items()}


def with_details(ratings: list[Rating], rows: list[Row], reading: Reading, by: Sequence[str]) -> list[Rating]:
    columns = {tag: found for tag in by if (found := columns_for(reading, tag))}
    replies = ("response_a", "response_b") if reading.having("response_a") else (REPLY, REPLY)
    has_lengths = bool(lengths_in(reading))

    def detailed(rating: Rating, row: Row) -> Rating:
        values = {tag: [row.text(f"#tag:{column}").strip() for column in found] for tag, found in columns.items()}
        context, a, b = (len(row.reply(key).strip()) for key in (CONTEXT, *replies))
        tags = {tag: of_both(found[0], found[-1]) for tag, found in values.items()}
        return rating._replace(tags=tags, lengths=(context, a, b) if has_lengths else None)

    return [detailed(rating, row) for rating, row in zip(ratings, rows, strict=True)]
