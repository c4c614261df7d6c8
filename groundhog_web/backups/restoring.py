"""Puts a backup in the place of a home's data: all of it, or nothing."""

import sqlite3
import tempfile
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from evaluation.models import Study
from groundhog_common import environment
from groundhog_common.errors import InputError
from groundhog_common.web.database import migration_lock, open_database, prepare_database
from groundhog_web.backups import loading
from groundhog_web.backups.layout import FOLDERS
from groundhog_web.backups.reading import Backup, open_backup
from groundhog_web.backups.writing import write_backup
from groundhog_web.models import ApiToken
from groundhog_web.server import server_is_running
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Parser, TrainedModel
from modelzoo.workflows.artifacts import flush_to_disk

STILL_RUNNING = "Stop the server and the workers first."
REPLACED = (*FOLDERS, "jobs", environment.SECRET_FILE)


def restore(file: Path, *, replace: bool) -> Path | None:
    """Returns the backup that it made of the data that it replaced, if there was any."""
    if server_is_running():
        raise InputError(STILL_RUNNING)
    with open_backup(file) as backup:
        earlier = keep_what_is_there(replace)
        try:
            scratch = tempfile.TemporaryDirectory(prefix="restoring-", dir=settings.HOME, ignore_cleanup_errors=True)
            with migration_lock(), scratch:
                replace_everything(backup, Path(scratch.name))
        except (OSError, sqlite3.Error, *loading.LOADING_ERRORS) as error:
            kept = f" A copy of the data is also in {earlier}." if earlier else ""
            raise InputError(f"Could not restore {file} ({str(error).strip()}). Nothing was replaced.{kept}") from error
    return earlier


def keep_what_is_there(replace: bool) -> Path | None:
    open_database()
    has_files = any(any((settings.HOME / folder).glob("*")) for folder in FOLDERS)
    if not has_files and not connection.introspection.table_names():
        return None
    prepare_database()
    if queue.live_workers().exists():
        raise InputError(STILL_RUNNING)
    if not has_files and not has_rows():
        return None
    if not replace:
        raise InputError(f"{settings.HOME} or its database already has data. Use an empty one, or add --replace.")
    earlier = settings.HOME / "backups" / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip"
    earlier.parent.mkdir(exist_ok=True)
    write_backup(earlier, models_may_be_missing=True)  # their loss may be the reason for this restore
    return earlier


def has_rows() -> bool:
    tables = (Study.objects, Corpus.objects, TrainedModel.objects, Parser.objects, ApiToken.objects)
    return any(table.exists() for table in tables) or User.objects.exclude(password__startswith="!").exists()


def replace_everything(backup: Backup, scratch: Path) -> None:
    """The database changes last, so until then a failure only has files to move back."""
    new, old = scratch / "new", scratch / "old"
    new.mkdir()
    old.mkdir()
    backup.archive.extractall(new, [name for name in backup.archive.namelist() if name.partition("/")[0] in FOLDERS])
    environment.write_secret_key(new, backup.secret_key)
    flush_to_disk(new)
    with ExitStack() as undo:
        with loading.empty_database(scratch):
            loading.load(backup)
            for name in REPLACED:
                move(settings.HOME / name, old / name, undo)
                move(new / name, settings.HOME / name, undo)
        undo.pop_all()


def move(source: Path, target: Path, undo: ExitStack) -> None:
    if source.exists() or source.is_symlink():
        source.rename(target)
        undo.callback(target.rename, source)
