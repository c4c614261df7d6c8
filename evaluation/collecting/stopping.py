"""Closes a study that is set to stop when decided."""

import numpy as np
from django.db.models import Avg, Count, F, Max

from evaluation.collecting import places
from evaluation.models import Rating, Study, StudyState
from evaluation.stats import anytime


def is_decided(study: Study) -> bool:
    completed = (
        Rating.objects.filter(assignment__study=study, counted=True)
        .values("assignment__task__item__dialogue")
        .annotate(mean=Avg("preference"), ratings=Count("pk"), planned=Max("assignment__task__planned"))
        .filter(ratings__gte=F("planned"))
    )
    preference = study.rubric.lead_preference
    assert preference is not None  # no other study can be set to stop
    return anytime.decided(np.array(list(completed.values_list("mean", flat=True)), float) / preference.steps)


def stop_if_decided(study: Study) -> None:
    if study.stop_when_decided and not study.ended and is_decided(study):
        study.state = StudyState.DECIDED
        places.save_changes(study, "state")
