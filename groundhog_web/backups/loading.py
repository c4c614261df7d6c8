"""Builds a database from a backup's rows, which takes the old one's place only when it is whole."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from groundhog_common.web.database import copy_sqlite
from groundhog_web.backups.layout import member_for, tables
from groundhog_web.backups.reading import Backup, Migration

LOADING_ERRORS = (DatabaseError, ValidationError, KeyError, TypeError, ValueError)


def empty_database(scratch: Path) -> AbstractContextManager[None]:
    """Inside the block the database has no tables. If the block fails, the old database is as it was."""
    return empty_sqlite(scratch / "draft.sqlite3") if connection.vendor == "sqlite" else empty_postgresql()


@contextmanager
def empty_sqlite(draft: Path) -> Iterator[None]:
    """Django cannot migrate SQLite inside a transaction, so the work is done in another file."""
    real = connection.settings_dict["NAME"]
    connection.close()
    connection.settings_dict["NAME"] = draft
    try:
        yield
        copy_sqlite(Path(real))  # one transaction, unlike moving a file that has a journal beside it
    finally:
        connection.close()
        connection.settings_dict["NAME"] = real


@contextmanager
def empty_postgresql() -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        models: list[Any] = [*apps.get_models(include_auto_created=True), MigrationRecorder.Migration]
        for model in models:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(model._meta.db_table)} CASCADE")
        yield


def load(backup: Backup) -> None:
    """Builds the schema that the backup had, fills it, and migrates it to today's."""
    models = tables(migrate_to(backup.migrations))
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            load_table(backup.archive, model)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    migrate_to(MigrationExecutor(connection).loader.graph.leaf_nodes())
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def migrate_to(targets: list[Migration]) -> Any:
    """Returns the registry of the models as they are then."""

    def check_rows(*_: Any) -> None:
        # Within one transaction, PostgreSQL alters no table whose rows still await their deferred checks.
        if connection.vendor == "postgresql":
            connection.check_constraints()

    check_rows()
    return MigrationExecutor(connection, progress_callback=check_rows).migrate(targets).apps


def load_table(archive: zipfile.ZipFile, model: Any) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False  # these classes are the migration's own copies
    with archive.open(member_for(model)) as member:
        rows = (model(**{name: fields[name].to_python(v) for name, v in json.loads(line).items()}) for line in member)
        while batch := list(islice(rows, 500)):
            model._base_manager.bulk_create(batch)
