import io
import json
import zipfile

import pytest
from django.db.models import Sum

from evaluation.export.publication import publication_zip
from tests.support.commands import command
from tests.support.studies import as_csv

SYSTEMS = ("CANARY_7", "plover-2b", "tern-9b", "wren-1b")
RANKED = ("zebra", "horse", "otter", "heron")  # each system's word in `outputs_csv`, the best first


@pytest.fixture(autouse=True)
def database(db):
    pass


def better_side(rater):
    left, right = (RANKED.index(reply.split()[-1]) for reply in rater.replies)
    return "left" if left < right else "right"


def worse_side(rater):
    return {"left": "right", "right": "left"}[better_side(rater)]


def written(folder, rows, name="more.csv"):
    (folder / name).write_text(as_csv(rows), encoding="utf-8", newline="")
    return folder / name


def zipped(study):
    study.refresh_from_db()
    return zipfile.ZipFile(io.BytesIO(publication_zip(study).read()))


def analyzed_again(study, folder, *options):
    """The results JSON of the study's own export."""
    file = folder / "export.csv"
    file.write_text(command("study", "export", study.name)[0], encoding="utf-8", newline="")
    return json.loads(command("analyze", file, "--format", "json", *options)[0])


def check_counters(study):
    study.refresh_from_db()
    for task in study.tasks.filter(kind="main"):
        ratings = task.assignments.filter(rating__counted=True) | task.assignments.filter(rating__extra=True)
        kept = task.assignments.filter(state="held").count() + task.reservations.count()
        assert (task.filled, task.free) == (ratings.count(), max(task.needed - ratings.count() - kept, 0))
    totals = study.tasks.aggregate(places=Sum("needed"), filled=Sum("filled"))
    assert (study.places, study.places_filled) == (totals["places"], totals["filled"])
