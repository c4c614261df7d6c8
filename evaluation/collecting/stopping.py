"""Closes a study that stops when decided or finds the best, and lets go those who are at work in any that ends."""

from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from evaluation.collecting import changes, contest, evidence, places
from evaluation.models import Rater, Study, StudyState, Way
from groundhog_common.web.pacing import Walk


def is_decided(study: Study) -> bool:
    return contest.contest_of(study)[0].is_decided() if study.find_best else evidence.is_decided(study)


def stop_if_decided(study: Study) -> None:
    if study.changing:  # its evidence is in between; the end of the change asks again
        return
    if study.find_best:
        decided = contest.review(study)
    else:
        decided = evidence.stops_by_tally(study) and not study.ended and is_decided(study)
    if decided and not study.ended:
        study.state = StudyState.DECIDED
        places.save_changes(study, "state")
        let_go(study)


def at_work(study: Study) -> QuerySet[Rater]:
    """Of those who joined by the open link."""
    unfinished = study.raters.filter(share__isnull=False, outcome="", revoked=False)
    return unfinished.filter(seen_at__gt=places.active_since(study))


def let_go(study: Study) -> None:
    """Those at work get their code, and are on the list to pay at once. Someone who had left still has their share."""
    at_work(study).update(outcome=Way.FINISHED, ended_at=timezone.now())
    # In a closed study, a late rating may be waiting for any place that is still held.
    release = changes.walk("release", study.raters.count(), everyone=study.state == StudyState.CLOSED)
    changes.begin(study, "Ending the study", [release])


def release_some(study: Study, walk: Walk, everyone: bool) -> None:
    raters = Rater.objects.filter(pk__in=walk.next(study.raters.all(), weight=Coalesce("share", 0) + 1))
    let_go = raters if everyone else raters.exclude(outcome="")
    places.release_all_of(study, list(let_go.values_list("pk", flat=True)))
