"""A study keeps its own copy of every text, so nothing outside it can change what was rated."""

import secrets
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from evaluation.display.texts import Scene
from evaluation.models.reasons import ExclusionCategory, SkipCategory
from evaluation.questions.rubric import Rubric, paper_rubric
from groundhog_common import limits


class StudyState(models.TextChoices):
    BUILDING = "building"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"
    DECIDED = "decided"


class StudyQuerySet(models.QuerySet["Study"]):
    def listed(self) -> "StudyQuerySet":
        return self.exclude(state=StudyState.BUILDING)


class Study(models.Model):
    name = models.CharField(max_length=limits.NAME_CHARACTERS, unique=True)
    state = models.CharField(max_length=10, choices=StudyState, default=StudyState.BUILDING)
    created_at = models.DateTimeField(auto_now_add=True)
    report = models.JSONField(default=list, blank=True)
    rubric_fields = models.JSONField(default=paper_rubric)
    rubric_version = models.PositiveIntegerField(default=1)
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
    markdown = models.BooleanField("render Markdown", default=False, help_text="HTML, links and images stay text.")
    stop_when_decided = models.BooleanField(
        default=False, help_text="For two systems: the study closes itself once one is clearly preferred."
    )

    # Kept by places.py, so that serving a pair never counts rows.
    pair_count = models.PositiveIntegerField(default=0)
    practice_count = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    places_filled = models.PositiveIntegerField(default=0)
    revision = models.PositiveBigIntegerField(default=0)  # rises with every change to the results

    objects = StudyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def rubric(self) -> Rubric:
        return Rubric.from_dict(self.rubric_fields)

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


class System(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="systems")
    name = models.TextField()
    source = models.JSONField(default=dict)


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    key = models.TextField()
    dialogue = models.TextField()
    answers = models.PositiveIntegerField()  # position of the turn being answered
    speaker = models.TextField(blank=True)
    title = models.TextField(blank=True)
    turns = models.JSONField()  # [speaker, text, parent's position or null]
    grounding = models.TextField(blank=True)
    blinded = models.JSONField(null=True)  # the Scene that raters see, where a name is hidden in it

    @classmethod
    def of(cls, exact: Scene, shown: Scene, **fields: Any) -> "Item":
        return cls(**vars(exact), blinded=None if shown == exact else vars(shown), **fields)

    @property
    def exact(self) -> Scene:
        return Scene.from_dict({field: getattr(self, field) for field in Scene.__annotations__})

    @property
    def shown(self) -> Scene:
        return Scene.from_dict(self.blinded) if self.blinded else self.exact

    @property
    def answered_text(self) -> str:
        return self.turns[self.answers][1]

    @property
    def context(self) -> str:
        return "\n".join(f"{speaker}: {text}" if speaker else text for speaker, text, _ in self.turns)


class Response(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="responses")
    system = models.ForeignKey(System, models.CASCADE, null=True, related_name="responses")  # none for practice
    text = models.TextField(blank=True)
    shown = models.TextField(blank=True)


class PairKind(models.TextChoices):
    MAIN = "main"
    PRACTICE = "practice"
    CHECK = "check"


class Pair(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    kind = models.CharField(max_length=10, choices=PairKind, default=PairKind.MAIN)
    position = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="pairs")
    a = models.ForeignKey(Response, models.CASCADE, related_name="+")
    b = models.ForeignKey(Response, models.CASCADE, related_name="+")
    identical = models.BooleanField(default=False)
    longer = models.SmallIntegerField(default=0)

    needed = models.PositiveSmallIntegerField(default=0)
    filled = models.PositiveSmallIntegerField(default=0)
    free = models.PositiveSmallIntegerField(default=0)  # neither filled nor held
    planned = models.PositiveIntegerField(default=0)  # `needed`, summed over this dialogue and these two systems

    expected = models.SmallIntegerField(null=True)  # the right preference, for practice and checks
    feedback = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["study", "kind", "position"]),
            models.Index(fields=["study", "position"], condition=Q(free__gt=0), name="pairs_with_a_free_place"),
        ]


def new_handle() -> str:
    return secrets.token_hex(8)


class Rater(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=limits.NAME_CHARACTERS)
    handle = models.CharField(max_length=16, unique=True, default=new_handle)  # in addresses; not a secret
    link_version = models.PositiveIntegerField(default=1)
    revoked = models.BooleanField(default=False)
    exclusion = models.TextField(blank=True)  # the reason; empty where the rater counts

    served = models.PositiveIntegerField(default=0)
    rated = models.PositiveIntegerField(default=0)  # main pairs
    answered = models.PositiveIntegerField(default=0)  # main pairs and checks, which the rater cannot tell apart
    checks_served = models.PositiveIntegerField(default=0)
    cursor = models.PositiveIntegerField(default=0)  # no earlier pair has a place for this rater
    lean = models.JSONField(default=dict)  # by system: times on the left minus times on the right

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_rater_per_name")]


class ExclusionEvent(models.Model):
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="exclusion_events")
    reason = models.TextField(blank=True)  # private; empty where an exclusion was undone
    category = models.CharField(max_length=20, choices=ExclusionCategory, default=ExclusionCategory.OTHER)
    by = models.TextField()
    at = models.DateTimeField(auto_now_add=True)


class AssignmentState(models.TextChoices):
    HELD = "held"
    LAPSED = "lapsed"
    RATED = "rated"
    SKIPPED = "skipped"


DONE = (AssignmentState.RATED, AssignmentState.SKIPPED)  # the rater is not given the pair again


class Assignment(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField()  # the rater's own count, which says nothing about the pair
    left = models.SmallIntegerField()  # A or B
    state = models.CharField(max_length=10, choices=AssignmentState, default=AssignmentState.HELD)
    served_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    skip_reason = models.TextField(blank=True)  # private
    skip_category = models.CharField(
        max_length=20, choices=SkipCategory, default=SkipCategory.OTHER, db_default=SkipCategory.OTHER
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pair", "rater"], name="one_assignment_per_pair_and_rater"),
            models.UniqueConstraint(fields=["rater", "number"], name="one_assignment_per_number"),
        ]
        indexes = [models.Index(fields=["study", "state", "seen_at"])]


class Answer(models.Model):
    """Coded by system, never by side."""

    preference = models.SmallIntegerField()  # A, EQUAL or B
    scores = models.JSONField()  # by criterion: [a's, b's]
    comment = models.TextField(blank=True)
    rated_at = models.DateTimeField()

    class Meta:
        abstract = True


class Rating(Answer):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="rating")
    seconds = models.FloatField()
    late = models.BooleanField(default=False)  # sent after its place had been given up
    after_close = models.BooleanField(default=False)
    over_cap = models.BooleanField(default=False, db_default=False)  # sent when the rater had reached the cap
    counted = models.BooleanField(default=False)


class OtherAnswer(Answer):
    """A rating's history: an answer that was corrected, or a correction that came after the study had closed."""

    rating = models.ForeignKey(Rating, models.CASCADE, related_name="history")
    after_close = models.BooleanField(default=False)
