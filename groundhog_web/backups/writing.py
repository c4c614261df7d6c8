import io
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from evaluation.models import Study
from groundhog_common.environment import SECRET_FILE
from groundhog_common.errors import InputError
from groundhog_web.backups.layout import APPS, FORMAT, MANIFEST, member_for, tables
from groundhog_web.backups.reading import ZIP_ERRORS
from modelzoo.models import Corpus, Parser, TrainedModel


@contextmanager
def snapshot() -> Iterator[None]:
    """One moment's view of the database, which holds up no rater."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def key_in(file: Path) -> str | None:
    """None unless the file is a backup whose key can be read."""
    with suppress(KeyError, *ZIP_ERRORS), zipfile.ZipFile(file) as archive:
        if MANIFEST in archive.namelist():
            return archive.read(SECRET_FILE).decode("ascii")
    return None


def check_replaceable(file: Path) -> None:
    """Run in the wrong home, or in place of `restore`, a backup must not destroy the only good copy."""
    key = key_in(file)
    if key is None:
        raise InputError(f"{file} exists and is not a backup, or is a damaged one. Choose another name.")
    if key != settings.SECRET_KEY or not (Study.objects.exists() or Corpus.objects.exists()):
        raise InputError(
            f"{file} is kept: it is another home's backup, or this database is empty. "
            "Check GROUNDHOG_HOME and DATABASE_URL, or choose another name."
        )


def write_backup(file: Path, *, models_may_be_missing: bool = False) -> None:
    if file.exists():
        check_replaceable(file)
    draft = file.with_name(f"{file.name}.{os.getpid()}.part")
    try:
        draft.touch(mode=0o600)  # it holds the secret key
        with draft.open("wb") as stream:
            with zipfile.ZipFile(
                stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                fill(archive, models_may_be_missing)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    except OSError as error:
        raise InputError(f"Could not write the backup {file}: {error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def fill(archive: zipfile.ZipFile, models_may_be_missing: bool) -> None:
    with snapshot():
        for model in tables(apps):
            with io.TextIOWrapper(archive.open(member_for(model), "w", force_zip64=True), encoding="utf-8") as member:
                rows = model._base_manager.order_by("pk").values().iterator(1000)
                member.writelines(json.dumps(row, default=str) + "\n" for row in rows)
        folders = [model.folder for model in TrainedModel.objects.filter(ready=True)]
        folders += [parser.folder for parser in Parser.objects.filter(ready=True)]
    for folder in [*folders, *settings.HOME.glob("pretrained")]:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                archive.write(file, file.relative_to(settings.HOME), zipfile.ZIP_STORED)
        if not (folder.is_dir() or models_may_be_missing):
            raise InputError(f"{folder} is missing. If its model was deleted just now, back up again.")
    archive.writestr(SECRET_FILE, settings.SECRET_KEY)  # raters' links are signed with it
    migrations = [node for node in MigrationLoader(connection).graph.leaf_nodes() if node[0] in APPS]
    archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "migrations": migrations}))
