"""Each rater's progress, checks, speed and side bias."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Q

from evaluation.models import AssignmentState, Rater, Rating, Study, TaskKind
from evaluation.models.ratings import LEFT_WON, RIGHT_WON
from evaluation.raters import invitations
from evaluation.stats.bias import Lean
from evaluation.stats.wording import p_text


@dataclass(frozen=True)
class RaterReport:
    rater: Rater
    skipped: int
    checks: int
    checks_passed: int
    median_seconds: float | None
    sides: Lean
    last_seen: datetime | None

    @property
    def link(self) -> str | None:
        return None if self.rater.revoked else invitations.link(self.rater)

    @property
    def sides_test(self) -> str:
        return p_text(self.sides.p)

    @property
    def leans(self) -> bool:
        return self.sides.p is not None and self.sides.p < 0.01


def rater_reports(study: Study) -> list[RaterReport]:
    main = Q(task__kind=TaskKind.MAIN)
    check = Q(task__kind=TaskKind.CHECK, state=AssignmentState.RATED)
    counts = {
        row["rater"]: row
        for row in study.assignments.values("rater").annotate(
            skipped=Count("pk", filter=Q(state=AssignmentState.SKIPPED)),
            checks=Count("pk", filter=check),
            passed=Count("pk", filter=check & Q(rating__passed=True)),
            lefts=Count("pk", filter=main & LEFT_WON),
            rights=Count("pk", filter=main & RIGHT_WON),
            last_seen=Max("seen_at"),
        )
    }
    seconds = defaultdict(list)
    timed = Rating.objects.filter(assignment__study=study, assignment__task__kind=TaskKind.MAIN)
    for pk, taken in timed.values_list("assignment__rater", "seconds"):
        seconds[pk].append(taken)

    def report(rater: Rater) -> RaterReport:
        row: dict = dict(counts.get(rater.pk, {}))
        return RaterReport(
            rater,
            skipped=row.get("skipped", 0),
            checks=row.get("checks", 0),
            checks_passed=row.get("passed", 0),
            median_seconds=statistics.median(seconds[rater.pk]) if seconds[rater.pk] else None,
            sides=Lean.of(row.get("lefts", 0), row.get("rights", 0)),
            last_seen=row.get("last_seen"),
        )

    return [report(rater) for rater in study.raters.order_by("pk")]
