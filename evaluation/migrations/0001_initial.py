import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import evaluation.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("dialogue", models.TextField()),
                ("answers", models.PositiveIntegerField()),
                ("speaker", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("turns", models.JSONField()),
                ("grounding", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("handle", models.CharField(default=evaluation.models.new_handle, max_length=16, unique=True)),
                ("link_version", models.PositiveIntegerField(default=1)),
                ("revoked", models.BooleanField(default=False)),
                ("exclusion", models.TextField(blank=True)),
                ("served", models.PositiveIntegerField(default=0)),
                ("rated", models.PositiveIntegerField(default=0)),
                ("answered", models.PositiveIntegerField(default=0)),
                ("checks_served", models.PositiveIntegerField(default=0)),
                ("cursor", models.PositiveIntegerField(default=0)),
                ("lean", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("building", "Building"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                            ("decided", "Decided"),
                        ],
                        default="building",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("report", models.JSONField(blank=True, default=list)),
                ("rubric_fields", models.JSONField(default=dict)),
                ("rubric_version", models.PositiveIntegerField(default=1)),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Fixes the sample and its order.",
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                    ),
                ),
                (
                    "ratings_per_pair",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="Each from a different rater. More dialogues tell you more than more ratings per pair.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "percent_twice",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="With one rating per pair, this is what measures agreement.",
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="percent of pairs rated twice",
                    ),
                ),
                (
                    "rater_cap",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Leave it empty for no cap.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="most pairs per rater",
                    ),
                ),
                (
                    "check_every",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Pairs, such as 20. A check sets a reply beside one from another dialogue. Empty for none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="one attention check in every",
                    ),
                ),
                (
                    "markdown",
                    models.BooleanField(
                        default=False, help_text="HTML, links and images stay text.", verbose_name="render Markdown"
                    ),
                ),
                (
                    "stop_when_decided",
                    models.BooleanField(
                        default=False,
                        help_text="For two systems: the study closes itself once one is clearly preferred.",
                    ),
                ),
                ("pair_count", models.PositiveIntegerField(default=0)),
                ("practice_count", models.PositiveIntegerField(default=0)),
                ("places", models.PositiveIntegerField(default=0)),
                ("places_filled", models.PositiveIntegerField(default=0)),
                ("revision", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("main", "Main"), ("practice", "Practice"), ("check", "Check")],
                        default="main",
                        max_length=10,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("identical", models.BooleanField(default=False)),
                ("longer", models.SmallIntegerField(default=0)),
                ("needed", models.PositiveSmallIntegerField(default=0)),
                ("filled", models.PositiveSmallIntegerField(default=0)),
                ("free", models.PositiveSmallIntegerField(default=0)),
                ("planned", models.PositiveIntegerField(default=0)),
                ("expected", models.SmallIntegerField(null=True)),
                ("feedback", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pairs", to="evaluation.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExclusionEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField(blank=True)),
                ("by", models.TextField()),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusion_events",
                        to="evaluation.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("left", models.SmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("held", "Held"), ("lapsed", "Lapsed"), ("rated", "Rated"), ("skipped", "Skipped")],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("served_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
                ("skip_reason", models.TextField(blank=True)),
                (
                    "pair",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="evaluation.pair",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="evaluation.rater",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="evaluation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("preference", models.SmallIntegerField()),
                ("scores", models.JSONField()),
                ("comment", models.TextField(blank=True)),
                ("rated_at", models.DateTimeField()),
                ("seconds", models.FloatField()),
                ("late", models.BooleanField(default=False)),
                ("after_close", models.BooleanField(default=False)),
                ("counted", models.BooleanField(default=False)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rating", to="evaluation.assignment"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OtherAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("preference", models.SmallIntegerField()),
                ("scores", models.JSONField()),
                ("comment", models.TextField(blank=True)),
                ("rated_at", models.DateTimeField()),
                ("after_close", models.BooleanField(default=False)),
                (
                    "rating",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="evaluation.rating",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Response",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("shown", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="responses", to="evaluation.item"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pair",
            name="a",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.response"
            ),
        ),
        migrations.AddField(
            model_name="pair",
            name="b",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.response"
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="pair",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="pairs", to="evaluation.study"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="evaluation.study"
            ),
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("source", models.JSONField(default=dict)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="systems", to="evaluation.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="response",
            name="system",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="responses", to="evaluation.system"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_rater_per_name"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["study", "kind", "position"], name="evaluation__study_i_e566b3_idx"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("free__gt", 0)), fields=["study", "position"], name="pairs_with_a_free_place"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["study", "state", "seen_at"], name="evaluation__study_i_609c63_idx"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("pair", "rater"), name="one_assignment_per_pair_and_rater"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("rater", "number"), name="one_assignment_per_number"),
        ),
    ]
