import secrets

from django.db import models

from evaluation.models.reasons import ExclusionCategory
from evaluation.models.studies import Study
from groundhog_common import limits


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
    rated = models.PositiveIntegerField(default=0)  # main tasks
    answered = models.PositiveIntegerField(default=0)  # main tasks and checks, which the rater cannot tell apart
    checks_served = models.PositiveIntegerField(default=0)
    cursor = models.PositiveIntegerField(default=0)  # no earlier task has a place for this rater
    # By system's id. Of two outputs: times on the left minus times on the right. Of one: times rated.
    balance = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_rater_per_name")]


class ExclusionEvent(models.Model):
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="exclusion_events")
    reason = models.TextField(blank=True)  # private; empty where an exclusion was undone
    category = models.CharField(max_length=20, choices=ExclusionCategory, default=ExclusionCategory.OTHER)
    by = models.TextField()
    at = models.DateTimeField(auto_now_add=True)
