"""A task's places, each free, reserved, held or filled. Only this module counts them, under the study's lock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Sum
from django.http import Http404
from django.utils import timezone

from evaluation.collecting import evidence, queries
from evaluation.models import (
    Assignment,
    AssignmentState,
    OpenLink,
    Rater,
    Rating,
    Reservation,
    Study,
    StudyState,
    Task,
    TaskKind,
)
from groundhog_common.web import sql
from groundhog_common.web.urgent import urgent_transaction

HOLD = timedelta(minutes=15)  # of idleness, after which places are given out again
AT_A_TIME = 200  # tasks in one query


@contextmanager
def locked(*, pk: int) -> Iterator[Study]:
    """PostgreSQL locks the row; SQLite's IMMEDIATE transaction locks the database."""
    with urgent_transaction():
        if (study := queries.lock_study("s.id = %s", pk)) is None:
            raise Http404("There is no such study.")
        yield study


def save_changes(study: Study, *fields: str) -> None:
    study.revision += 1
    sql.update(study, "revision", "places_filled", *fields)


def set_needed(study: Study, rows: Sequence[Sequence[int]]) -> None:
    """Each row has a task's id, its `needed` and its `planned`."""
    by_size: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for pk, needed, planned in rows:
        by_size[needed, planned].append(pk)
    for (needed, planned), ids in by_size.items():
        resize(study, Task.objects.filter(pk__in=ids), needed, planned)


def resize(study: Study, tasks: QuerySet[Task], needed: int, planned: int) -> None:
    """`tasks` are chosen by their ids."""
    before = tasks.aggregate(tasks=Count("pk"), places=Sum("needed", default=0), first=Min("position", default=0))
    study.places += needed * before["tasks"] - before["places"]
    tasks.update(needed=needed, free=needed, planned=planned)
    if needed:
        offer_from(study, before["first"])
    else:
        Reservation.objects.filter(task__in=tasks).delete()
    taken = Exists(Assignment.objects.filter(task=OuterRef("pk"))) | Exists(
        Reservation.objects.filter(task=OuterRef("pk"))
    )
    settle(study, tasks.filter(taken))


def seal(study: Study, tasks: QuerySet[Task]) -> None:
    """No further rating can begin to count. `tasks` are chosen by their ids."""
    # A rater's exclusion by the study's rule may have freed a place since the round was seen to have ended.
    Assignment.objects.filter(task__in=tasks, state=AssignmentState.HELD).update(state=AssignmentState.LAPSED)
    Reservation.objects.filter(task__in=tasks).delete()
    uncounted = Rating.objects.filter(assignment__task__in=tasks, counted=False)
    uncounted.update(after_round=True)
    # An excluded rater's rating keeps the place that it left empty, so that the exclusion can still be undone.
    # Of several, the latest had it last.
    empty = dict(tasks.filter(filled__lt=F("needed")).values_list("pk", F("needed") - F("filled")))
    study.places -= sum(empty.values())
    left_out = uncounted.filter(after_close=False, over_cap=False).exclude(assignment__rater__exclusion="")
    keeping = []
    for pk, task in left_out.order_by("-pk").values_list("pk", "assignment__task"):
        if empty.get(task):
            empty[task] -= 1
            keeping.append(pk)
    Rating.objects.filter(pk__in=keeping).update(after_round=False)
    tasks.update(sealed=True, needed=F("filled"), free=0)
    save_changes(study, "places")


def add_extras(study: Study, rows: Sequence[int], extra: int) -> None:
    """`rows` are the ids of sealed tasks. The ratings in these places never count."""
    tasks = Task.objects.filter(pk__in=rows)
    tasks.update(extra=F("extra") + extra)
    settle(study, tasks)


def drop_empty_extras(study: Study, sealed: QuerySet[Task]) -> None:
    study.places -= sealed.aggregate(empty=Sum(F("needed") - F("filled"), default=0))["empty"]
    sealed.update(extra=F("extra") + F("filled") - F("needed"), needed=F("filled"), free=0)
    save_changes(study, "places")


def reserve(rater: Rater, tasks: Sequence[int]) -> None:
    """Each task has a free place. The rater will get them in this order."""
    if tasks:
        sql.insert_many(Reservation, ["task_id"], [[task] for task in tasks], rater_id=rater.pk)
        sql.execute(f"UPDATE evaluation_task SET free = free - 1 WHERE id IN {sql.blanks(len(tasks))}", *tasks)


def hold_reserved(rater: Rater, task: Task) -> None:
    """The assignment that follows takes over the place."""
    sql.fetch("DELETE FROM evaluation_reservation WHERE task_id = %s AND rater_id = %s RETURNING id", task.pk, rater.pk)


def hold(task: Task) -> None:
    task.free -= 1
    sql.update(task, "free")


def fill_held(study: Study, task: Task) -> None:
    """The usual end of a hold, which needs none of `settle`'s reading."""
    task.filled += 1
    sql.update(task, "filled")
    study.places_filled += 1
    evidence.recount(study, [task])
    save_changes(study)


