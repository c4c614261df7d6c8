"""Room for any design: one output or two, conversations, questions of any type, rounds and judges."""

import django.db.models.deletion
from django.db import migrations, models

import evaluation.questions.presets


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0004_tasks_and_outputs"),
    ]

    operations = [
        migrations.CreateModel(
            name="EarlierRubric",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("rubric_fields", models.JSONField()),
                ("replaced_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("source", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="JudgeAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("left", models.SmallIntegerField(default=0)),
                ("answers", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField()),
                ("seed", models.PositiveIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="practice",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="reference",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="item",
            name="tags",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="otheranswer",
            name="rubric_version",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="output",
            name="conversation",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="output",
            name="shown_conversation",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="passed",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="rubric_version",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="study",
            name="questions_since",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="system",
            name="task_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="expected",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="otheranswer",
            name="preference",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="output",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="outputs", to="evaluation.item"
            ),
        ),
        migrations.AlterField(
            model_name="output",
            name="system",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="outputs", to="evaluation.system"
            ),
        ),
        migrations.AlterField(
            model_name="rating",
            name="preference",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="study",
            name="rubric_fields",
            field=models.JSONField(default=evaluation.questions.presets.default_rubric),
        ),
        migrations.AlterField(
            model_name="task",
            name="b",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.output"
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="evaluation.item"
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="evaluation.study"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("task", "rater"), name="one_assignment_per_task_and_rater"),
        ),
        migrations.AddConstraint(
            model_name="output",
            constraint=models.UniqueConstraint(fields=("item", "system"), name="one_output_per_item_and_system"),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_system_per_name"),
        ),
        migrations.AddField(
            model_name="earlierrubric",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="earlier_rubrics", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="judges", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="judgeanswer",
            name="judge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="evaluation.judge"
            ),
        ),
        migrations.AddField(
            model_name="judgeanswer",
            name="output",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.output"
            ),
        ),
        migrations.AddField(
            model_name="judgeanswer",
            name="task",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.task"
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rounds", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="round",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="evaluation.round"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("free__gt", 0)), fields=["study", "position"], name="tasks_with_a_free_place"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("study", "kind", "position"), name="one_task_per_position"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "main")), fields=("a", "b"), name="one_task_per_pair"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("b", None), ("kind", "main")), fields=("a",), name="one_task_per_output"
            ),
        ),
        migrations.AddConstraint(
            model_name="earlierrubric",
            constraint=models.UniqueConstraint(fields=("study", "version"), name="one_rubric_per_version"),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_judge_per_name"),
        ),
        migrations.AddConstraint(
            model_name="judgeanswer",
            constraint=models.CheckConstraint(
                condition=models.Q(("task", None), ("output", None), _connector="XOR"),
                name="judged_a_task_or_an_output",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgeanswer",
            constraint=models.UniqueConstraint(
                fields=("judge", "task", "left"), name="one_judgement_per_task_and_order"
            ),
        ),
        migrations.AddConstraint(
            model_name="judgeanswer",
            constraint=models.UniqueConstraint(fields=("judge", "output"), name="one_judgement_per_output"),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_round_per_number"),
        ),
    ]
