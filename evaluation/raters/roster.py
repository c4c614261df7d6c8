"""The table of a study's raters: who is shown, and in what order."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

from django.db.models import Count, F, OrderBy, Q, QuerySet
from django.db.models.functions import Lower

from evaluation.collecting.places import active_since
from evaluation.models import Rater, Study, TaskKind, Way
from evaluation.raters.quality import RaterReport, rater_reports

SHOWS = {
    "finished": "Finished",
    "at-work": "At work",
    "left": "Left midway",
    "screened-out": "Screened out",
    "invited": "Invited",
    "excluded": "Excluded",
    "included": "Not excluded",
    "failed-check": "Failed a check",
}
BY_FIELD: dict[str, Any] = {"added": F("pk"), "name": Lower("name"), "rated": F("rated"), "seen": F("seen_at")}
BY_TALLY: dict[str, Callable[[RaterReport], float | None]] = {
    "skipped": lambda report: report.tally.skipped,
    "checks": lambda report: report.tally.checks_passed / report.tally.checks if report.tally.checks else None,
    "time": lambda report: report.tally.median_seconds,
    "left": lambda report: report.sides.share,
}


def conditions(study: Study) -> dict[str, Q]:
    unfinished, recent = Q(share__isnull=False, outcome=""), Q(seen_at__gt=active_since(study))
    return {
        "finished": Q(outcome=Way.FINISHED),
        "at-work": unfinished & recent,
        "left": unfinished & ~recent,
        "screened-out": Q(outcome=Way.SCREENED_OUT),
        "invited": Q(share=None),
        "excluded": ~Q(exclusion=""),
        "included": Q(exclusion=""),
    }


def matching(study: Study, query: Mapping[str, str]) -> QuerySet[Rater]:
    """`search` is a part of a name, or several names or ids, as they are pasted from a platform."""
    raters = study.raters.filter(conditions(study).get(query.get("show", ""), Q())).order_by("pk")
    if query.get("show") == "failed-check":
        failing = study.assignments.filter(task__kind=TaskKind.CHECK, rating__passed=False)
        raters = raters.filter(pk__in=failing.values("rater"))
    if search := query.get("search", "").strip():
        several = words_in(search)
        ids = [word.lower() for word in several]
        raters = raters.filter(Q(name__icontains=search) | Q(name__in=several) | Q(identity__in=ids))
    return raters


def words_in(search: str) -> list[str]:
    return search.replace(",", " ").split()


def not_found(study: Study, search: str) -> list[str]:
    """Of several pasted ids, those that no rater has."""
    several = words_in(search)
    if len(several) < 2 or study.raters.filter(name__icontains=search.strip()).exists():
        return []
    found = {key for keys in matching(study, {"search": search}).values_list("name", "identity") for key in keys}
    return [word for word in several if word not in found and word.lower() not in found]


def in_order(study: Study, raters: QuerySet[Rater], sort: str) -> QuerySet[Rater] | list[Rater]:
    """`sort` is a column, with a minus before it for the highest first. Those with no value come last."""
    column, descending = sort.removeprefix("-"), sort.startswith("-")
    if value := BY_TALLY.get(column):
        values = [(value(report), report.rater) for report in rater_reports(study, list(raters))]
        known = sorted((pair for pair in values if pair[0] is not None), key=itemgetter(0), reverse=descending)
        return [rater for _, rater in known] + [rater for found, rater in values if found is None]
    field = BY_FIELD.get(column, BY_FIELD["added"])
    return raters.order_by(OrderBy(field, descending=descending, nulls_last=True), "pk")


def flow(study: Study) -> list[tuple[str, str, int]]:
    """How the raters of a study with an open link stand: each filter that has anyone, with its words and its count."""
    shows = ("at-work", "finished", "left", "screened-out", "excluded")
    filters = conditions(study)
    counts = study.raters.aggregate(**{show: Count("pk", filter=filters[show]) for show in shows})
    return [(show, SHOWS[show].lower(), counts[show]) for show in shows if counts[show]]
