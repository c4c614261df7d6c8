"""What a rater is given: an item, with one output or two."""

from django.db import models
from django.db.models import Q

from evaluation.importing.content import Content, own_words, plain_text
from evaluation.models.studies import Matchup, Round, Study
from evaluation.models.texts import Item, Output
from evaluation.stats.bias import longer_of


class TaskKind(models.TextChoices):
    MAIN = "main"
    PRACTICE = "practice"
    CHECK = "check"


class Task(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks", db_index=False)
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="tasks")  # of a main task
    kind = models.CharField(max_length=10, choices=TaskKind, default=TaskKind.MAIN)
    position = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="tasks")
    a = models.ForeignKey(Output, models.CASCADE, related_name="+")
    b = models.ForeignKey(Output, models.CASCADE, null=True, related_name="+")
    identical = models.BooleanField(default=False)
    longer = models.SmallIntegerField(default=0)
    # In a study that finds the best, a task's pair is a stand-in until a rater is about to get it.
    stand_in = models.BooleanField(default=False, db_default=False)
    matchup = models.ForeignKey(Matchup, models.CASCADE, null=True, related_name="tasks")

    # Written by collecting/places.py alone.
    needed = models.PositiveSmallIntegerField(default=0)
    filled = models.PositiveSmallIntegerField(default=0)
    free = models.PositiveSmallIntegerField(default=0)  # neither filled, held nor reserved
    planned = models.PositiveIntegerField(default=0)  # `needed`, summed over this dialogue and these systems
    sealed = models.BooleanField(default=False, db_default=False)  # with its round; no rating of it begins to count
    extra = models.PositiveSmallIntegerField(default=0, db_default=0)  # of `needed`, since its raters disagreed
    entered = models.FloatField(null=True)  # see collecting/evidence.py

    expected = models.JSONField(null=True)  # the right answers to some questions, for practice and checks
    feedback = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "position"], name="one_task_per_position"),
            models.UniqueConstraint(
                fields=["a", "b"], condition=Q(kind="main", stand_in=False), name="one_task_per_pair"
            ),
            models.UniqueConstraint(fields=["a"], condition=Q(kind="main", b=None), name="one_task_per_output"),
        ]
        indexes = [
            models.Index(fields=["study", "position"], condition=Q(free__gt=0), name="tasks_with_a_free_place"),
            models.Index(fields=["study", "needed"], condition=Q(stand_in=True), name="stand_ins"),
        ]

    @property
    def outputs(self) -> list[Output]:
        return [self.a] if self.b is None else [self.a, self.b]

    @property
    def output_noun(self) -> str:
        return "conversation" if self.a.conversation else "reply"


def compared(a: Content, b: Content) -> tuple[bool, int]:
    """A task's `identical` and `longer`, from its outputs as raters see them."""
    return plain_text(a) == plain_text(b), longer_of(own_words(a), own_words(b))


def main_tasks(study: Study) -> models.QuerySet[Task]:
    """Without stand-ins, whose pairs are yet to be chosen."""
    return study.tasks.filter(kind=TaskKind.MAIN, stand_in=False)


class Ruling(models.Model):
    """An admin's answer to the primary question, where raters disagreed. It enters no test."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="ruling")
    answer = models.JSONField(null=True)  # as in a rating; None is "not applicable"
    by = models.TextField()
    at = models.DateTimeField(auto_now=True)