def settle(study: Study, tasks: Iterable[Task], restored: Rater | None = None) -> None:
    """Decides which ratings count: the earliest that came in time, then late ones where a place is still free.

    In a decided study no late rating begins to count, which could undo the decision, except a `restored` rater's.
    """
    main = [task for task in tasks if task.kind == TaskKind.MAIN]
    for start in range(0, len(main), AT_A_TIME):
        settle_some(study, main[start : start + AT_A_TIME], restored)
    if with_room := [task.position for task in main if task.free]:
        offer_from(study, min(with_room))
    evidence.recount(study, main)
    save_changes(study, "places")


def offer_from(study: Study, position: int) -> None:
    """A place has come free there."""
    study.raters.filter(cursor__gt=position).update(cursor=position)


def settle_some(study: Study, tasks: Sequence[Task], restored: Rater | None) -> None:
    ids = [task.pk for task in tasks]
    ratings = Rating.objects.filter(assignment__task__in=ids)
    eligible = ratings.filter(after_close=False, over_cap=False, assignment__rater__exclusion="").order_by("pk")
    if study.state == StudyState.DECIDED:
        eligible = eligible.filter(Q(late=False) | Q(counted=True) | Q(assignment__rater=restored))
    sealed = {task.pk for task in tasks if task.sealed}
    sealed_in: defaultdict[int, list[int]] = defaultdict(list)
    in_time: defaultdict[int, list[int]] = defaultdict(list)
    late: defaultdict[int, list[int]] = defaultdict(list)
    for pk, task_id, is_late, after_round in eligible.values_list("pk", "assignment__task", "late", "after_round"):
        (sealed_in if task_id in sealed and not after_round else late if is_late else in_time)[task_id].append(pk)
    kept = Counter(Assignment.objects.filter(task__in=ids, state=AssignmentState.HELD).values_list("task", flat=True))
    kept.update(Reservation.objects.filter(task__in=ids).values_list("task", flat=True))

    counting: list[int] = []
    extras: list[int] = []
    for task in tasks:
        # In a sealed task, only the extra places can change hands. One that an exclusion empties is gone.
        room = task.extra if task.sealed else task.needed
        own = in_time[task.pk][:room]
        own += late[task.pk][: max(room - len(own) - kept[task.pk], 0)]
        counting += sealed_in[task.pk] if task.sealed else own
        extras += own if task.sealed else []
        needed, filled = len(sealed_in[task.pk]) + room, len(sealed_in[task.pk]) + len(own)
        study.places += needed - task.needed
        study.places_filled += filled - task.filled
        now = needed, filled, max(needed - filled - kept[task.pk], 0)
        if now != (task.needed, task.filled, task.free):
            task.needed, task.filled, task.free = now
            sql.update(task, "needed", "filled", "free")
    mark(ratings, "counted", set(counting))
    if sealed:
        mark(ratings, "extra", set(extras))


def mark(ratings: QuerySet[Rating], flag: str, wanted: set[int]) -> None:
    marked = set(ratings.filter(**{flag: True}).values_list("pk", flat=True))
    Rating.objects.filter(pk__in=marked - wanted).update(**{flag: False})
    Rating.objects.filter(pk__in=wanted - marked).update(**{flag: True})


def weight_in_settling(needed: str) -> Any:
    """For a Walk, from the path to a task's `needed`."""
    return 2 + F(needed) / 5


def release(study: Study, holds: QuerySet[Assignment]) -> None:
    """Gives held places out again. Their raters can still send a late rating."""
    found = dict(holds.filter(state=AssignmentState.HELD).values_list("pk", "task"))
    Assignment.objects.filter(pk__in=found).update(state=AssignmentState.LAPSED)
    settle(study, Task.objects.filter(pk__in=found.values()))


def release_all_of(study: Study, raters: Sequence[int]) -> None:
    """Gives out again all that these raters hold, and the rest of their shares."""
    reserved = Reservation.objects.filter(rater__in=raters)
    tasks = set(reserved.values_list("task", flat=True))
    reserved.delete()
    release(study, Assignment.objects.filter(pk__in=queries.holds_of(study, raters)))
    settle(study, Task.objects.filter(pk__in=tasks))


def holders(study: Study) -> QuerySet[Rater]:
    """Those who joined by the open link, and have a place reserved or held."""
    reserved = Reservation.objects.filter(rater=OuterRef("pk"))
    held = Assignment.objects.filter(rater=OuterRef("pk"), state=AssignmentState.HELD, task__kind=TaskKind.MAIN)
    return study.raters.filter(Exists(reserved) | Exists(held), share__isnull=False)


def active_since(study: Study) -> datetime:
    """Someone who joined by the open link is at work if they were seen after this."""
    minutes = OpenLink.objects.filter(study=study).values_list("idle_minutes", flat=True).first()
    return timezone.now() - timedelta(minutes=minutes or 0)
