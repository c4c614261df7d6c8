import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0009_fill_seen_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="Matchup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("possible", models.PositiveIntegerField()),
                ("chosen", models.PositiveIntegerField(default=0)),
                ("start", models.PositiveIntegerField()),
                ("lap", models.PositiveIntegerField()),
                ("cursor", models.PositiveIntegerField(default=0)),
                ("dialogues", models.PositiveIntegerField(default=0)),
                ("lead", models.FloatField(default=0)),
                ("for_a", models.FloatField(default=0)),
                ("for_b", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("answer", models.JSONField(null=True)),
                ("by", models.TextField()),
                ("at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="task",
            name="one_task_per_pair",
        ),
        migrations.AddField(
            model_name="item",
            name="position",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="judge",
            name="job",
            field=models.PositiveBigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="judge",
            name="revision",
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="judge",
            name="rubric_version",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="judgeanswer",
            name="failed",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="judgeanswer",
            name="text",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="rating",
            name="after_round",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="rating",
            name="extra",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="round",
            name="erased_after_end",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="round",
            name="excluded_before_end",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="round",
            name="extra",
            field=models.PositiveSmallIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="round",
            name="kind",
            field=models.CharField(db_default="first", default="first", max_length=20),
        ),
        migrations.AddField(
            model_name="round",
            name="sealed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="shown_before",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="round",
            name="status",
            field=models.CharField(blank=True, db_default="", default="", max_length=20),
        ),
        migrations.AddField(
            model_name="round",
            name="systems",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="study",
            name="find_best",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="For three or more systems: pairs are chosen as ratings come in, until one system is left.",
                verbose_name="find the best",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="round_count",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="task",
            name="extra",
            field=models.PositiveSmallIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="sealed",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="stand_in",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="judgeanswer",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("position__isnull", False)), fields=["study", "position"], name="items_to_draw_from"
            ),
        ),
        migrations.AddField(
            model_name="matchup",
            name="a",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.system"
            ),
        ),
        migrations.AddField(
            model_name="matchup",
            name="b",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.system"
            ),
        ),
        migrations.AddField(
            model_name="matchup",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="matchups", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="matchup",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="evaluation.matchup"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(condition=models.Q(("stand_in", True)), fields=["study", "needed"], name="stand_ins"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "main"), ("stand_in", False)), fields=("a", "b"), name="one_task_per_pair"
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="task",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="ruling", to="evaluation.task"
            ),
        ),
        migrations.AddConstraint(
            model_name="matchup",
            constraint=models.UniqueConstraint(fields=("a", "b"), name="one_matchup_per_two_systems"),
        ),
    ]
