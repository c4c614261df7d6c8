"""Opens a backup, and checks all of it before any of it is used."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db.migrations.loader import MigrationLoader

from groundhog_common.environment import SECRET_FILE
from groundhog_common.errors import InputError
from groundhog_web.backups.layout import FORMAT, MANIFEST, member_for, tables

# What zipfile raises depends on where the damage is: in a size, a name, a flag or the data.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
Migration = tuple[str, str]


@dataclass(frozen=True)
class Backup:
    archive: zipfile.ZipFile
    migrations: list[Migration]  # each app's latest, when the backup was made
    secret_key: str


@contextmanager
def open_backup(file: Path) -> Iterator[Backup]:
    try:
        archive = zipfile.ZipFile(file)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except ZIP_ERRORS as error:
        raise InputError(f"{file} is not a whole GroundHog backup.") from error
    with archive:
        try:
            backup = checked(archive, file)
        except (*ZIP_ERRORS, KeyError, TypeError) as error:
            raise InputError(f"{file} is damaged ({error}). Use another copy.") from error
        yield backup


def checked(archive: zipfile.ZipFile, file: Path) -> Backup:
    members = set(archive.namelist())
    if MANIFEST not in members:
        raise InputError(f"{file} is not a whole GroundHog backup.")
    if damaged := archive.testzip():
        raise InputError(f"{file} is damaged, at {damaged}. Use another copy.")

    newer = InputError(f"{file} was made by a newer GroundHog. Upgrade to restore it.")
    manifest, loader = json.loads(archive.read(MANIFEST)), MigrationLoader(None)
    if manifest["format"] > FORMAT:
        raise newer
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if not set(migrations) <= loader.graph.nodes.keys():
        raise newer

    expected = {member_for(model) for model in tables(loader.project_state(migrations).apps)}
    if missing := expected - members:
        raise InputError(f"{file} is damaged: it has no {min(missing)}. Use another copy.")
    if unknown := {member for member in members if member.startswith("database/")} - expected:
        raise InputError(f"{file} is damaged: {MANIFEST} does not account for {min(unknown)}. Use another copy.")
    key = archive.read(SECRET_FILE).decode("ascii").strip() if SECRET_FILE in members else ""
    if not key:
        raise InputError(f"{file} is damaged: it has no {SECRET_FILE}, which raters' links need. Use another copy.")
    return Backup(archive, migrations, key)
