"""Whether a study has reached its planned size, which decides the test that it gets."""

from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet

from evaluation.collecting import assign
from evaluation.models import (
    DONE,
    Assignment,
    AssignmentState,
    Erasure,
    ExclusionEvent,
    OpenLink,
    Rater,
    Study,
    StudyState,
    Task,
    TaskKind,
)
from evaluation.stats.design import CLOSED_EARLY, COMPLETE, DECIDED, RUNNING


def status_of(study: Study) -> str:
    if study.state == StudyState.DECIDED:
        return DECIDED
    if study.complete:
        return COMPLETE
    if study.state != StudyState.CLOSED:
        return RUNNING
    return COMPLETE if reached_its_size(study) else CLOSED_EARLY


def skipped(study: Study) -> QuerySet[Assignment]:
    return study.assignments.filter(state=AssignmentState.SKIPPED, skipped_after_close=False, task__kind=TaskKind.MAIN)


def in_time(study: Study) -> QuerySet[Assignment]:
    return study.assignments.filter(task__kind=TaskKind.MAIN, rating__after_close=False, rating__over_cap=False)


def last_rating_at(study: Study) -> datetime | None:
    """A correction moves a rating's own time, but not the time at which its task was last held."""
    rated = in_time(study).filter(state=AssignmentState.RATED)  # the state leads to an index
    stored = rated.order_by("-seen_at").values_list("seen_at", flat=True).first()
    erased = study.erasures.aggregate(last=Max("last_rating_at"))["last"]
    return max(filter(None, (stored, erased)), default=None)


def traces_of(study: Study, rater: Rater) -> dict[str, Any]:
    """What an Erasure must keep of a rater, for this module to give the same answers without them."""
    excluded_midway = rater.exclusion and rater.pk not in excluded_since_last_rating(study)
    return {
        "emptied": [] if excluded_midway else list(in_time(study).filter(rater=rater).values_list("task", flat=True)),
        "skipped": list(skipped(study).filter(rater=rater).values_list("task", flat=True)),
        "last_rating_at": last_rating_at(study),
    }


def erased_since_last_rating(study: Study) -> list[Erasure]:
    erasures = [erasure for erasure in study.erasures.all() if erasure.emptied]
    last = last_rating_at(study) if erasures else None
    return [erasure for erasure in erasures if last and erasure.at >= last]


def excluded_since_last_rating(study: Study) -> list[int]:
    """The raters who are excluded now, but were not when the last rating came."""
    excluded = list(study.raters.exclude(exclusion="").filter(rated__gt=0).values_list("pk", flat=True))
    last = last_rating_at(study) if excluded else None
    if last is None:
        return []
    events = ExclusionEvent.objects.filter(rater__in=excluded, at__lt=last).order_by("pk")
    reason_then = dict(events.values_list("rater", "reason"))
    return [rater for rater in excluded if not reason_then.get(rater)]


def emptied_since_last_rating(study: Study) -> int:
    """How many raters' ratings were taken out."""
    return len(excluded_since_last_rating(study)) + len(erased_since_last_rating(study))


def reached_its_size(study: Study) -> bool:
    """Whether each empty place was skipped, or emptied by an exclusion or an erasure after the last rating.

    Closing then is no early stop: how many ratings were collected did not depend on how they came out.
    """
    return empty_places_were_tried(study, study.tasks.all(), study.places - study.places_filled)


def empty_places_were_tried(study: Study, tasks: QuerySet[Task], empty: int = 0) -> bool:
    """`empty` is their number, where that is known. It saves reading the tasks when too few were tried."""
    emptied = in_time(study).filter(rater__in=excluded_since_last_rating(study))
    erased = Counter(task for erasure in erased_since_last_rating(study) for task in erasure.emptied)
    erased.update(task for tasks in study.erasures.values_list("skipped", flat=True) for task in tasks)
    if skipped(study).count() + emptied.count() + erased.total() < empty:
        return False
    tried = Count("assignments", filter=Q(assignments__in=skipped(study)) | Q(assignments__in=emptied))
    unfilled = tasks.filter(filled__lt=F("needed"))
    untried = unfilled.annotate(places=F("needed") - F("filled") - tried).filter(places__gt=0)
    return all(places <= erased[task] for task, places in untried.values_list("pk", "places"))


def excluded_after_the_end(study: Study, status: str) -> int:
    return emptied_since_last_rating(study) if status == COMPLETE and not study.complete else 0


def needs_more_raters(study: Study) -> bool:
    """Whether the raters who may still rate cannot finish the study, since a task needs different ones.

    An open link brings its own.
    """
    if study.ended or study.complete or OpenLink.objects.filter(study=study).exists():
        return False
    active = [rater for rater in study.raters.filter(exclusion="", revoked=False) if not assign.capped(study, rater)]
    if study.rater_cap and sum(study.rater_cap - rater.rated for rater in active) < study.places - study.places_filled:
        return True
    unfilled = study.tasks.filter(filled__lt=F("needed"))
    if unfilled.filter(needed__gt=F("filled") + len(active)).exists():
        return True
    done = study.assignments.filter(rater__in=active, state__in=DONE, task__filled__lt=F("task__needed"))
    by_task = done.values("task").annotate(wanted=Max(F("task__needed") - F("task__filled")) + Count("pk"))
    return by_task.filter(wanted__gt=len(active)).exists()
