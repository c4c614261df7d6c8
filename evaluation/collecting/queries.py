"""The reads behind every rating, as SQL. Each follows an index, so its cost does not grow with the study."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection

from evaluation.models import Assignment, Item, Matchup, Output, Rater, Study, StudyState, Task
from groundhog_common.web import sql

TEXTS = {"i": Item, "a": Output, "b": Output}
JOIN_TEXTS = """
    JOIN evaluation_item i ON i.id = t.item_id
    JOIN evaluation_output a ON a.id = t.a_id
    LEFT JOIN evaluation_output b ON b.id = t.b_id"""
# From the rater's cursor on, and not yet rated or skipped by them.
FREE_FOR_RATER = """
    WHERE t.study_id = %s AND t.free > 0 AND t.position >= %s AND NOT EXISTS (
        SELECT 1 FROM evaluation_assignment
        WHERE task_id = t.id AND rater_id = %s AND state IN ('rated', 'skipped'))
    ORDER BY t.position"""
UNMET = "NOT EXISTS (SELECT 1 FROM evaluation_assignment WHERE task_id = t.id AND rater_id = %s)"
SELECT_FREE_TASKS = """SELECT t.id, t.position, y.id, y.task_count, t.free FROM evaluation_task t
    JOIN evaluation_output a ON a.id = t.a_id JOIN evaluation_system y ON y.id = a.system_id"""


class FreeTask(NamedTuple):
    pk: int
    position: int
    system: int
    tasks_of_system: int
    free: int

    def share_seen(self, times: int) -> float:
        """Of its system's tasks, by a rater who has had that many of them."""
        return (times + 0.5) / self.tasks_of_system


class Met(NamedTuple):
    """An attention check that a rater was given."""

    number: int
    state: str
    passed: bool | None


def lock_study(condition: str, value: object) -> Study | None:
    lock = ""
    if connection.vendor == "postgresql":
        # What follows joins a few rows by their keys. Weighing other ways takes longer than the queries do.
        sql.execute("SET LOCAL enable_mergejoin = off; SET LOCAL enable_hashjoin = off; SET LOCAL jit = off")
        lock = "FOR NO KEY UPDATE"
    found = sql.select({"s": Study}, f"FROM evaluation_study s WHERE {condition} {lock}", value)
    return found[0] if found and found[0].state != StudyState.DELETING else None


def lock_study_of(handle: str) -> tuple[Study, Rater] | None:
    """The rater is read after the lock is taken, and so is up to date."""
    study = lock_study("s.id = (SELECT study_id FROM evaluation_rater WHERE handle = %s)", handle)
    rater = sql.select({"r": Rater}, "FROM evaluation_rater r WHERE r.handle = %s", handle)
    return (study, rater[0]) if study and rater else None


def unanswered(rater: Rater) -> Assignment | None:
    """The latest that they were given, unless they have rated or skipped it."""
    statement = (
        "SELECT 1 FROM evaluation_assignment WHERE rater_id = %s AND number = %s AND state IN ('held', 'lapsed')"
    )
    return assignment_numbered(rater, rater.served) if sql.fetch(statement, rater.pk, rater.served) else None


def has_questionnaire(study: Study) -> bool:
    return bool(sql.fetch("SELECT 1 FROM evaluation_openlink WHERE study_id = %s AND questions != '[]'", study.pk))


def assignment_numbered(rater: Rater, number: int) -> Assignment | None:
    clauses = f"""FROM evaluation_assignment s JOIN evaluation_task t ON t.id = s.task_id {JOIN_TEXTS}
        WHERE s.rater_id = %s AND s.number = %s"""
    if not (found := sql.select({"s": Assignment, "t": Task, **TEXTS}, clauses, rater.pk, number)):
        return None
    assignment, task, task.item, task.a, task.b = found
    assignment.task = task
    return assignment


def assignment_of(task: Task, rater: Rater) -> Assignment | None:
    clauses = "FROM evaluation_assignment s WHERE s.task_id = %s AND s.rater_id = %s"
    return found[0] if (found := sql.select({"s": Assignment}, clauses, task.pk, rater.pk)) else None


def holds_of(study: Study, raters: Sequence[int]) -> list[int]:
    """By the study's few holds, and not by the raters' many assignments."""
    held = sql.fetch("SELECT id, rater_id FROM evaluation_assignment WHERE study_id = %s AND state = 'held'", study.pk)
    wanted = set(raters)
    return [pk for pk, rater in held if rater in wanted]


def own_and_stale_holds(rater: Rater, stale_before: datetime) -> list[tuple[int, int, int]]:
    """The id, rater and number of each."""
    statement = """SELECT id, rater_id, number FROM evaluation_assignment
        WHERE study_id = %s AND state = 'held' AND (rater_id = %s OR seen_at < %s)"""
    return sql.fetch(statement, rater.study_id, rater.pk, connection.ops.adapt_datetimefield_value(stale_before))


def first_free_task(rater: Rater) -> Task | None:
    return task_with_texts(f"{FREE_FOR_RATER} LIMIT 1", rater.study_id, rater.cursor, rater.pk)


def next_free_tasks(rater: Rater, most: int) -> list[FreeTask]:
    """For tasks of one output."""
    statement = f"{SELECT_FREE_TASKS} {FREE_FOR_RATER} LIMIT %s"
    return [FreeTask(*row) for row in sql.fetch(statement, rater.study_id, rater.cursor, rater.pk, most)]


