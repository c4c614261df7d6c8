"""The tasks of someone who joined by the open link. Call these under the study's lock, then save the rater.

Their share's places are reserved when they are admitted. If they stay away, or are excluded, the places go to others.
They can still finish: they get free places if there are any, and otherwise *spare* tasks, whose ratings are late ones.
"""

import math
import random
from collections import Counter, defaultdict, deque
from datetime import datetime

from django.utils import timezone

from evaluation.collecting import assign, checks, contest, excluding, gate, places, queries, stopping
from evaluation.collecting.queries import FreeTask
from evaluation.models import Assignment, AssignmentState, Rater, Study, Task, TaskKind, Way
from groundhog_common.sampling import draw
from groundhog_common.web import sql

FEWEST_SKIPS_ALLOWED = 5  # or as many as the share has tasks
FURTHEST_LOOK = 5000  # tasks


def checks_in(study: Study, share: int) -> int:
    """A check comes between two tasks, so a share of one has none."""
    if not study.check_every or share < 2:
        return 0
    return min(math.ceil(share / study.check_every), study.tasks.filter(kind=TaskKind.CHECK).count())


def reserve(study: Study, rater: Rater, wanted: int) -> int:
    """Returns how many places it found."""
    # Among this many, those that lack the most ratings can go first. Then the study does not end on a few tasks that
    # each need several more people.
    ahead = queries.unmet_free_tasks(rater, min(assign.LOOK_AHEAD + 2 * wanted * study.ratings_per_pair, FURTHEST_LOOK))
    if study.ratings_per_pair > 1 and not study.find_best:
        random.shuffle(ahead)  # so that people overlap with many others, and not in closed groups
    # A contest learns from a task only when it is complete, so there those that lack the fewest go first.
    ahead.sort(key=lambda task: task.free, reverse=not study.find_best)
    chosen = ahead[:wanted] if study.rubric.outputs == 2 else even_over_systems(rater, ahead, wanted)
    places.reserve(rater, [task.pk for task in chosen])
    return len(chosen)


def even_over_systems(rater: Rater, tasks: list[FreeTask], wanted: int) -> list[FreeTask]:
    """As for an invited rater: a strict one must not see more of one system than of another."""
    queues: defaultdict[int, deque[FreeTask]] = defaultdict(deque)
    for task in tasks:
        queues[task.system].append(task)
    seen = Counter({int(system): count for system, count in rater.balance.items()})
    chosen: list[FreeTask] = []
    while len(chosen) < wanted and (firsts := [queue[0] for queue in queues.values() if queue]):
        system = min(firsts, key=lambda task: task.share_seen(seen[task.system])).system
        chosen.append(queues[system].popleft())
        seen[system] += 1
    random.shuffle(chosen)  # or the systems would take turns in a way that shows
    return chosen


def next_assignment(study: Study, rater: Rater) -> Assignment | None:
    """None once the rater has an outcome."""
    end_if_over(study, rater)
    if rater.outcome:
        return None
    now = timezone.now()
    if rater.did_whole_share:
        return last_check(study, rater, now)
    if unanswered := resume(study, rater, now):
        return unanswered
    if practice := gate.next_practice(study, rater):
        return assign.new_assignment(study, rater, practice, now)
    reserved = queries.first_reserved_task(rater)
    task = reserved or spare_task(study, rater)
    if task is None:  # they have rated or skipped all that there is
        end_after_skipping(study, rater)
        return None
    contest.choose_pair(study, task)
    if check := checks.due_in_share(study, rater, task):
        return assign.new_assignment(study, rater, check, now)
    if not reserved:
        return assign.new_assignment(study, rater, task, now, AssignmentState.LAPSED)
    places.hold_reserved(rater, task)
    return assign.new_assignment(study, rater, task, now)


def last_check(study: Study, rater: Rater, now: datetime) -> Assignment:
    """One that found no place between the share's tasks. `end_if_over` has seen that there is one."""
    if (latest := queries.unanswered(rater)) and latest.task.kind == TaskKind.CHECK:
        return assign.hold_again(latest, now)
    check = checks.least_familiar_check(rater, None)
    assert check is not None
    return assign.new_assignment(study, rater, check, now)


def resume(study: Study, rater: Rater, now: datetime) -> Assignment | None:
    """Takes back places that the rater has lost, as far as any are free. Returns the task that they have open."""
    if unanswered := queries.unanswered(rater):
        keep_open(study, rater, unanswered, now)
    open_tasks = 1 if unanswered and unanswered.task.kind == TaskKind.MAIN else 0
    missing = (rater.share or 0) - rater.rated - open_tasks - queries.reserved_count(rater)
    if missing > 0 and may_take_places(study, rater):
        reserve(study, rater, missing)
    return unanswered


def may_take_places(study: Study, rater: Rater) -> bool:
    return not (rater.exclusion or study.ended)


def keep_open(study: Study, rater: Rater, assignment: Assignment, now: datetime) -> None:
    task = assignment.task
    if assignment.state == AssignmentState.LAPSED and task.kind == TaskKind.MAIN:
        if not (task.free and may_take_places(study, rater)):
            assign.hold_again(assignment, now, AssignmentState.LAPSED)
            return
        places.hold(task)
    assign.hold_again(assignment, now)


def renew(study: Study, rater: Rater) -> None:
    """The rater is at work."""
    if not rater.outcome:
        resume(study, rater, timezone.now())


def spare_task(study: Study, rater: Rater) -> Task | None:
    """Any that the rater has not met. It is drawn by lot, since its rating counts if a place comes free."""
    start = draw(rater.handle, rater.served) % study.task_count
    return queries.first_unmet_task(rater, start) or queries.first_unmet_task(rater, 0)


def end_if_over(study: Study, rater: Rater) -> None:
    if study.ended:
        rater.refresh_from_db(fields=["outcome", "ended_at"])  # this very request may have decided the study
    if rater.outcome:
        return
    if gate.has_failed(study, rater):
        end(study, rater, Way.SCREENED_OUT)
    elif rater.did_whole_share:
        if not (checks.owed(rater) and checks.least_familiar_check(rater, None)):
            end(study, rater, Way.FINISHED)
    elif assign.capped(study, rater):  # the study's cap was lowered
        end(study, rater, Way.FINISHED)
    elif has_skipped_too_many(rater):
        end_after_skipping(study, rater)


def skips_by(rater: Rater) -> int:
    return rater.assignments.filter(state=AssignmentState.SKIPPED, task__kind=TaskKind.MAIN).count()


def has_skipped_too_many(rater: Rater) -> bool:
    """Without a limit, one stranger could read the whole study, and have every task count as skipped."""
    most = max(rater.share or 0, FEWEST_SKIPS_ALLOWED)
    return rater.served - rater.answered > most and skips_by(rater) > most  # the first test needs no query


def end_after_skipping(study: Study, rater: Rater) -> None:
    """A study that finds the best can run out of tasks midway, which is no fault of the rater's."""
    given = min(rater.share or 0, rater.rated + skips_by(rater)) if study.find_best else rater.share or 0
    end(study, rater, Way.FINISHED if 2 * rater.rated >= given else Way.SCREENED_OUT)


def end(study: Study, rater: Rater, outcome: Way) -> None:
    rater.outcome, rater.ended_at = outcome, timezone.now()
    sql.update(rater, "outcome", "ended_at")
    if places.holders(study).filter(pk=rater.pk).exists():
        places.release_all_of(study, [rater.pk])
    if checks.owed(rater):
        excluding.apply_rule(study, rater)
    stopping.stop_if_decided(study)
