from collections.abc import Iterator
from typing import Any

from django.db.models import Max, QuerySet


def in_chunks(rows: QuerySet[Any, Any], size: int = 500) -> Iterator[Any]:
    """The rows that exist now, by primary key, in short queries: flat memory, no duplicates and no long lock.

    For a values() query, `pk` must be among the values.
    """
    last, end = 0, rows.model._default_manager.aggregate(end=Max("pk"))["end"] or 0
    while chunk := list(rows.filter(pk__gt=last, pk__lte=end).order_by("pk")[:size]):
        yield from chunk
        last = chunk[-1]["pk"] if isinstance(chunk[-1], dict) else chunk[-1].pk
