from typing import TypeVar

from django.db.models import Model, QuerySet

from groundhog_common.errors import InputError
from groundhog_common.text import listed, storable

M = TypeVar("M", bound=Model)


def named(rows: QuerySet[M], name: str, kind: str) -> M:
    row = rows.filter(name=storable(name)).first()
    if row is None:
        known = listed(list(rows.order_by("name").values_list("name", flat=True)), 10)
        raise InputError(
            f"There is no {kind} named {name!r}. " + (f"There is: {known}." if known else "There is none yet.")
        )
    return row
