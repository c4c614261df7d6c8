"""Makes a long change to a study in short transactions, while its raters go on.

A change is a list of steps. Once it has begun it is always completed: by whoever began it, by the server, or by the
next admin or command to read the study. Each step leaves every task's places right. Until the last, the study is not
decided, and nothing reads its results.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from evaluation.collecting import places
from evaluation.models import Change, Step, Study
from groundhog_common.web import sql
from groundhog_common.web.pacing import Turns, Walk

# A step is stored under its action's name, so a released name stays. Each takes the study, under its lock.
ACTIONS = {
    "recount": "collecting.evidence.recount_some",
    "release": "collecting.stopping.release_some",
    "decide": "collecting.stopping.stop_if_decided",
    "settle-rater": "collecting.excluding.settle_some",
    "apply-rule": "collecting.excluding.apply_rule_to_some",
    "withdraw-stand-ins": "collecting.contest.withdraw_some",
    "restore-stand-ins": "collecting.contest.restore_some",
    "plan": "collecting.places.set_needed",
    "seal": "studies.rounds.seal_some",
    "extras": "collecting.places.add_extras",
    "open-again": "studies.rounds.open_again",
    "set-state": "studies.lifecycle.set_state",
    "count-waiting": "studies.lifecycle.count_some_waiting",
    "admit-within-cap": "studies.lifecycle.admit_some_within_cap",
    "decide-again": "studies.lifecycle.decide_again",
    "outdated-practice": "studies.rubrics.drop_some_outdated_answers",
    "items": "studies.writing.add_items",
    "outputs": "studies.writing.add_outputs",
    "shown-items": "studies.writing.change_items",
    "shown-outputs": "studies.writing.change_outputs",
    "matchups": "studies.writing.add_matchups",
    "tasks": "studies.writing.add_tasks",
    "shown-before": "studies.writing.add_shown_before",
    "delete-rows": "studies.deleting.delete_some",
    "delete-study": "studies.deleting.delete_the_rest",
    "erase-answers": "raters.erasure.erase_some",
    "erase-rater": "raters.erasure.erase_the_rest",
    "judge-answers": "judges.uploading.store_answers",
    "clear-judge": "judges.stored.clear_some",
    "delete-judge": "judges.stored.delete_judge",
}
TURN_SECONDS = 0.03
PATIENCE_SECONDS = 1  # of a request; the server does the rest
UNATTENDED_AFTER = timedelta(seconds=1)
POLL_SECONDS = 0.1


def step(action: str, **arguments: Any) -> Step:
    return Step(action=action, arguments=arguments, rows=len(arguments.get("rows", ())))


def walk(action: str, rows: int, **arguments: Any) -> Step:
    """Its action also takes a Walk, and is repeated until that has ended. `rows` only scales the progress bar."""
    return Step(action=action, arguments=arguments, rows=rows, cursor=Walk().cursor)


def begin(study: Study, title: str, steps: Sequence[Step]) -> None:
    """Under the study's lock, for a few steps. In a small study, all are done at once."""
    waits, left = study.changing, list(steps)
    set_changing(study, True)
    # Stored first, so that any change which one of its steps begins comes after it.
    change = study.changes.create(
        title=title, begun_at=timezone.now(), worked_at=long_ago(), total=sum(one.rows for one in left)
    )
    while left and not waits and perform(study, change, left[0]):
        left.pop(0)
    if not left:
        end(study, change)
        return
    change.save(update_fields=["done"])
    for one in left:
        one.change = change
    Step.objects.bulk_create(left)


@contextmanager
def prepared(study: Study, title: str, steps: Iterable[Step]) -> Iterator[Study]:
    """For steps that carry rows. It stores them, and takes the study's lock. They begin if the block ends well."""
    change, turns = study.changes.create(title=title, worked_at=timezone.now()), Turns()
    try:
        for one in steps:
            one.change, change.total = change, change.total + one.rows
            with turns.take():
                sql.insert(one)
        with at_rest(study.pk) as study:
            change.begun_at, change.worked_at = timezone.now(), long_ago()
            change.save(update_fields=["begun_at", "worked_at", "total"])
            set_changing(study, True)
            yield study
    except BaseException:
        discard(change)
        raise
    work(study.pk, PATIENCE_SECONDS)


