"""A study's open link: one address by which anyone can join it."""

import secrets
from typing import NamedTuple

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from evaluation.models.studies import Study
from evaluation.questions.questionnaire import Questionnaire

MOST_CONSENT_CHARACTERS = 50_000
LARGEST_SHARE = 1000


def new_token() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))  # no 0, O, 1 or I


class Way(models.TextChoices):
    """The ways out of a study."""

    FINISHED = "finished", "Finished"
    DECLINED = "declined", "Declined"
    SCREENED_OUT = "screened_out", "Screened out"
    NO_WORK = "no_work", "No work left"


class Completion(NamedTuple):
    code: str
    url: str


class Consent(models.Model):
    """A text that people were asked to agree to. A change makes a new row, so each person's own stays on record."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="consents")
    text = models.TextField()  # Markdown


class OpenLink(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="open_link")
    token = models.CharField(max_length=24, unique=True, default=new_token)
    id_parameter = models.CharField(max_length=50, blank=True, default="PROLIFIC_PID")  # empty without a platform
    consent = models.ForeignKey(Consent, models.RESTRICT, related_name="+")
    questions = models.JSONField(default=list, blank=True)
    shut_out = models.ManyToManyField(Study, blank=True, related_name="+")

    share = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(LARGEST_SHARE)]
    )
    pass_mark = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )
    most_raters = models.PositiveIntegerField(null=True, blank=True, validators=[MaxValueValidator(100_000)])
    idle_minutes = models.PositiveSmallIntegerField(default=5, validators=[MinValueValidator(1), MaxValueValidator(15)])

    finished_code = models.CharField(max_length=100, blank=True, default=new_code)
    finished_url = models.CharField(max_length=2000, blank=True)
    declined_code = models.CharField(max_length=100, blank=True, default=new_code)
    declined_url = models.CharField(max_length=2000, blank=True)
    screened_out_code = models.CharField(max_length=100, blank=True, default=new_code)
    screened_out_url = models.CharField(max_length=2000, blank=True)
    no_work_code = models.CharField(max_length=100, blank=True, default=new_code)
    no_work_url = models.CharField(max_length=2000, blank=True)

    declines = models.PositiveIntegerField(default=0)  # presses of the button, since nothing tells people apart

    @property
    def questionnaire(self) -> Questionnaire:
        return Questionnaire(questions=self.questions)

    def completion(self, way: str) -> Completion:
        return Completion(getattr(self, f"{way}_code"), getattr(self, f"{way}_url"))
