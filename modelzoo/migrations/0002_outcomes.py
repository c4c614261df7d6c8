import re
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

COLOUR_OR_MOVE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def clean_logs(apps: Any, schema_editor: Any) -> None:
    lines = apps.get_model("modelzoo", "LogLine").objects.using(schema_editor.connection.alias)
    for line in lines.filter(text__contains="\x1b"):
        line.text = COLOUR_OR_MOVE.sub("", line.text)
        line.save(update_fields=["text"])


class Migration(migrations.Migration):
    dependencies = [
        ("modelzoo", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="group",
            field=models.UUIDField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="outcome",
            field=models.CharField(default="answered", max_length=10),
        ),
        migrations.AddField(
            model_name="reply",
            name="raw",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AlterField(
            model_name="experiment",
            name="corpus",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="experiments",
                to="modelzoo.corpus",
            ),
        ),
        migrations.RunPython(clean_logs, migrations.RunPython.noop),
    ]
