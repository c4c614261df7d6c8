"""Long work on the database, in short transactions. SQLite has one write lock, which every rater needs."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from operator import itemgetter
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Expression, QuerySet, Value
from django.db.models.functions import Length

T = TypeVar("T")
Writing = Callable[[], AbstractContextManager[Any]]  # opens a transaction
PORTION = 400  # rows of an ordinary size
CHARACTERS_IN_A_ROW = 2000  # a longer text counts as several rows
REST_SECONDS = 0.01  # long enough for an urgent_transaction to get its turn
ONE = Value(1)


class Turns:
    """After each transaction, it leaves the lock to others for a moment."""

    def __init__(self) -> None:
        self.rests_until = 0.0

    @contextmanager
    def take(self, writing: Writing = transaction.atomic) -> Iterator[None]:
        time.sleep(max(self.rests_until - time.monotonic(), 0))
        with writing():
            yield
        if connection.vendor == "sqlite":  # PostgreSQL hands a lock to whoever has waited longest
            self.rests_until = time.monotonic() + REST_SECONDS


def portions(
    rows: Iterable[T], weight: Callable[[T], int] = lambda row: 1, most: int | None = None
) -> Iterator[list[T]]:
    portion: list[T] = []
    total = 0
    for row in rows:
        portion.append(row)
        total += weight(row)
        if total >= (most or PORTION):
            yield portion
            portion, total = [], 0
    if portion:
        yield portion


def weight_of_cells(row: Iterable[object]) -> int:
    return 1 + sum([len(cell) for cell in row if type(cell) is str]) // CHARACTERS_IN_A_ROW


def weight_of_columns(*columns: str | Expression) -> Any:
    """The same in SQL. None of them may be NULL."""
    return 1 + sum(map(Length, columns), Value(0)) / CHARACTERS_IN_A_ROW


class Walk:
    """Goes through a table a portion at a time. Its cursor can be stored, to go on after a kill."""

    def __init__(self, cursor: int = -1) -> None:
        self.cursor, self.taken, self.ended = cursor, 0, False

    def next(self, rows: QuerySet[Any], key: str = "pk", weight: Any = ONE) -> list[int]:
        """The ids of the next portion. An index must give `rows` in the order of `key`, or each call reads them all."""
        portion = self.take(rows.filter(**{f"{key}__gt": self.cursor}).order_by(key).values_list(weight, "id", key))
        self.cursor = portion[-1][2] if portion else self.cursor
        return [row[1] for row in portion]

    def any(self, rows: QuerySet[Any], weight: Any = ONE) -> list[int]:
        """In no order, for work that takes each portion out of `rows`."""
        return [pk for _, pk in self.take(rows.values_list(weight, "id"))]

    def take(self, weighed: QuerySet[Any, Any]) -> list[Any]:
        # A few at a time, since weighing a text reads it.
        with closing(weighed[:PORTION].iterator(chunk_size=50)) as rows:  # type: ignore[type-var]
            portion: list[Any] = next(portions(rows, itemgetter(0)), [])
        self.taken, self.ended = len(portion), sum(row[0] for row in portion) < PORTION
        return portion