@contextmanager
def locked(*, pk: int) -> Iterator[Study]:
    """For an admin's action that may begin a change."""
    with at_rest(pk) as study:
        yield study
    work(pk, PATIENCE_SECONDS)


@contextmanager
def at_rest(pk: int) -> Iterator[Study]:
    """Takes the study's lock, once no change is under way."""
    while True:
        with places.locked(pk=pk) as study:
            if not study.changing:
                yield study
                return
        finish(pk)


def discard(change: Change) -> None:
    """Of one that has not begun."""
    turns = Turns()
    for pk in list(change.steps.values_list("pk", flat=True)):
        with turns.take():
            sql.delete(Step, "id", [pk])
    Change.objects.filter(pk=change.pk).delete()


def long_ago() -> datetime:
    return timezone.now() - UNATTENDED_AFTER


def set_changing(study: Study, changing: bool) -> None:
    study.changing = changing
    sql.update(study, "changing")


def under_way() -> QuerySet[Change]:
    return Change.objects.exclude(begun_at=None).order_by("begun_at", "pk")


def action_named(name: str) -> Callable[..., None]:
    return import_string(f"evaluation.{ACTIONS[name]}")


def perform(study: Study, change: Change, one: Step) -> bool:
    """Returns whether the step is complete."""
    if one.cursor is None:
        action_named(one.action)(study, **one.arguments)
        change.done += one.rows
        return True
    through = Walk(one.cursor)
    action_named(one.action)(study, through, **one.arguments)
    one.cursor, change.done = through.cursor, change.done + through.taken
    return through.ended


def end(study: Study, change: Change) -> None:
    Change.objects.filter(pk=change.pk).delete()
    if study.pk and not under_way().filter(study=study).exists():  # its last step may have deleted the study
        set_changing(study, False)
        action_named("decide")(study)


def take_turn(study: Study, change: Change) -> None:
    stop_at = time.monotonic() + TURN_SECONDS
    while one := change.steps.order_by("pk").first():
        if perform(study, change, one):
            sql.delete(Step, "id", [one.pk])
        else:
            sql.update(one, "cursor")
        if time.monotonic() > stop_at:
            change.worked_at = timezone.now()
            sql.update(change, "done", "worked_at")
            return
    end(study, change)


def work(pk: int, seconds: float = float("inf"), report: Callable[[Change], None] | None = None) -> Change | None:
    """On the study's changes, for about so long. Returns the one that is then under way, if any is."""
    stop_at, turns, own_last_turn = time.monotonic() + seconds, Turns(), None
    while (change := under_way().filter(study=pk).first()) and time.monotonic() < stop_at:
        if report:
            report(change)
        # Two at work would take the lock in each other's rests.
        if change.worked_at != own_last_turn and long_ago() < change.worked_at <= timezone.now():
            time.sleep(POLL_SECONDS)
            continue
        with turns.take(), suppress(Study.DoesNotExist):
            study = Study.objects.select_for_update(no_key=True).get(pk=pk)
            if change := under_way().filter(study=pk).first():
                take_turn(study, change)
                own_last_turn = change.worked_at
    if change and change.worked_at == own_last_turn:
        Change.objects.filter(pk=change.pk).update(worked_at=F("worked_at") - UNATTENDED_AFTER)
    return change


def finish(pk: int) -> None:
    work(pk)


def whole(study: Study) -> Study:
    """For whoever is about to read it."""
    if study.changing:
        finish(study.pk)
        study.refresh_from_db()
    return study


def work_on_unattended(seconds: float) -> None:
    """The server calls it again and again."""
    for pk in set(under_way().filter(worked_at__lte=timezone.now()).values_list("study", flat=True)):
        try:
            work(pk, seconds)
        except (OperationalError, InterfaceError):
            raise  # the database is out of reach, for every study
        except Exception:
            logging.getLogger(__name__).exception("A change to a study failed, and will be tried again in a minute.")
            under_way().filter(study=pk).update(worked_at=timezone.now() + timedelta(minutes=1))
