import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0010_rounds_and_judges"),
    ]

    operations = [
        migrations.RenameField(model_name="round", old_name="shown_before", new_name="texts_before"),
        migrations.CreateModel(
            name="ShownBefore",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.JSONField()),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shown_before", to="evaluation.round"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField()),
                ("begun_at", models.DateTimeField(null=True)),
                ("worked_at", models.DateTimeField()),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=40)),
                ("cursor", models.BigIntegerField(null=True)),
                ("rows", models.PositiveBigIntegerField(default=0)),
                ("arguments", models.JSONField(default=dict)),
            ],
        ),
        migrations.AddField(
            model_name="matchup",
            name="revision",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="matchup",
            name="tally",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="study",
            name="changing",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="tally",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="task",
            name="entered",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="study",
            name="state",
            field=models.CharField(
                choices=[
                    ("building", "Building"),
                    ("open", "Open"),
                    ("paused", "Paused"),
                    ("closed", "Closed"),
                    ("decided", "Decided"),
                    ("deleting", "Deleting"),
                ],
                default="building",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "dialogue"], name="items_by_dialogue"),
        ),
        migrations.AddIndex(
            model_name="matchup",
            index=models.Index(fields=["study", "revision"], name="matchups_by_revision"),
        ),
        migrations.AddField(
            model_name="change",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="step",
            name="change",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="evaluation.change"
            ),
        ),
    ]
