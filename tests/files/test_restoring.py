"""A restore replaces everything or nothing. CI runs these on PostgreSQL too."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client

from evaluation.models import Study
from groundhog_common.errors import InputError
from groundhog_common.web.database import prepare_database
from groundhog_web import migrations
from groundhog_web.backups.restoring import restore
from groundhog_web.backups.writing import write_backup
from groundhog_web.models import ApiToken
from modelzoo.models import TrainedModel
from tests.released.test_upgrade import EXPECTED, RELEASE
from tests.support.studies import make_study

pytestmark = pytest.mark.django_db(transaction=True)
BACKUP = RELEASE / "backup.zip"
MANIFEST = "groundhog-backup.json"
LATER_MIGRATION = """
from django.db import migrations

def rename_tokens(apps, editor):
    apps.get_model("groundhog_web", "ApiToken").objects.update(name="migrated")

class Migration(migrations.Migration):
    dependencies = [("groundhog_web", "{previous}")]
    operations = [migrations.RunPython(rename_tokens), migrations.RunSQL("ALTER TABLE auth_user ADD later integer")]
"""


@pytest.fixture
def home(settings):
    """With a study, a model and a key of its own."""
    make_study(name="mine")
    folder = TrainedModel.objects.create(pk=1, name="mine", ready=True, spec={}).folder
    folder.mkdir(parents=True)
    (folder / "weights").write_text("mine")
    (settings.HOME / "secret-key").write_text("mine")
    return settings.HOME


def assert_untouched(home):
    assert [study.name for study in Study.objects.all()] == ["mine"]
    files = [file for file in home.rglob("*") if file.is_file() and file.suffix not in (".lock", ".zip")]
    assert {str(f.relative_to(home)): f.read_text() for f in files} == {
        "models/1/weights": "mine",
        "secret-key": "mine",
    }


def edited_backup(file, member, content):
    with zipfile.ZipFile(BACKUP) as released, zipfile.ZipFile(file, "w") as edited:
        for name in released.namelist():
            if name != member or content is not None:
                edited.writestr(name, content if name == member else released.read(name))
    return file


@pytest.fixture
def later_release(settings, tmp_path, monkeypatch):
    """It has a migration that changes rows and cannot be reversed."""
    folder = Path(shutil.copytree(migrations.__path__[0], tmp_path / "later_migrations"))
    (folder / "9000_later.py").write_text(LATER_MIGRATION.format(previous=max(folder.glob("0*.py")).stem))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"groundhog_web": folder.name}
    yield
    del sys.modules[folder.name]
    if MigrationRecorder(connection).migration_qs.filter(name="9000_later").delete()[0]:
        connection.cursor().execute("ALTER TABLE auth_user DROP later")


def test_an_old_backup_only_goes_forwards_and_through_each_data_step(later_release, home):
    prepare_database()
    earlier = restore(BACKUP, replace=True)
    assert [token.name for token in ApiToken.objects.all()] == ["migrated"]
    assert Study.objects.count() == 5
    assert [file.name for file in (home / "models" / "1").iterdir()] == ["groundhog.json"]
    assert (home / "secret-key").read_bytes() == zipfile.Path(BACKUP, "secret-key").read_bytes()
    assert (home / "secret-key").stat().st_mode & 0o077 == 0
    assert zipfile.Path(earlier, "models/1/weights").read_text() == "mine"


def test_what_no_export_shows_is_restored_too(tmp_path):
    restore(BACKUP, replace=False)
    assert Client().login(username="admin", password=EXPECTED["password"])
    write_backup(tmp_path / "again.zip")
    with zipfile.ZipFile(tmp_path / "again.zip") as again:
        rows = b"".join(map(again.read, again.namelist())).decode()
    for typed in ("corrected after closing", "Ann told me the answer", "See my mail", "A mistake", "Only one answers."):
        assert typed in rows


def test_an_incomplete_backup_is_refused_before_anything_changes(home, tmp_path):
    for member, content, message in (
        ("secret-key", None, "has no secret-key"),
        ("secret-key", "", "has no secret-key"),
        ("database/evaluation.rating.jsonl", None, "has no database/evaluation.rating.jsonl"),
        (MANIFEST, "{", "is damaged"),
        (MANIFEST, json.dumps({"format": 1}), "is damaged"),
        (MANIFEST, json.dumps({"format": 1, "migrations": []}), "is damaged"),
        (MANIFEST, json.dumps({"format": 2}), "newer GroundHog"),
    ):
        with pytest.raises(InputError, match=message):
            restore(edited_backup(tmp_path / "edited.zip", member, content), replace=True)
        assert_untouched(home)


def test_a_flipped_bit_gives_a_message(home, tmp_path):
    whole, file = BACKUP.read_bytes(), tmp_path / "flipped.zip"
    directory = whole.index(b"PK\x01\x02")
    for place in [*range(0, len(whole), 997), *range(directory, directory + 46), *range(len(whole) - 22, len(whole))]:
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        # A bit that nothing reads, as in a date, leaves the backup whole.
        with pytest.raises(InputError, match=r"damaged|not a whole|already has data"):
            restore(file, replace=False)
        with pytest.raises(InputError):
            write_backup(file)
    assert_untouched(home)


def test_rows_that_do_not_fit_together_leave_the_old_data(home, tmp_path):
    with pytest.raises(InputError, match="Nothing was replaced"):
        restore(edited_backup(tmp_path / "edited.zip", "database/evaluation.item.jsonl", ""), replace=True)
    assert_untouched(home)


def test_a_failure_among_the_files_leaves_the_old_data(home, monkeypatch):
    rename = Path.rename

    def failing_for_parsers(source, target):
        if target == home / "parsers":
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing_for_parsers)
    with pytest.raises(InputError, match="No space left"):
        restore(BACKUP, replace=True)
    assert_untouched(home)


def test_a_home_that_lost_a_models_files_can_be_restored(home):
    shutil.rmtree(home / "models")
    assert restore(BACKUP, replace=True).exists()
    assert (home / "models" / "1" / "groundhog.json").exists()
