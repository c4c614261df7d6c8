"""A study's items. Those without a task may be a million, so they are stored by plain SQL, and never as objects."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Model

from evaluation.importing.content import Content, Conversation, transcript
from evaluation.importing.entry import Tags
from evaluation.models import Item, Output, Study, System
from groundhog_common.turns import Turn

BATCH = 1000  # each in its own transaction, so that other studies' raters never wait long
MOST_PARAMETERS = 999  # in a statement, for older SQLite
ITEM_COLUMNS = ("key", "dialogue", "title", "grounding", "reference", "answers", "speaker", "turns", "tags")
OUTPUT_COLUMNS = ("item_id", "system_id", "text", "conversation", "shown")


class ItemRows(NamedTuple):
    item: Item
    outputs: dict[str, Output]  # by system


class Pooled(NamedTuple):
    """The fields of ITEM_COLUMNS, in their order, and each system's output."""

    key: str
    dialogue: str
    title: str
    grounding: str
    reference: str
    answers: int
    speaker: str
    turns: tuple[Turn, ...]
    tags: Tags
    contents: Mapping[str, Content]

    def as_rows(self, study: Study, systems: Mapping[str, System]) -> ItemRows:
        item = Item(study=study, **dict(zip(ITEM_COLUMNS, self, strict=False)))
        own = {name: content for name, content in self.contents.items() if name in systems}
        return ItemRows(item, {name: Output.of(content, item, systems[name]) for name, content in own.items()})


def store_pool(study: Study, systems: Sequence[System], pool: Iterable[Pooled]) -> None:
    system_ids, remaining = {system.name: system.pk for system in systems}, iter(pool)
    while batch := list(islice(remaining, BATCH)):
        items = [(*one[:-3], json.dumps(one.turns), json.dumps(one.tags), study.pk, False) for one in batch]
        with transaction.atomic():
            item_ids = dict(insert(Item, (*ITEM_COLUMNS, "study_id", "practice"), items, 'RETURNING "key", id'))
            outputs = [
                (item_ids[one.key], system_ids[name], *stored_form(content), "")
                for one in batch
                for name, content in one.contents.items()
                if name in system_ids
            ]
            insert(Output, OUTPUT_COLUMNS, outputs)


def stored_form(content: Content) -> tuple[str, str | None]:
    """As `Output.of` gives it."""
    if isinstance(content, Conversation):
        return transcript(content.turns), json.dumps(vars(content))
    return content, None


def insert(model: type[Model], columns: Sequence[str], rows: list[Any], returning: str = "") -> list[Any]:
    names, blanks = ", ".join(map(connection.ops.quote_name, columns)), f"({', '.join(['%s'] * len(columns))})"
    size = MOST_PARAMETERS // len(columns)
    returned: list[Any] = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            statement = (
                f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([blanks] * len(some))} {returning}"
            )
            cursor.execute(statement, [value for row in some for value in row])
            returned += cursor.fetchall() if returning else []
    return returned
