from typing import Any

from django.db import migrations
from django.db.models import Q
from django.utils import timezone


def begin_counting(apps: Any, schema_editor: Any) -> None:
    """As a change, which the server or the next reader completes."""
    studies = apps.get_model("evaluation", "Study").objects.filter(places_filled__gt=0)
    for study in studies.filter(Q(stop_when_decided=True) | Q(find_best=True)):
        now = timezone.now()
        change = study.changes.create(title="Upgrading the study", begun_at=now, worked_at=now, total=study.task_count)
        change.steps.create(action="recount", cursor=-1, rows=study.task_count)
        study.changing = True
        study.save(update_fields=["changing"])


def move_texts(apps: Any, schema_editor: Any) -> None:
    shown_before = apps.get_model("evaluation", "ShownBefore")
    for one in apps.get_model("evaluation", "Round").objects.filter(number__gt=1):
        shown_before.objects.bulk_create(shown_before(round=one, text=text) for text in one.texts_before)


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0011_changes_and_tallies")]
    operations = [migrations.RunPython(begin_counting), migrations.RunPython(move_texts)]
