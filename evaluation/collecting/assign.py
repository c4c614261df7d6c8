"""Which task an invited rater gets next, and on which sides. shares.py chooses for those who joined by the link."""

import math
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Value
from django.http import Http404
from django.utils import timezone

from evaluation.collecting import checks, contest, places, queries, stopping
from evaluation.collecting.places import HOLD
from evaluation.models import DONE, Assignment, AssignmentState, Rater, Study, StudyState, Task, TaskKind
from evaluation.stats.records import A, B
from groundhog_common.web import sql
from groundhog_common.web.pacing import PORTION, Turns, portions

HOLD_WHILE_OTHERS_WAIT = timedelta(minutes=2)
LOOK_AHEAD = 100  # tasks of one output, among which a rater gets the system that they are furthest behind on


def capped(study: Study, rater: Rater) -> bool:
    return rater.did_whole_share or (study.rater_cap is not None and rater.rated >= study.rater_cap)


def may_rate(study: Study, rater: Rater) -> bool:
    return study.state == StudyState.OPEN and not (rater.exclusion or capped(study, rater))


def next_assignment(study: Study, rater: Rater) -> Assignment | None:
    """The task that the rater holds, or a new one. Call it under the study's lock, then save the rater."""
    if not may_rate(study, rater):
        return None
    now = timezone.now()
    urgent = queries.own_and_stale_holds(rater, now - HOLD)
    for _, holder, number in urgent:
        if holder == rater.pk and (held := queries.assignment_numbered(rater, number)):
            return hold_again(held, now)
    if urgent:
        take_back(study, rater, [pk for pk, _, _ in urgent[:PORTION]])
    task = free_task(study, rater)
    idle_since = now - HOLD_WHILE_OTHERS_WAIT
    if task is None and (idle := takeable(study.assignments.filter(seen_at__lt=idle_since), rater).first()):
        take_back(study, rater, [idle.pk])
        task = free_task(study, rater)
    if task is None or study.ended:
        return None
    if practice := practice_task(study, rater):
        return assign(study, rater, practice, now)
    contest.choose_pair(study, task)
    return assign(study, rater, checks.due_check(study, rater, task) or task, now)


def renew(study: Study, rater: Rater, on_screen: Assignment) -> None:
    """The rater is at work. They keep their task, or get the one on their screen back if its place is still free."""
    now = timezone.now()
    if held := Assignment.objects.filter(pk__in=queries.holds_of(study, [rater.pk])).first():
        hold_again(held, now)
    elif on_screen.state == AssignmentState.LAPSED and on_screen.task.free and may_rate(study, rater):
        on_screen.state = assign(study, rater, on_screen.task, now).state


def expire_holds() -> None:
    """The server calls it now and then. A late rating may wait for a held place in a study where nobody is at work."""
    for running in Study.objects.filter(state__in=(StudyState.OPEN, StudyState.PAUSED)).only("pk"):
        with suppress(Http404):  # it may just have been deleted
            expire_holds_of(running)


def expire_holds_of(running: Study) -> None:
    long_ago, turns = timezone.now() - HOLD, Turns()
    stale = running.assignments.filter(state=AssignmentState.HELD, seen_at__lt=long_ago)
    away = places.holders(running).filter(outcome="", seen_at__lt=long_ago)
    sizes = dict(stale.values_list("rater", Value(1))) | dict(away.values_list("pk", "share"))
    for raters in portions(sizes, lambda rater: sizes[rater] or 1):
        with turns.take(), places.locked(pk=running.pk) as study:
            places.release_all_of(study, list(away.filter(pk__in=raters).values_list("pk", flat=True)))
            places.release(study, stale.filter(rater__in=raters))
            stopping.stop_if_decided(study)


def take_back(study: Study, rater: Rater, holds: list[int]) -> None:
    places.release(study, Assignment.objects.filter(pk__in=holds))
    stopping.stop_if_decided(study)
    rater.refresh_from_db(fields=["cursor"])


