"""A study, with its rubric's history, its rounds and its systems."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from evaluation.questions.presets import default_rubric
from evaluation.questions.rubric import Rubric, stored_rubric
from evaluation.stats.design import FIRST
from groundhog_common import limits


class StudyState(models.TextChoices):
    BUILDING = "building"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"
    DECIDED = "decided"
    DELETING = "deleting"


class StudyQuerySet(models.QuerySet["Study"]):
    def listed(self) -> "StudyQuerySet":
        return self.exclude(state__in=(StudyState.BUILDING, StudyState.DELETING))


class Study(models.Model):
    name = models.CharField(max_length=limits.NAME_CHARACTERS, unique=True)
    state = models.CharField(max_length=10, choices=StudyState, default=StudyState.BUILDING)
    created_at = models.DateTimeField(auto_now_add=True)
    report = models.JSONField(default=list, blank=True)  # sentences on how its files were read
    rubric_fields = models.JSONField(default=default_rubric)
    rubric_version = models.PositiveIntegerField(default=1)
    questions_since = models.PositiveIntegerField(default=1)  # later versions differ in their wording alone
    hide = models.JSONField(default=list, blank=True)  # the admin's own words to hide from raters

    seed = models.PositiveIntegerField(
        default=0, validators=[MaxValueValidator(2**31 - 1)], help_text="Fixes the sample and its order."
    )
    ratings_per_pair = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Each from a different rater. More dialogues tell you more than more ratings per pair.",
    )
    percent_twice = models.PositiveSmallIntegerField(
        "percent of pairs rated twice",
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="With one rating per pair, this is what measures agreement.",
    )
    rater_cap = models.PositiveIntegerField(
        "most pairs per rater",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text="Leave it empty for no cap.",
    )
    check_every = models.PositiveSmallIntegerField(
        "one attention check in every",
        null=True,
        blank=True,
        validators=[MinValueValidator(2), MaxValueValidator(1000)],
        help_text="Pairs, such as 20. A check sets a reply beside one from another dialogue. Empty for none.",
    )
    exclude_after = models.PositiveSmallIntegerField(
        "failed checks that exclude a rater",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Such as 2. Their places are refilled, and the methods text states the rule. Empty for none.",
    )
    markdown = models.BooleanField("render Markdown", default=False, help_text="HTML, links and images stay text.")
    stop_when_decided = models.BooleanField(
        default=False, help_text="For two systems: the study closes itself once one is clearly preferred."
    )
    find_best = models.BooleanField(
        "find the best",
        default=False,
        db_default=False,
        help_text="For three or more systems: pairs are chosen as ratings come in, until one system is left.",
    )

    # Kept up to date, so that serving a task never counts rows.
    task_count = models.PositiveIntegerField(default=0)
    round_count = models.PositiveIntegerField(default=1, db_default=1)
    practice_count = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    places_filled = models.PositiveIntegerField(default=0)
    revision = models.PositiveBigIntegerField(default=0)  # rises with every change to the results
    tally = models.JSONField(default=dict, blank=True)  # see collecting/evidence.py
    changing = models.BooleanField(default=False, db_default=False)  # see collecting/changes.py

    objects = StudyQuerySet.as_manager()
    read_rubric: tuple[object, Rubric] | None = None  # with the fields that it was read from

    def __str__(self) -> str:
        return self.name

    @property
    def rubric(self) -> Rubric:
        if self.read_rubric is None or self.read_rubric[0] is not self.rubric_fields:
            self.read_rubric = self.rubric_fields, stored_rubric(self.rubric_fields)
        return self.read_rubric[1]

    def sources(self) -> dict[str, dict[str, Any]]:
        """What is known of each system, by its name."""
        return dict(self.systems.order_by("pk").values_list("name", "source"))

    @property
    def complete(self) -> bool:
        return self.places_filled >= self.places

    @property
    def ended(self) -> bool:
        return self.state in (StudyState.CLOSED, StudyState.DECIDED)

    @property
    def standing(self) -> str:
        return "complete" if self.complete and self.state == StudyState.OPEN else self.state


class EarlierRubric(models.Model):
    """A version of a study's rubric that another has replaced."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="earlier_rubrics")
    version = models.PositiveIntegerField()
    rubric_fields = models.JSONField()
    replaced_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="one_rubric_per_version")]

    @property
    def rubric(self) -> Rubric:
        return stored_rubric(self.rubric_fields)


class Round(models.Model):
    """The tasks that were planned together. A test is made once, at its round's size."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, default=FIRST, db_default=FIRST)  # see stats/design.py
    systems = models.JSONField(default=list)  # the names of those that it brought, if it is a later one
    extra = models.PositiveSmallIntegerField(default=0, db_default=0)  # ratings of each task that raters disagreed on

    # A round that has ended is sealed when another begins. These say how it stood then.
    sealed_at = models.DateTimeField(null=True)
    status = models.CharField(max_length=20, blank=True, default="", db_default="")
    excluded_before_end = models.JSONField(default=list)  # raters' ids
    erased_after_end = models.PositiveIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_round_per_number")]


class ShownBefore(models.Model):
    """A text as raters saw it, until this round had it shown anew."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="shown_before")
    text = models.JSONField()  # with its item's id, and an output's system


class System(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="systems")
    name = models.TextField()
    source = models.JSONField(default=dict)  # a file or a run, with the run's settings
    task_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_system_per_name")]


class Matchup(models.Model):
    """Two systems of a study that finds the best. See collecting/contest.py."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="matchups")
    a = models.ForeignKey(System, models.CASCADE, related_name="+")
    b = models.ForeignKey(System, models.CASCADE, related_name="+")
    possible = models.PositiveIntegerField()  # dialogues on which they can meet
    chosen = models.PositiveIntegerField(default=0)
    # They go once round the first `lap` items from `start`, and then on through any that were added later.
    start = models.PositiveIntegerField()
    lap = models.PositiveIntegerField()
    cursor = models.PositiveIntegerField(default=0)  # steps along that way
    revision = models.PositiveBigIntegerField(default=0)  # the study's, when this last changed
    tally = models.JSONField(default=dict)  # see collecting/evidence.py
    # The fields of stats.best.Record, kept up to date so that a choice reads no rating.
    dialogues = models.PositiveIntegerField(default=0)
    lead = models.FloatField(default=0)
    for_a = models.FloatField(default=0)
    for_b = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["a", "b"], name="one_matchup_per_two_systems")]
        indexes = [models.Index(fields=["study", "revision"], name="matchups_by_revision")]
