"""Practice for someone who joined by the open link. With a pass mark it is a gate, with two attempts."""

import math

from django.db.models import QuerySet

from evaluation.models import DONE, Assignment, Rater, Study, Task, TaskKind
from groundhog_common.text import counted
from groundhog_common.web import sql

ATTEMPTS = 2


def marked_tasks(study: Study) -> int:
    """How many practice tasks have a right answer. A change of questions can leave one with none."""
    return sum(map(bool, study.tasks.filter(kind=TaskKind.PRACTICE).values_list("expected", flat=True)))


def right_answers_needed(pass_mark: int | None, tasks: int) -> int:
    return math.ceil((pass_mark or 0) * tasks / 100)


def next_practice(study: Study, rater: Rater) -> Task | None:
    """None once they have passed. Call it only for someone who has not failed."""
    if rater.practised:
        return None
    if study.practice_count:
        left = left_in_attempt(study, rater).select_related("item", "a", "b")
        if task := left.order_by("position").first():
            return task
    if not study.practice_count or has_passed(study, rater):
        rater.practised = True
        sql.update(rater, "practised")
        return None
    rater.attempt += 1
    sql.update(rater, "attempt")
    return next_practice(study, rater)


def left_in_attempt(study: Study, rater: Rater) -> QuerySet[Task]:
    done = rater.assignments.filter(attempt=rater.attempt, state__in=DONE).values("task")
    return study.tasks.filter(kind=TaskKind.PRACTICE).exclude(pk__in=done)


def has_failed(study: Study, rater: Rater) -> bool:
    on_last_attempt = not rater.practised and rater.attempt >= ATTEMPTS
    return on_last_attempt and not left_in_attempt(study, rater).exists() and not has_passed(study, rater)


def has_passed(study: Study, rater: Rater) -> bool:
    """A skipped task counts as wrong."""
    right = rater.assignments.filter(attempt=rater.attempt, task__kind=TaskKind.PRACTICE, rating__passed=True)
    return right.count() >= right_answers_needed(rater.pass_mark, marked_tasks(study))


def terms(study: Study, pass_mark: int | None) -> str:
    """For the rater. Empty where practice is no gate."""
    tasks = marked_tasks(study) if pass_mark else 0
    if not tasks:
        return ""
    practice = counted(tasks, f"practice {study.rubric.task_noun}")
    return f"To go on, answer {right_answers_needed(pass_mark, tasks)} of {practice} as we did."


def note(study: Study, rater: Rater, assignment: Assignment) -> str:
    if assignment.task.kind != TaskKind.PRACTICE or rater.practised or rater.outcome:
        return ""
    if not (said := terms(study, rater.pass_mark)):
        return ""
    if assignment.attempt == 1:
        return f"{said} You have two attempts, and this is the first."
    return f"Your first attempt did not pass, so this is the second and last. {said}"