def done_by(rater: Rater, task: str) -> Exists:
    return Exists(Assignment.objects.filter(task=OuterRef(task), rater=rater, state__in=DONE))


def takeable(holds: QuerySet[Assignment], rater: Rater) -> QuerySet[Assignment]:
    """Other invited raters' holds on tasks that this rater could rate."""
    held = holds.filter(~done_by(rater, "task"), state=AssignmentState.HELD, task__kind=TaskKind.MAIN)
    return held.filter(rater__share=None).order_by("seen_at")


def free_task(study: Study, rater: Rater) -> Task | None:
    if study.rubric.outputs == 1:
        return free_task_of_least_seen_system(study, rater)
    task = queries.first_free_task(rater)
    rater.cursor = task.position if task else study.task_count
    return task


def free_task_of_least_seen_system(study: Study, rater: Rater) -> Task | None:
    """A strict rater lowers the system that they see most. So each gets the same share of every system's tasks."""
    ahead = queries.next_free_tasks(rater, LOOK_AHEAD)
    rater.cursor = ahead[0].position if ahead else study.task_count

    def share_seen(task: queries.FreeTask) -> float:
        return task.share_seen(rater.balance.get(str(task.system), 0))

    return queries.task_with_id(min(ahead, key=share_seen).pk) if ahead else None


def practice_task(study: Study, rater: Rater) -> Task | None:
    if not study.practice_count or rater.answered:
        return None
    undone = study.tasks.filter(~done_by(rater, "pk"), kind=TaskKind.PRACTICE)
    return undone.select_related("item", "a", "b").order_by("position").first()


def assign(study: Study, rater: Rater, task: Task, now: datetime) -> Assignment:
    if task.kind == TaskKind.MAIN:
        places.hold(task)
    if lapsed := queries.assignment_of(task, rater):
        lapsed.task = task
        return hold_again(lapsed, now)
    return new_assignment(study, rater, task, now)


def new_assignment(
    study: Study, rater: Rater, task: Task, now: datetime, state: str = AssignmentState.HELD
) -> Assignment:
    rater.served += 1
    assignment = Assignment(
        study=study,
        task=task,
        rater=rater,
        number=rater.served,
        left=choose_left(rater, task),
        state=state,
        attempt=rater.attempt if task.kind == TaskKind.PRACTICE else 1,
        served_at=now,
        seen_at=now,
    )
    sql.insert(assignment)
    return assignment


def hold_again(assignment: Assignment, now: datetime, state: str = AssignmentState.HELD) -> Assignment:
    if assignment.seen_at < now - HOLD:
        assignment.served_at = now  # the time away was not spent judging
    assignment.state, assignment.seen_at = state, now
    assignment.save(update_fields=["state", "served_at", "seen_at"])
    return assignment


def choose_left(rater: Rater, task: Task) -> int:
    """The system that this rater has had on the left less often; by lot where they are level."""
    if task.b is None:
        return A
    balance_a, balance_b = (rater.balance.get(str(output.system_id), 0) for output in (task.a, task.b))
    if balance_a == balance_b or task.kind != TaskKind.MAIN:
        return secrets.choice((A, B))
    return A if balance_a < balance_b else B


def add_to_balance(rater: Rater, assignment: Assignment) -> None:
    """For a rated task. Two identical outputs have no sides."""
    task = assignment.task
    if not task.identical:
        for output, side in zip(task.outputs, (A, B), strict=False):
            key = str(output.system_id)
            rater.balance[key] = rater.balance.get(key, 0) + side * assignment.left


def tasks_left(study: Study, rater: Rater) -> int:
    """At most this many more, with the checks among them."""
    left = min(study.places - study.places_filled, study.task_count - rater.rated)
    if study.rater_cap is not None:
        left = min(left, study.rater_cap - rater.rated)
    left = max(left, 0)
    if study.check_every and left:
        # The total stays the same when a check is answered, so the count does not give one away.
        total = rater.rated + left
        return max(total + math.ceil(total / study.check_every) - rater.answered, left)
    return left
