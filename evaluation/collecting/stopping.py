"""Closes a study that stops when decided or finds the best, and lets go those who are at work in any that ends."""

import numpy as np
from django.db.models import Avg, Count, F, Max, QuerySet
from django.utils import timezone

from evaluation.collecting import contest, places
from evaluation.models import Rater, Rating, Study, StudyState, Way
from evaluation.stats import anytime


def is_decided(study: Study) -> bool:
    if study.find_best:
        return contest.contest_of(study)[0].is_decided()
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
    if study.find_best:
        decided = contest.review(study)
    else:
        # The rule is the first round's, which has ended by the time that there is a second.
        decided = study.stop_when_decided and study.round_count == 1 and not study.ended and is_decided(study)
    if decided and not study.ended:
        study.state = StudyState.DECIDED
        places.save_changes(study, "state")
        finish_those_at_work(study)


def at_work(study: Study) -> QuerySet[Rater]:
    """Of those who joined by the open link."""
    unfinished = study.raters.filter(share__isnull=False, outcome="", revoked=False)
    return unfinished.filter(seen_at__gt=places.active_since(study))


def finish_those_at_work(study: Study) -> None:
    """They get their code, and are on the list to pay at once. Someone who had left still has their share to do."""
    let_go = list(at_work(study).values_list("pk", flat=True))
    study.raters.filter(pk__in=let_go).update(outcome=Way.FINISHED, ended_at=timezone.now())
    places.release_all_of(study, let_go)
