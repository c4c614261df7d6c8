"""The reasons that are published. What people type about a rater or a skip can name someone, and stays private."""

from django.db import models


class ExclusionCategory(models.TextChoices):
    FAILED_CHECKS = "failed-checks", "Failed attention checks"
    TOO_FAST = "too-fast", "Rated too fast"
    SAME_ANSWER = "same-answer", "Kept giving the same answer"
    INSTRUCTIONS = "instructions", "Did not follow the instructions"
    NOT_ELIGIBLE = "not-eligible", "Was not eligible"
    WITHDREW = "withdrew", "Withdrew from the study"
    TRIAL = "trial", "Was only trying the study out"
    OTHER = "other", "Another reason"


class SkipCategory(models.TextChoices):
    LANGUAGE = "language", "I do not know the language"
    SUBJECT = "subject", "I do not know the subject"
    UNCLEAR = "unclear", "The text is unclear or broken"
    UPSETTING = "upsetting", "The content is upsetting"
    KNOWN = "known", "I recognise a reply or its author"
    OTHER = "other", "Another reason"
