"""Keeps the evidence that can decide a study up to date, so that no save reads all ratings.

The bets are on dialogues' mean preferences, which have few different values. So a *tally* of how often each has come
holds all that they need: one for a study that stops when decided, and one for each matchup of a contest. A task's
`entered` is the mean that it has in its tally. A dialogue of several tasks has it on its first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evaluation.models import Matchup, Study, Task, TaskKind
from evaluation.stats import anytime
from evaluation.stats.best import Record
from groundhog_common.web import sql
from groundhog_common.web.pacing import Walk

Tally = dict[str, int]  # by the mean, as JSON has its keys
SELECT = "SELECT t.id, t.planned, t.entered, r.preference FROM"
WITH_RATINGS = """LEFT JOIN evaluation_assignment s ON s.task_id = t.id
    LEFT JOIN evaluation_rating r ON r.assignment_id = s.id AND r.counted"""
OF_TASK = f"{SELECT} evaluation_task t {WITH_RATINGS} WHERE t.id = %s"
OF_DIALOGUE = f"""{SELECT} evaluation_item own
    JOIN evaluation_item i ON i.study_id = own.study_id AND i.dialogue = own.dialogue
    JOIN evaluation_task t ON t.item_id = i.id AND t.kind = 'main' {WITH_RATINGS}
    WHERE own.id = %s ORDER BY t.id"""


class Row(NamedTuple):
    task: int
    planned: int
    entered: float | None
    preference: int | None


def stops_by_tally(study: Study) -> bool:
    """The rule is the first round's, which has ended by the time that there is a second."""
    return study.stop_when_decided and study.round_count == 1


def is_decided(study: Study) -> bool:
    return anytime.decides(anytime.tally_log_evidence(*values_and_counts(study, study.tally)))


def recount(study: Study, tasks: Iterable[Task]) -> None:
    """After these tasks' ratings have changed. Call it under the study's lock, and then places.save_changes."""
    if study.find_best:
        recount_matchups(study, tasks)
    elif stops_by_tally(study):
        recount_dialogues(study, tasks)


def recount_dialogues(study: Study, tasks: Iterable[Task]) -> None:
    moves, seen = Counter[str](), set[int]()
    for task in tasks:
        if task.kind == TaskKind.MAIN and task.pk not in seen:
            rows = [Row(*row) for row in sql.fetch(OF_DIALOGUE, task.item_id)]
            seen.update(row.task for row in rows)
            moves.update(enter(rows, max(row.planned for row in rows)))
    if moves:
        study.tally = moved(study.tally, moves)
        sql.update(study, "tally")


def recount_matchups(study: Study, tasks: Iterable[Task]) -> None:
    moves: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for task in tasks:
        if task.matchup_id and (move := enter([Row(*row) for row in sql.fetch(OF_TASK, task.pk)], task.needed)):
            moves[task.matchup_id].update(move)
    for pk, move in moves.items():
        matchup = Matchup.objects.get(pk=pk)
        matchup.tally, matchup.revision = moved(matchup.tally, move), study.revision + 1
        vars(matchup).update(Record.of_tally(*values_and_counts(study, matchup.tally))._asdict())
        sql.update(matchup, "tally", "revision", *Record._fields)


def enter(rows: list[Row], needed: int) -> dict[str, int]:
    """A mean counts once all of its ratings are in. Returns how the tally changes."""
    given, first = [row.preference for row in rows if row.preference is not None], rows[0]
    mean = fmean(given) if len(given) >= max(needed, 1) else None
    if mean == first.entered:
        return {}
    sql.execute("UPDATE evaluation_task SET entered = %s WHERE id = %s", mean, first.task)
    return {repr(value): change for value, change in ((first.entered, -1), (mean, 1)) if value is not None}


def moved(tally: Tally, moves: Counter[str]) -> Tally:
    return dict(Counter(tally) + moves)


def values_and_counts(study: Study, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    preference = study.rubric.lead_preference
    assert preference is not None  # no other study can stop, or find the best
    return np.array(list(tally), float) / preference.steps, np.array(list(tally.values()), float)


def recount_some(study: Study, walk: Walk) -> None:
    """For a study from before there were tallies."""
    tasks = walk.next(study.tasks.filter(kind=TaskKind.MAIN), "position")
    recount(study, Task.objects.filter(pk__in=tasks))
    study.revision += 1
    sql.update(study, "revision")
