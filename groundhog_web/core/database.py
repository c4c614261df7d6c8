"""Brings the database up to date before a command runs."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from groundhog_web.core.errors import InputError


def prepare_database() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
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
