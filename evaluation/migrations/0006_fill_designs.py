"""Every stored study is the paper's design with its own scales. Ids, handles and numbers stay as they are."""

from typing import Any

from django.db import migrations
from django.db.models import Count, F
from django.utils.text import slugify

PREFERENCE = {
    "type": "preference",
    "key": "preference",
    "name": "Preference",
    "text": "Which reply continues the conversation better?",
}
WITH_PREFERENCE = {
    "sqlite": "json_set(answers, '$.preference', preference)",
    "postgresql": "answers || jsonb_build_object('preference', preference)",
}


def fill(apps: Any, schema_editor: Any) -> None:
    tasks, ratings = (apps.get_model("evaluation", name).objects for name in ("Task", "Rating"))
    for table in ("evaluation_rating", "evaluation_otheranswer"):
        schema_editor.execute(f"UPDATE {table} SET answers = {WITH_PREFERENCE[schema_editor.connection.vendor]}")
    for preference in (-1, 0, 1):
        tasks.filter(expected_preference=preference).update(expected={"preference": preference})
    tested = ratings.filter(assignment__task__expected_preference__isnull=False)
    tested.update(passed=False)
    tested.filter(preference=F("assignment__task__expected_preference")).update(passed=True)
    apps.get_model("evaluation", "Item").objects.filter(tasks__kind="practice").update(practice=True)
    for study in apps.get_model("evaluation", "Study").objects.all():
        fill_study(apps, study)


def fill_study(apps: Any, study: Any) -> None:
    scales = [scale_for(criterion) for criterion in study.rubric_fields["criteria"]]
    study.rubric_fields = {"instructions": study.rubric_fields["instructions"], "questions": [*scales, PREFERENCE]}
    study.questions_since = version = study.rubric_version
    study.save()
    if version > 1:
        apps.get_model("evaluation", "Rating").objects.filter(assignment__study=study).update(rubric_version=version)
        history = apps.get_model("evaluation", "OtherAnswer").objects
        history.filter(rating__assignment__study=study).update(rubric_version=version)
    main = study.tasks.filter(kind="main")
    main.update(round=study.rounds.create(number=1, size=study.task_count, seed=study.seed))
    for side in ("a__system", "b__system"):
        for system, count in list(main.values_list(side).annotate(Count("pk"))):
            study.systems.filter(pk=system).update(task_count=F("task_count") + count)


def scale_for(criterion: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "scale",
        "key": slugify(criterion["name"].casefold().replace("_", " "), allow_unicode=True).replace("-", "_"),
        "name": criterion["name"],
        "text": criterion["definition"],
        "labels": criterion["labels"],
        "first": criterion["first"],
    }


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0005_designs")]
    operations = [migrations.RunPython(fill)]
