"""An admin's action that is too long for one transaction. See collecting/changes.py."""

from django.db import models

from evaluation.models.studies import Study


class Change(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="changes")
    title = models.TextField()
    begun_at = models.DateTimeField(null=True)  # None while its steps are being stored; it then has no effect
    worked_at = models.DateTimeField()
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)  # rows; an estimate

    @property
    def share_done(self) -> float:
        return min(self.done / max(self.total, 1), 0.99)


class Step(models.Model):
    """It is deleted in the transaction that completes it, so it has its effect once."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="steps")
    action = models.CharField(max_length=40)
    cursor = models.BigIntegerField(null=True)  # of an action that walks through a table
    rows = models.PositiveBigIntegerField(default=0)
    arguments = models.JSONField(default=dict)
