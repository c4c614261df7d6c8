"""Deletes a study. It is gone for everyone at once, and its rows follow in steps."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from evaluation.collecting import changes, places
from evaluation.models import (
    Assignment,
    Change,
    ExclusionEvent,
    Item,
    JudgeAnswer,
    Matchup,
    OpenLink,
    OtherAnswer,
    Output,
    Rater,
    Rating,
    Reservation,
    Ruling,
    ShownBefore,
    Study,
    StudyState,
    Task,
)
from evaluation.studies.lifecycle import has_ratings
from groundhog_common.errors import InputError
from groundhog_common.web import sql
from groundhog_common.web.pacing import Walk, weight_of_columns

ABANDONED_AFTER = timedelta(hours=1)


def delete_study(pk: int, typed_name: str) -> None:
    with changes.locked(pk=pk) as study:
        relying = OpenLink.objects.filter(shut_out=study, study__state__in=(StudyState.OPEN, StudyState.PAUSED))
        if other := relying.values_list("study__name", flat=True).first():
            raise InputError(
                f"{other} shuts out this study's raters, and could no longer know them. "
                f"First close {other}, or take this study off the list on its Open link tab."
            )
        if has_ratings(study) and typed_name != study.name:
            raise InputError(f"This study has ratings. To delete it and them, type its name exactly: {study.name}")
        begin_deleting(study)


def discard_unfinished(pk: int) -> None:
    """A study that was being built."""
    with changes.locked(pk=pk) as study:
        if study.state == StudyState.BUILDING:
            begin_deleting(study)


def discard_abandoned() -> None:
    """What a killed process had begun to store."""
    long_ago = timezone.now() - ABANDONED_AFTER
    for study in Study.objects.filter(state=StudyState.BUILDING, created_at__lt=long_ago):
        discard_unfinished(study.pk)
    for change in Change.objects.filter(begun_at=None, worked_at__lt=long_ago):
        changes.discard(change)


def begin_deleting(study: Study) -> None:
    title = "Deleting an unfinished study" if study.state == StudyState.BUILDING else f"Deleting {study.name}"
    study.name, study.state = f"deleting {secrets.token_hex(8)}", StudyState.DELETING  # no real name has a space
    places.save_changes(study, "name", "state")
    OpenLink.objects.filter(study=study).delete()
    # The sizes need only be in proportion.
    sizes = {"assignments": study.places_filled, "tasks": study.task_count, "items": study.task_count}
    sizes["outputs"] = 2 * study.task_count
    steps = [changes.walk("delete-rows", sizes.get(table, 0), table=table) for table in IN_ORDER]
    changes.begin(study, title, [*steps, changes.step("delete-study")])


def delete_some(study: Study, walk: Walk, table: str) -> None:
    IN_ORDER[table](study, walk)


def delete_the_rest(study: Study) -> None:
    study.delete()


def delete_assignments(ids: list[int]) -> None:
    ratings = list(Rating.objects.filter(assignment__in=ids).values_list("pk", flat=True))
    sql.delete(OtherAnswer, "rating_id", ratings)
    sql.delete(Rating, "id", ratings)
    sql.delete(Assignment, "id", ids)


def some_assignments(study: Study, walk: Walk) -> None:
    delete_assignments(walk.any(study.assignments.all()))


def some_reservations(study: Study, walk: Walk) -> None:
    sql.delete(Reservation, "id", walk.any(Reservation.objects.filter(rater__study=study)))


def some_raters(study: Study, walk: Walk) -> None:
    ids = walk.any(study.raters.all())
    sql.delete(ExclusionEvent, "rater_id", ids)
    sql.delete(Rater, "id", ids)


def some_judgements(study: Study, walk: Walk) -> None:
    sql.delete(JudgeAnswer, "id", walk.any(JudgeAnswer.objects.filter(judge__study=study), weight_of_columns("text")))


def some_tasks(study: Study, walk: Walk) -> None:
    ids = walk.any(study.tasks.all())
    sql.delete(Ruling, "task_id", ids)
    sql.delete(JudgeAnswer, "task_id", ids)  # a judge's job may still be writing
    sql.delete(Task, "id", ids)


def some_matchups(study: Study, walk: Walk) -> None:
    sql.delete(Matchup, "id", walk.any(study.matchups.all()))


def some_shown_before(study: Study, walk: Walk) -> None:
    texts = ShownBefore.objects.filter(round__study=study)
    sql.delete(ShownBefore, "id", walk.any(texts, weight_of_columns(Cast("text", TextField()))))


def some_outputs(study: Study, walk: Walk) -> None:
    ids = walk.any(Output.objects.filter(system__study=study), weight_of_columns("text", "shown"))
    sql.delete(JudgeAnswer, "output_id", ids)
    sql.delete(Output, "id", ids)


def some_items(study: Study, walk: Walk) -> None:
    ids = walk.any(study.items.all(), weight_of_columns(Cast("turns", TextField()), "grounding", "reference"))
    sql.delete(Output, "item_id", ids)  # those of practice and checks
    sql.delete(Item, "id", ids)


IN_ORDER: dict[str, Callable[[Study, Walk], None]] = {
    "assignments": some_assignments,
    "reservations": some_reservations,
    "raters": some_raters,
    "judgements": some_judgements,
    "tasks": some_tasks,
    "matchups": some_matchups,
    "shown-before": some_shown_before,
    "outputs": some_outputs,
    "items": some_items,
}
