"""The tasks behind a count."""

from collections.abc import Mapping

from django.db.models import Count, F, Prefetch, Q, QuerySet

from evaluation.collecting import corrections
from evaluation.models import DONE, Assignment, AssignmentState, OtherAnswer, Study, Task, TaskKind
from evaluation.stats.records import EQUAL, A, B

SHOW = {
    "": "All rated pairs",
    "disagreement": "Raters disagree",
    "comment": "With a comment",
    "skipped": "Skipped",
    "uncounted": "With a rating that does not count",
    "after-closing": "Corrected after the study closed",
    "identical": "Identical replies",
    "repeated": "Rated more than once",
    "left": "The left reply won",
    "right": "The right reply won",
    "longer": "The longer reply won",
    "shorter": "The shorter reply won",
    "checks": "Attention checks",
}
COUNTED = Q(rating__counted=True)
CONDITIONS = {
    "comment": Q(rating__comment__gt=""),
    "skipped": Q(state=AssignmentState.SKIPPED),
    "uncounted": Q(rating__counted=False),
    "after-closing": Q(rating__in=corrections.waiting().values("rating")),
    "checks": Q(state=AssignmentState.RATED),
    "identical": COUNTED & Q(task__identical=True),
    "left": COUNTED & Q(rating__preference=F("left")),
    "right": COUNTED & Q(rating__preference=-F("left")),
    "longer": COUNTED & Q(rating__preference=F("task__longer")) & ~Q(task__longer=0),
    "shorter": COUNTED & Q(rating__preference=-F("task__longer")) & ~Q(task__longer=0),
}


def outcome_for(system: str, outcome: int) -> Q:
    return Q(task__a__system__name=system, rating__preference=outcome * A) | Q(
        task__b__system__name=system, rating__preference=outcome * B
    )


def matching_assignments(study: Study, query: Mapping[str, str]) -> QuerySet[Assignment]:
    show = query.get("show", "")
    kind = TaskKind.CHECK if show == "checks" else TaskKind.MAIN
    rows = study.assignments.filter(CONDITIONS.get(show, COUNTED), task__kind=kind)
    if winner := query.get("winner"):
        rows = rows.filter(Q(rating__preference=EQUAL) if winner == "equal" else outcome_for(winner, 1))
    if loser := query.get("loser"):
        rows = rows.filter(outcome_for(loser, -1))
    for system in filter(None, (query.get("system"), query.get("versus"))):
        rows = rows.filter(Q(task__a__system__name=system) | Q(task__b__system__name=system))
    if rater := query.get("rater"):
        rows = rows.filter(rater__name=rater)
    if show in ("disagreement", "repeated"):
        answers = Count("rating__preference", distinct=show == "disagreement")
        several = study.assignments.filter(COUNTED).values("task").annotate(answers=answers).filter(answers__gt=1)
        rows = rows.filter(task__in=several.values("task"))
    return rows


def tasks_of(assignments: QuerySet[Assignment]) -> QuerySet[Task]:
    answered = Assignment.objects.filter(state__in=DONE).order_by("pk")
    return (
        Task.objects.filter(pk__in=assignments.values("task"))
        .order_by("position")
        .prefetch_related("item", "a__system", "b__system")
        .prefetch_related(Prefetch("assignments", answered.select_related("rater", "rating")))
        .prefetch_related(Prefetch("assignments__rating__history", OtherAnswer.objects.order_by("rated_at")))
    )
