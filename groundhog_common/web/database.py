"""Checks the database and brings it up to date before a command runs."""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from groundhog_common.disks import check_locks
from groundhog_common.errors import InputError


def migration_lock() -> FileLock:
    return FileLock(settings.HOME / "migrate.lock")


def open_database() -> None:
    """Refuses a database that is not safe to use."""
    if connection.vendor == "sqlite":
        check_locks(Path(connection.settings_dict["NAME"]), "set DATABASE_URL to use PostgreSQL")
    if settings.EMBEDDED_QUEUE:
        check_locks(settings.QUEUE_FILE, "set GROUNDHOG_BROKER_URL to use Redis")
    try:
        with migration_lock():  # connecting may switch the journal mode, which two processes cannot do at once
            connection.ensure_connection()
    except OperationalError:
        raise  # out of reach, which is not damage
    except DatabaseError as error:
        raise InputError(
            f"The database {connection.settings_dict['NAME']} is damaged ({error}). "
            "Restore a backup into an empty home."
        ) from error


def prepare_database() -> None:
    open_database()
    with migration_lock():
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        if any(name not in executor.loader.graph.nodes for name in applied if name[0] in executor.loader.migrated_apps):
            raise InputError("This database was written by a newer GroundHog. Upgrade to open it.")
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if applied and connection.vendor == "sqlite":
            copy = settings.HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
            print(f"Upgrading the database. A copy of the old one is in {copy}.", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False)


def copy_sqlite(target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


def empty_sqlite_log() -> None:
    """SQLite overwrites deleted rows (see sqlite_pragmas), but its log keeps earlier copies of their pages."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    # It holds up every writer while it waits for readers, so it waits little, and gives way to a long one at last.
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0.05)) as database:
        for _ in range(10):
            database.execute("PRAGMA wal_checkpoint(PASSIVE)")
            if not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return
            time.sleep(0.1)
