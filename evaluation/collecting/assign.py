"""Which pair a rater gets next, and on which sides."""

import math
import secrets
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evaluation.collecting import checks, places, queries, stopping
from evaluation.models import DONE, Assignment, AssignmentState, Pair, PairKind, Rater, Study, StudyState
from evaluation.stats.records import A, B
from groundhog_common.web import sql

HOLD = timedelta(minutes=15)
HOLD_WHILE_OTHERS_WAIT = timedelta(minutes=2)


def capped(study: Study, rater: Rater) -> bool:
    return study.rater_cap is not None and rater.rated >= study.rater_cap


def may_rate(study: Study, rater: Rater) -> bool:
    return study.state == StudyState.OPEN and not (rater.exclusion or capped(study, rater))


def next_assignment(study: Study, rater: Rater) -> Assignment | None:
    """The pair that the rater holds, or a new one. Call it under the study's lock, then save the rater."""
    if not may_rate(study, rater):
        return None
    now = timezone.now()
    urgent = queries.own_and_stale_holds(rater, now - HOLD)
    for _, holder, number in urgent:
        if holder == rater.pk and (held := queries.assignment_numbered(rater, number)):
            return hold_again(held, now)
    if urgent:
        take_back(study, rater, [pk for pk, _, _ in urgent])
    pair = free_pair(study, rater)
    idle_since = now - HOLD_WHILE_OTHERS_WAIT
    if pair is None and (idle := takeable(study.assignments.filter(seen_at__lt=idle_since), rater).first()):
        take_back(study, rater, [idle.pk])
        pair = free_pair(study, rater)
    if pair is None or study.ended:
        return None
    return assign(study, rater, practice_pair(study, rater) or checks.due_check(study, rater, pair) or pair, now)


def renew(study: Study, rater: Rater, on_screen: Assignment) -> None:
    """The rater is at work. They keep their pair, or get the one on their screen back if its place is still free."""
    now = timezone.now()
    if held := rater.assignments.filter(state=AssignmentState.HELD).first():
        hold_again(held, now)
    elif on_screen.state == AssignmentState.LAPSED and on_screen.pair.free and may_rate(study, rater):
        on_screen.state = assign(study, rater, on_screen.pair, now).state


def expire_holds(study: Study) -> None:
    """For the admin's views. Holds otherwise lapse only when a rater asks for a pair."""
    stale = study.assignments.filter(state=AssignmentState.HELD, seen_at__lt=timezone.now() - HOLD)
    if not study.ended and stale.exists():
        with places.locked(pk=study.pk) as current:
            places.release(current, stale)
            stopping.stop_if_decided(current)
        study.refresh_from_db()


def take_back(study: Study, rater: Rater, holds: list[int]) -> None:
    places.release(study, Assignment.objects.filter(pk__in=holds))
    stopping.stop_if_decided(study)
    rater.refresh_from_db(fields=["cursor"])


def done_by(rater: Rater, pair: str) -> Exists:
    return Exists(Assignment.objects.filter(pair=OuterRef(pair), rater=rater, state__in=DONE))


def takeable(holds: QuerySet[Assignment], rater: Rater) -> QuerySet[Assignment]:
    """Other raters' holds on pairs that this rater could rate."""
    held = holds.filter(~done_by(rater, "pair"), state=AssignmentState.HELD, pair__kind=PairKind.MAIN)
    return held.order_by("seen_at")


def free_pair(study: Study, rater: Rater) -> Pair | None:
    pair = queries.first_free_pair(rater)
    rater.cursor = pair.position if pair else study.pair_count
    return pair


def practice_pair(study: Study, rater: Rater) -> Pair | None:
    if not study.practice_count or rater.answered:
        return None
    undone = study.pairs.filter(~done_by(rater, "pk"), kind=PairKind.PRACTICE)
    return undone.select_related("item", "a", "b").order_by("position").first()


def assign(study: Study, rater: Rater, pair: Pair, now: datetime) -> Assignment:
    if pair.kind == PairKind.MAIN:
        pair.free -= 1
        sql.update(pair, "free")
    if lapsed := queries.assignment_of(pair, rater):
        lapsed.pair = pair
        return hold_again(lapsed, now)
    rater.served += 1
    assignment = Assignment(
        study=study,
        pair=pair,
        rater=rater,
        number=rater.served,
        left=choose_left(rater, pair),
        served_at=now,
        seen_at=now,
    )
    sql.insert(assignment)
    return assignment


def hold_again(assignment: Assignment, now: datetime) -> Assignment:
    if assignment.seen_at < now - HOLD:
        assignment.served_at = now  # the time away was not spent judging
    assignment.state, assignment.seen_at = AssignmentState.HELD, now
    assignment.save(update_fields=["state", "served_at", "seen_at"])
    return assignment


def choose_left(rater: Rater, pair: Pair) -> int:
    """The system that this rater has had on the left less often; by lot where they are level."""
    lean_a, lean_b = (rater.lean.get(str(response.system_id), 0) for response in (pair.a, pair.b))
    if lean_a == lean_b or pair.kind != PairKind.MAIN:
        return secrets.choice((A, B))
    return A if lean_a < lean_b else B


def record_sides(rater: Rater, assignment: Assignment) -> None:
    """Only rated pairs of two different replies count toward the balance."""
    pair = assignment.pair
    if not pair.identical:
        for response, side in ((pair.a, A), (pair.b, B)):
            key = str(response.system_id)
            rater.lean[key] = rater.lean.get(key, 0) + side * assignment.left


def pairs_left(study: Study, rater: Rater) -> int:
    """At most this many more, with the checks among them."""
    left = min(study.places - study.places_filled, study.pair_count - rater.rated)
    if study.rater_cap is not None:
        left = min(left, study.rater_cap - rater.rated)
    left = max(left, 0)
    if study.check_every and left:
        # The total stays the same when a check is answered, so the count does not give one away.
        total = rater.rated + left
        return max(total + math.ceil(total / study.check_every) - rater.answered, left)
    return left
