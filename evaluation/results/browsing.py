"""The pairs behind a count."""

from collections.abc import Mapping

from django.db.models import Count, F, Prefetch, Q, QuerySet

from evaluation.collecting import corrections
from evaluation.models import DONE, Assignment, AssignmentState, OtherAnswer, Pair, PairKind, Study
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
    "identical": COUNTED & Q(pair__identical=True),
    "left": COUNTED & Q(rating__preference=F("left")),
    "right": COUNTED & Q(rating__preference=-F("left")),
    "longer": COUNTED & Q(rating__preference=F("pair__longer")) & ~Q(pair__longer=0),
    "shorter": COUNTED & Q(rating__preference=-F("pair__longer")) & ~Q(pair__longer=0),
}


def outcome_for(system: str, outcome: int) -> Q:
    return Q(pair__a__system__name=system, rating__preference=outcome * A) | Q(
        pair__b__system__name=system, rating__preference=outcome * B
    )


def matching_assignments(study: Study, query: Mapping[str, str]) -> QuerySet[Assignment]:
    show = query.get("show", "")
    kind = PairKind.CHECK if show == "checks" else PairKind.MAIN
    rows = study.assignments.filter(CONDITIONS.get(show, COUNTED), pair__kind=kind)
    if winner := query.get("winner"):
        rows = rows.filter(Q(rating__preference=EQUAL) if winner == "equal" else outcome_for(winner, 1))
    if loser := query.get("loser"):
        rows = rows.filter(outcome_for(loser, -1))
    for system in filter(None, (query.get("system"), query.get("versus"))):
        rows = rows.filter(Q(pair__a__system__name=system) | Q(pair__b__system__name=system))
    if rater := query.get("rater"):
        rows = rows.filter(rater__name=rater)
    if show in ("disagreement", "repeated"):
        answers = Count("rating__preference", distinct=show == "disagreement")
        several = study.assignments.filter(COUNTED).values("pair").annotate(answers=answers).filter(answers__gt=1)
        rows = rows.filter(pair__in=several.values("pair"))
    return rows


def pairs_of(assignments: QuerySet[Assignment]) -> QuerySet[Pair]:
    answered = Assignment.objects.filter(state__in=DONE).order_by("pk")
    return (
        Pair.objects.filter(pk__in=assignments.values("pair"))
        .order_by("position")
        .prefetch_related("item", "a__system", "b__system")
        .prefetch_related(Prefetch("assignments", answered.select_related("rater", "rating")))
        .prefetch_related(Prefetch("assignments__rating__history", OtherAnswer.objects.order_by("rated_at")))
    )
