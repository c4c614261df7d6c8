"""The reads behind every rating, as SQL. Each follows an index, so its cost does not grow with the study."""

from datetime import datetime

from django.db import connection

from evaluation.models import Assignment, Item, Pair, Rater, Response, Study
from groundhog_common.web import sql

TEXTS = {"i": Item, "a": Response, "b": Response}
JOIN_TEXTS = """
    JOIN evaluation_item i ON i.id = p.item_id
    JOIN evaluation_response a ON a.id = p.a_id
    JOIN evaluation_response b ON b.id = p.b_id"""


def lock_study_of(handle: str) -> tuple[Study, Rater] | None:
    """Takes the same lock as places.locked. The rater is read after it, and so is up to date."""
    lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    where = "FROM evaluation_study s WHERE s.id = (SELECT study_id FROM evaluation_rater WHERE handle = %s)"
    study = sql.select({"s": Study}, f"{where} {lock}", handle)
    rater = sql.select({"r": Rater}, "FROM evaluation_rater r WHERE r.handle = %s", handle)
    return (study[0], rater[0]) if study and rater else None


def assignment_numbered(rater: Rater, number: int) -> Assignment | None:
    clauses = f"""FROM evaluation_assignment s JOIN evaluation_pair p ON p.id = s.pair_id {JOIN_TEXTS}
        WHERE s.rater_id = %s AND s.number = %s"""
    if not (found := sql.select({"s": Assignment, "p": Pair, **TEXTS}, clauses, rater.pk, number)):
        return None
    assignment, pair, pair.item, pair.a, pair.b = found
    assignment.pair = pair
    return assignment


def assignment_of(pair: Pair, rater: Rater) -> Assignment | None:
    clauses = "FROM evaluation_assignment s WHERE s.pair_id = %s AND s.rater_id = %s"
    return found[0] if (found := sql.select({"s": Assignment}, clauses, pair.pk, rater.pk)) else None


def own_and_stale_holds(rater: Rater, stale_before: datetime) -> list[tuple[int, int, int]]:
    """The id, rater and number of each."""
    statement = """SELECT id, rater_id, number FROM evaluation_assignment
        WHERE study_id = %s AND state = 'held' AND (rater_id = %s OR seen_at < %s)"""
    return sql.fetch(statement, rater.study_id, rater.pk, connection.ops.adapt_datetimefield_value(stale_before))


def first_free_pair(rater: Rater) -> Pair | None:
    """From the rater's cursor on, and not yet rated or skipped by them."""
    clauses = f"""FROM evaluation_pair p {JOIN_TEXTS}
        WHERE p.study_id = %s AND p.free > 0 AND p.position >= %s AND NOT EXISTS (
            SELECT 1 FROM evaluation_assignment
            WHERE pair_id = p.id AND rater_id = %s AND state IN ('rated', 'skipped'))
        ORDER BY p.position LIMIT 1"""
    if not (found := sql.select({"p": Pair, **TEXTS}, clauses, rater.study_id, rater.cursor, rater.pk)):
        return None
    pair, pair.item, pair.a, pair.b = found
    return pair
