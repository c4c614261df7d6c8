"""Chooses the pairs of a study that finds the best. Call these under the study's lock.

The study has a task for all of its budget from the start, so places, shares and a rater's progress work as in any
other. Each is a stand-in until a rater is about to get it, and only then is its pair chosen.
"""

import copy
from functools import lru_cache, partial
from typing import Any

import numpy as np
from django.db import transaction

from evaluation.collecting import changes, places, queries
from evaluation.models import Matchup, Study, Task
from evaluation.models.tasks import compared
from evaluation.stats.best import Contest, Record
from groundhog_common.web import sql
from groundhog_common.web.pacing import Walk

NO_END = 2**31 - 1


class Remembered:
    """A contest as this process last saw it committed. 200 systems have too many matchups to read for each save."""

    def __init__(self, systems: int) -> None:
        self.latest = 0, Contest(systems)  # with the revision of its newest matchup


@lru_cache(maxsize=16)
def remembered(study: int, created_at: object, systems: int) -> Remembered:
    return Remembered(systems)


def contest_of(study: Study) -> tuple[Contest, list[int]]:
    """With the id of each of its systems."""
    systems = queries.system_ids(study)
    memory = remembered(study.pk, study.created_at, len(systems))
    since, contest = copy.deepcopy(memory.latest)
    # Outside the lock, a matchup of a new system may have come since the systems were read.
    if changed := [row for row in queries.matchups_since(study, since) if max(row[1:3]) <= systems[-1]]:
        revisions, a, b, chosen, possible, *record = np.array(changed, float).T
        pairs = np.searchsorted(systems, np.array([a, b]))
        contest.plan(pairs[0], pairs[1], chosen, possible)
        contest.enter(pairs[0], pairs[1], Record(*record))
        transaction.on_commit(partial(setattr, memory, "latest", (int(revisions.max()), copy.deepcopy(contest))))
    return contest, systems


def remaining_names(study: Study) -> list[str]:
    contest, systems = contest_of(study)
    still_in = study.systems.filter(pk__in=[systems[number] for number in contest.remaining()])
    return list(still_in.order_by("pk").values_list("name", flat=True))


def review(study: Study) -> bool:
    """Returns whether it is decided. Stand-ins have places only for as long as there is a pair to choose."""
    contest, _ = contest_of(study)
    goes_on = contest.next_pair() is not None
    if queries.has_stand_ins(study, with_places=not goes_on):
        action = "restore-stand-ins" if goes_on else "withdraw-stand-ins"
        changes.begin(study, "Updating the contest", [changes.walk(action, study.task_count)])
    return contest.is_decided()


def withdraw_some(study: Study, walk: Walk) -> None:
    """There is no pair left to choose for them."""
    ids = walk.any(study.tasks.filter(stand_in=True, needed__gt=0))
    places.resize(study, Task.objects.filter(pk__in=ids), 0, 0)


def restore_some(study: Study, walk: Walk) -> None:
    """A system has come back in, by a correction, an exclusion or a rating that was still out."""
    tasks = Task.objects.filter(pk__in=walk.any(study.tasks.filter(stand_in=True, needed=0)))
    rows = []
    for pk, position in tasks.values_list("pk", "position"):
        needed = study.ratings_per_pair + (position * 37 % 100 < study.percent_twice)  # spread evenly
        rows.append((pk, needed, needed))
    places.set_needed(study, rows)


def choose_pair(study: Study, task: Task) -> None:
    """If the task is a stand-in."""
    if not task.stand_in:
        return
    contest, systems = contest_of(study)
    # A late rating may have begun to count since the last review. The rater must get some pair all the same.
    pair = contest.next_pair() or contest.pair_among(range(len(systems)))
    assert pair is not None  # the budget is never more than all systems can have
    matchup = queries.matchup_of(*(systems[number] for number in pair))
    (task.item, task.a, task.b), steps = next_meeting(matchup)
    matchup.chosen, matchup.cursor = matchup.chosen + 1, steps + 1
    places.save_changes(study)
    matchup.revision = study.revision
    sql.update(matchup, "chosen", "cursor", "revision")
    task.identical, task.longer = compared(*(output.shown_content for output in task.outputs))
    task.stand_in, task.matchup = False, matchup
    sql.update(task, "item", "a", "b", "identical", "longer", "stand_in", "matchup")
    if matchup.chosen >= matchup.possible and not study.changing:  # it may have been the last pair that there is
        review(study)


def next_meeting(matchup: Matchup) -> tuple[list[Any], int]:
    """Its item and two outputs; and its place on the two systems' way through the items, which no rating can change."""
    start, lap = matchup.start, matchup.lap
    # Each stretch of positions, with what turns one of them into steps.
    for first, end, shift in ((start, lap, -start), (0, start, lap - start), (lap, NO_END, 0)):
        if found := queries.first_meeting(matchup, max(first, matchup.cursor - shift), end):
            return found, found[0].position + shift
    passed = queries.first_meeting(matchup, 0, NO_END)  # before a missing reply was added
    assert passed is not None
    return passed, matchup.cursor
