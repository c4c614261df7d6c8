import json
import shutil
import tempfile
import zipfile
import zlib
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from evaluation.models import Study
from groundhog_web import environment
from groundhog_web.backups.layout import FOLDERS, FORMAT, MANIFEST, member_for, tables
from groundhog_web.backups.writing import is_backup, write_backup
from groundhog_web.core.errors import InputError
from groundhog_web.models import ApiToken
from groundhog_web.server import server_is_running
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Parser, TrainedModel


def has_data() -> bool:
    rows = (Study.objects, Corpus.objects, TrainedModel.objects, Parser.objects, ApiToken.objects)
    files = any(any((settings.HOME / folder).glob("*")) for folder in FOLDERS)
    return files or any(table.exists() for table in rows) or User.objects.exclude(password__startswith="!").exists()


def restore(file: Path, *, replace: bool) -> Path | None:
    """Returns the backup that it made of the data that it replaced, if there was any."""
    if server_is_running() or queue.live_workers().exists():
        raise InputError("Stop the server and the workers first.")
    try:
        if not is_backup(file):
            raise InputError(f"{file} is not a whole GroundHog backup.")
        with zipfile.ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=settings.HOME) as staging:
            targets = check(archive, file.name)
            earlier = keep_what_is_there(replace)
            archive.extractall(staging, [n for n in archive.namelist() if PurePosixPath(n).parts[0] in FOLDERS])
            load_database(archive, targets)
            environment.write_secret_key(settings.HOME, archive.read(environment.SECRET_FILE).decode("ascii"))
            for folder in (*FOLDERS, "jobs"):
                shutil.rmtree(settings.HOME / folder, ignore_errors=True)
                if Path(staging, folder).exists():
                    Path(staging, folder).rename(settings.HOME / folder)
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Could not restore {file}: {error}.") from error
    call_command("migrate", verbosity=0, interactive=False)
    return earlier


def check(archive: zipfile.ZipFile, name: str) -> list[tuple[str, str]]:
    """The migrations that the backup was made at."""
    if damaged := archive.testzip():
        raise InputError(f"{name} is damaged, at {damaged}.")
    manifest = json.loads(archive.read(MANIFEST))
    targets = [(app, migration) for app, migration in manifest["migrations"]]
    if manifest["format"] > FORMAT or not set(targets) <= MigrationExecutor(connection).loader.graph.nodes.keys():
        raise InputError(f"{name} was made by a newer GroundHog. Upgrade to restore it.")
    return targets


def keep_what_is_there(replace: bool) -> Path | None:
    if not has_data():
        return None
    if not replace:
        raise InputError(f"{settings.HOME} or its database already has data. Use an empty one, or add --replace.")
    earlier = settings.HOME / "backups" / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip"
    earlier.parent.mkdir(exist_ok=True)
    write_backup(earlier)
    return earlier


def load_database(archive: zipfile.ZipFile, targets: list[tuple[str, str]]) -> None:
    """Into the schema that the backup had; the caller then migrates it to today's."""
    executor = MigrationExecutor(connection)
    executor.migrate(targets)
    models = tables(executor.loader.project_state(targets).apps)
    names = [model._meta.db_table for model in models]
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), names, allow_cascade=True):
            cursor.execute(statement)
        for model in models:
            load_table(archive, model)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def load_table(archive: zipfile.ZipFile, model: Any) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now_add = False  # these classes are the migration's own copies
    with archive.open(member_for(model)) as member:
        rows = (model(**{name: fields[name].to_python(v) for name, v in json.loads(line).items()}) for line in member)
        while batch := list(islice(rows, 500)):
            model._base_manager.bulk_create(batch)
