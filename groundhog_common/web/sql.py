"""Model rows through SQL that is written once. For a simple query, the ORM spends ten times the database's time."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import connections
from django.db.models import Model


def select(models: dict[str, type[Model]], clauses: str, *values: object) -> list[Any] | None:
    """The first row, as an instance of each model. The keys of `models` are their aliases in `clauses`."""
    connection = connections["default"]
    rows = fetch(f"SELECT {', '.join(columns(*entry) for entry in models.items())} {clauses}", *values)
    if not rows:
        return None
    cells, instances = iter(rows[0]), []
    for model in models.values():
        fields = []
        for column, converters in conversions(model):
            value = next(cells)
            for convert in converters:
                value = convert(value, column, connection)
            fields.append(value)
        instance = model(*fields)
        instance._state.adding, instance._state.db = False, connection.alias
        instances.append(instance)
    return instances


def fetch(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def insert(row: Model) -> None:
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    names, slots = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({slots}) RETURNING id"
    ((row.pk,),) = fetch(statement, *stored_values(row, fields))
    row._state.adding, row._state.db = False, "default"


def update(row: Model, *names: str) -> None:
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    with connections["default"].cursor() as cursor:
        cursor.execute(
            f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s", [*stored_values(row, fields), row.pk]
        )


def stored_values(row: Model, fields: Sequence[Any]) -> list[Any]:
    connection = connections["default"]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


@cache
def columns(alias: str, model: Any) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


@cache
def conversions(model: Any) -> list[tuple[Any, list[Any]]]:
    connection: Any = connections["default"]
    found = (field.cached_col for field in model._meta.concrete_fields)
    return [(c, connection.ops.get_db_converters(c) + c.get_db_converters(connection)) for c in found]
