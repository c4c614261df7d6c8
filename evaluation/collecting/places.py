"""A pair's places, each free, held by a rater, or filled. Every change happens under the study's lock."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from evaluation.models import Assignment, AssignmentState, Pair, PairKind, Rating, Study
from groundhog_common.web import sql


@contextmanager
def locked(*, pk: int) -> Iterator[Study]:
    """PostgreSQL locks the row; SQLite's IMMEDIATE transaction locks the database."""
    with transaction.atomic():
        yield get_object_or_404(Study.objects.select_for_update(no_key=True), pk=pk)


def save_changes(study: Study, *fields: str) -> None:
    study.revision += 1
    sql.update(study, "revision", "places_filled", *fields)


def settle(study: Study, pairs: Iterable[Pair]) -> None:
    """Decides which ratings count: the earliest that came in time, then late ones where a place is still free."""
    earliest_free = None
    for pair in pairs:
        if pair.kind != PairKind.MAIN:
            continue
        ratings = Rating.objects.filter(assignment__pair=pair)
        eligible = list(
            ratings.filter(after_close=False, over_cap=False, assignment__rater__exclusion="").order_by("pk")
        )
        held = pair.assignments.filter(state=AssignmentState.HELD).count()
        counting = [rating.pk for rating in eligible if not rating.late][: pair.needed]
        counting += [rating.pk for rating in eligible if rating.late][: max(pair.needed - len(counting) - held, 0)]
        ratings.filter(counted=True).exclude(pk__in=counting).update(counted=False)
        ratings.filter(counted=False, pk__in=counting).update(counted=True)
        study.places_filled += len(counting) - pair.filled
        pair.filled, pair.free = len(counting), max(pair.needed - len(counting) - held, 0)
        pair.save(update_fields=["filled", "free"])
        if pair.free and (earliest_free is None or pair.position < earliest_free):
            earliest_free = pair.position
    if earliest_free is not None:
        study.raters.filter(cursor__gt=earliest_free).update(cursor=earliest_free)
    save_changes(study)


def release(study: Study, holds: QuerySet[Assignment]) -> None:
    """Gives held places out again. Their raters can still send a late rating."""
    found = dict(holds.filter(state=AssignmentState.HELD).values_list("pk", "pair"))
    Assignment.objects.filter(pk__in=found).update(state=AssignmentState.LAPSED)
    settle(study, Pair.objects.filter(pk__in=found.values()))
