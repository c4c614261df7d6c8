"""A task as one rater was given it, and their answers."""

from django.db import models
from django.db.models import Q

from evaluation.models.raters import Rater
from evaluation.models.reasons import SkipCategory
from evaluation.models.studies import Study
from evaluation.models.tasks import Task
from evaluation.questions.answers import Layout
from evaluation.stats.records import A, B


class AssignmentState(models.TextChoices):
    HELD = "held"
    LAPSED = "lapsed"
    RATED = "rated"
    SKIPPED = "skipped"


DONE = (AssignmentState.RATED, AssignmentState.SKIPPED)  # the rater is not given the task again

# Conditions on assignments. A graded preference goes by its sign.
A_WON, B_WON = Q(rating__preference__gt=0), Q(rating__preference__lt=0)
LEFT_WON = (A_WON & Q(left=A)) | (B_WON & Q(left=B))
RIGHT_WON = (A_WON & Q(left=B)) | (B_WON & Q(left=A))


class Assignment(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments")
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField()  # the rater's own count, which says nothing about the task
    left = models.SmallIntegerField()  # A or B; A where there is one output
    state = models.CharField(max_length=10, choices=AssignmentState, default=AssignmentState.HELD)
    attempt = models.PositiveSmallIntegerField(default=1, db_default=1)  # 2 where practice is done again
    browser = models.PositiveIntegerField(default=0, db_default=0)  # that answered it; see collecting/credentials.py
    served_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    skipped_after_close = models.BooleanField(default=False, db_default=False)  # it cannot make the study complete
    skip_reason = models.TextField(blank=True)  # private
    skip_category = models.CharField(
        max_length=20, choices=SkipCategory, default=SkipCategory.OTHER, db_default=SkipCategory.OTHER
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "rater", "attempt"], name="one_assignment_per_attempt"),
            models.UniqueConstraint(fields=["rater", "number"], name="one_assignment_per_number"),
        ]
        indexes = [models.Index(fields=["study", "state", "seen_at"])]

    @property
    def layout(self) -> Layout:
        return Layout(self.left, self.task.identical)


class StoredAnswers(models.Model):
    """Coded by system, never by side."""

    answers = models.JSONField()  # see questions/answers.py
    # The lead preference again, for queries: above 0 for `a`, 0 for a tie. None where the rubric has none.
    preference = models.SmallIntegerField(null=True)
    rubric_version = models.PositiveIntegerField(default=1, db_default=1)  # of the page that it was given on
    comment = models.TextField(blank=True)
    rated_at = models.DateTimeField()

    class Meta:
        abstract = True


class Rating(StoredAnswers):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="rating")
    seconds = models.FloatField()
    late = models.BooleanField(default=False)  # sent after its place had been given up
    after_close = models.BooleanField(default=False)
    over_cap = models.BooleanField(default=False, db_default=False)  # sent when the rater had reached the cap
    counted = models.BooleanField(default=False)
    after_round = models.BooleanField(default=False, db_default=False)  # it had no place when its round was sealed
    extra = models.BooleanField(default=False, db_default=False)  # it fills one of its task's extra places
    passed = models.BooleanField(null=True)  # whether it agrees with the task's expected answers, where it has any


class OtherAnswer(StoredAnswers):
    """A rating's history: an answer that was corrected, or a correction that came after the study had closed."""

    rating = models.ForeignKey(Rating, models.CASCADE, related_name="history")
    after_close = models.BooleanField(default=False)
