"""Model rows through SQL that is written once. For a simple query, the ORM spends ten times the database's time."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

from django.db import connections
from django.db.models import JSONField, Model
from django.db.models.base import ModelState


def select(models: dict[str, type[Model]], clauses: str, *values: object) -> list[Any] | None:
    """The first row, as an instance of each model. The keys of `models` are their aliases in `clauses`.

    A model that an outer join did not find is None.
    """
    rows = fetch(f"SELECT {', '.join(columns(*entry) for entry in models.items())} {clauses}", *values)
    if not rows:
        return None
    cells, connection = iter(rows[0]), connections["default"]
    return [instance_from(cells, model, connection) for model in models.values()]


def instance_from(cells: Iterator[Any], model: type[Model], connection: Any) -> Model | None:
    """Takes a cell for each of the model's fields."""
    fields = dict(zip(attribute_names(model), cells, strict=False))
    if fields["id"] is None:
        return None
    for name, column, convert in conversions(model):
        if fields[name] is not None:
            fields[name] = convert(fields[name], column, connection)
    # As unpickling makes one. The constructor would check each field in turn, and send two signals.
    instance = model.__new__(model)
    vars(instance).update(fields, _state=ModelState())
    instance._state.adding, instance._state.db = False, connection.alias
    return instance


def fetch(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def execute(statement: str, *values: Any) -> None:
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, values)


def blanks(count: int) -> str:
    return f"({', '.join(['%s'] * count)})"


def delete(model: Any, column: str, values: Sequence[int]) -> None:
    """Without looking for the rows that depend on these, which must be gone."""
    if values:
        execute(f"DELETE FROM {model._meta.db_table} WHERE {column} IN {blanks(len(values))}", *values)


def insert_many(model: Any, names: Sequence[str], rows: Sequence[Sequence[Any]], **in_all: Any) -> None:
    """The rows have values as the database takes them, JSON as text. `in_all` are the columns that they share."""
    into = "INSERT INTO {} ({}) VALUES".format(
        model._meta.db_table, ", ".join(f'"{name}"' for name in (*names, *in_all))
    )
    one, shared = blanks(len(names) + len(in_all)), tuple(in_all.values())
    whole = [(*row, *shared) for row in rows]
    with connections["default"].cursor() as cursor:
        if cursor.db.vendor == "sqlite":
            cursor.executemany(f"{into} {one}", whole)
        elif whole:  # psycopg2 would send each row by itself
            cursor.execute(f"{into} {', '.join([one] * len(whole))}", list(chain.from_iterable(whole)))


def analyze(*models: Any) -> None:
    """After many rows were added. PostgreSQL would plan as for small tables until it got round to this itself."""
    if connections["default"].vendor == "postgresql":
        execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")


def insert(row: Model) -> None:
    statement, fields = insertion(type(row))
    ((row.pk,),) = fetch(statement, *stored_values(row, fields))
    row._state.adding, row._state.db = False, "default"


def update(row: Model, *names: str) -> None:
    statement, fields = updating(type(row), names)
    execute(statement, *stored_values(row, fields), row.pk)


def stored_values(row: Model, fields: Sequence[Any]) -> list[Any]:
    connection = connections["default"]
    return [
        value if is_stored_as_it_is(value, field) else field.get_db_prep_save(value, connection)
        for field in fields
        for value in [getattr(row, field.attname)]
    ]


def is_stored_as_it_is(value: object, field: Any) -> bool:
    return type(value) in (int, bool, str) and not isinstance(field, JSONField)


@cache
def insertion(model: Any) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{field.column}"' for field in fields)
    return f"INSERT INTO {model._meta.db_table} ({names}) VALUES {blanks(len(fields))} RETURNING id", fields


@cache
def updating(model: Any, names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", fields


@cache
def columns(alias: str, model: Any) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


@cache
def attribute_names(model: Any) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@cache
def conversions(model: Any) -> list[tuple[str, Any, Any]]:
    """An attribute's name, its column and a converter, in the order in which they apply."""
    connection: Any = connections["default"]
    found = []
    for field in model._meta.concrete_fields:
        column = field.cached_col
        converters = connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        found += [(field.attname, column, convert) for convert in converters]
    return found
