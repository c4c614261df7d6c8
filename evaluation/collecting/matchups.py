"""Keeps each two systems' record up to date, in a study that finds the best."""

from collections.abc import Iterable

import numpy as np
from django.db.models import Avg, F

from evaluation.models import Matchup, Rating, Study, Task
from evaluation.stats.best import Record


def recount(study: Study, tasks: Iterable[Task]) -> None:
    """After these tasks' ratings have changed. A task counts once it has all of them."""
    for matchup in {task.matchup_id for task in tasks if task.matchup_id}:
        ratings = Rating.objects.filter(counted=True, assignment__task__matchup=matchup)
        complete = ratings.filter(assignment__task__filled__gte=F("assignment__task__needed"))
        means = complete.values("assignment__task").annotate(mean=Avg("preference")).values_list("mean", flat=True)
        preference = study.rubric.lead_preference
        assert preference is not None  # no other study can find the best
        record = Record.of(np.array(list(means), float) / preference.steps)
        Matchup.objects.filter(pk=matchup).update(**record._asdict())