def unmet_free_tasks(rater: Rater, most: int) -> list[FreeTask]:
    """Those that the rater has neither been given nor reserved."""
    statement = f"""{SELECT_FREE_TASKS} WHERE t.study_id = %s AND t.free > 0 AND {UNMET}
        AND NOT EXISTS (SELECT 1 FROM evaluation_reservation WHERE task_id = t.id AND rater_id = %s)
        ORDER BY t.position LIMIT %s"""
    return [FreeTask(*row) for row in sql.fetch(statement, rater.study_id, rater.pk, rater.pk, most)]


def first_unmet_task(rater: Rater, start: int) -> Task | None:
    """Never a stand-in that has lost its places, since no pair is left to choose for it."""
    where = f"""WHERE t.study_id = %s AND t.kind = 'main' AND t.position >= %s AND (t.needed > 0 OR NOT t.stand_in)
        AND {UNMET} ORDER BY t.position LIMIT 1"""
    return task_with_texts(where, rater.study_id, start, rater.pk)


def first_reserved_task(rater: Rater) -> Task | None:
    where = "WHERE t.id = (SELECT task_id FROM evaluation_reservation WHERE rater_id = %s ORDER BY id LIMIT 1)"
    return task_with_texts(where, rater.pk)


def reserved_count(rater: Rater) -> int:
    return sql.fetch("SELECT COUNT(*) FROM evaluation_reservation WHERE rater_id = %s", rater.pk)[0][0]


def task_with_texts(where: str, *values: int) -> Task | None:
    if not (found := sql.select({"t": Task, **TEXTS}, f"FROM evaluation_task t {JOIN_TEXTS} {where}", *values)):
        return None
    task, task.item, task.a, task.b = found
    return task


def task_with_id(pk: int) -> Task | None:
    return task_with_texts("WHERE t.id = %s", pk)


def system_ids(study: Study) -> list[int]:
    return [pk for (pk,) in sql.fetch("SELECT id FROM evaluation_system WHERE study_id = %s ORDER BY id", study.pk)]


def matchups_since(study: Study, revision: int) -> list[tuple[float, ...]]:
    """The last four are a stats.best.Record."""
    columns = "revision, a_id, b_id, chosen, possible, dialogues, lead, for_a, for_b"
    statement = f"SELECT {columns} FROM evaluation_matchup WHERE study_id = %s AND revision >= %s"
    return sql.fetch(statement, study.pk, revision)


def matchup_of(one: int, other: int) -> Matchup:
    clauses = "FROM evaluation_matchup m WHERE (m.a_id = %s AND m.b_id = %s) OR (m.a_id = %s AND m.b_id = %s)"
    found = sql.select({"m": Matchup}, clauses, one, other, other, one)
    assert found is not None
    return found[0]


def first_meeting(matchup: Matchup, start: int, end: int) -> list[Any] | None:
    """The first item between these positions on which the two have not met, and their outputs."""
    clauses = """FROM evaluation_item i CROSS JOIN evaluation_output a CROSS JOIN evaluation_output b
        WHERE i.study_id = %s AND i.position >= %s AND i.position < %s
            AND a.item_id = i.id AND a.system_id = %s AND b.item_id = i.id AND b.system_id = %s AND NOT EXISTS (
                SELECT 1 FROM evaluation_task WHERE a_id = a.id AND b_id = b.id AND kind = 'main' AND NOT stand_in)
        ORDER BY i.position LIMIT 1"""
    return sql.select(TEXTS, clauses, matchup.study_id, start, end, matchup.a_id, matchup.b_id)


def has_stand_ins(study: Study, *, with_places: bool) -> bool:
    needed = "needed > 0" if with_places else "needed = 0"
    return bool(
        sql.fetch(f"SELECT 1 FROM evaluation_task WHERE study_id = %s AND stand_in AND {needed} LIMIT 1", study.pk)
    )


def checks_met(rater: Rater) -> list[Met]:
    statement = """SELECT s.number, s.state, r.passed FROM evaluation_task t CROSS JOIN evaluation_assignment s
        LEFT JOIN evaluation_rating r ON r.assignment_id = s.id
        WHERE t.study_id = %s AND t.kind = 'check' AND s.task_id = t.id AND s.rater_id = %s"""
    return [Met(*row) for row in sql.fetch(statement, rater.study_id, rater.pk)]


def checks_to_do(rater: Rater) -> list[tuple[int, str, int | None]]:
    """The id and the dialogue of each, and the number under which the rater last saw that dialogue."""
    statement = """SELECT c.id, own.dialogue, (
            SELECT MAX(s.number) FROM evaluation_item i CROSS JOIN evaluation_task t CROSS JOIN evaluation_assignment s
            WHERE i.study_id = own.study_id AND i.dialogue = own.dialogue AND t.item_id = i.id
                AND s.task_id = t.id AND s.rater_id = %s)
        FROM evaluation_task c JOIN evaluation_item own ON own.id = c.item_id
        WHERE c.study_id = %s AND c.kind = 'check' AND NOT EXISTS (
            SELECT 1 FROM evaluation_assignment
            WHERE task_id = c.id AND rater_id = %s AND state IN ('rated', 'skipped'))
        ORDER BY c.position"""
    return sql.fetch(statement, rater.pk, rater.study_id, rater.pk)
