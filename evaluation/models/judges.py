"""Models and metrics. Their answers have tables of their own, so that they can never be counted as people's."""

from django.db import models
from django.db.models import Q

from evaluation.models.studies import Study
from evaluation.models.tasks import Task
from evaluation.models.texts import Output


class Judge(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    name = models.TextField()
    source = models.JSONField(default=dict)  # a file, a model or a metric, with its settings
    rubric_version = models.PositiveIntegerField(default=1, db_default=1)  # that it was last given
    revision = models.PositiveBigIntegerField(default=0, db_default=0)  # rises with every change to its answers
    job = models.PositiveBigIntegerField(null=True)  # the id of the last that ran it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_judge_per_name")]


class JudgeAnswer(models.Model):
    """About a task, or about one output."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="answers")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="+")
    output = models.ForeignKey(Output, models.CASCADE, null=True, related_name="+")
    left = models.SmallIntegerField(default=0)  # A or B; 0 where it was shown no order
    answers = models.JSONField(default=dict)  # see judges/stored.py
    text = models.TextField(blank=True, default="", db_default="")  # what a model wrote, or why it wrote nothing
    failed = models.BooleanField(default=False, db_default=False)  # the request did, so the next run repeats it

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(task=None) ^ Q(output=None), name="judged_a_task_or_an_output"),
            models.UniqueConstraint(fields=["judge", "task", "left"], name="one_judgement_per_task_and_order"),
            models.UniqueConstraint(fields=["judge", "output"], name="one_judgement_per_output"),
        ]
