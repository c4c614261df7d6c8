"""What the rating page shows. A screen is read under the study's lock, and its card is drawn after that."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.urls import reverse

from evaluation.collecting import assign, cards, corrections, credentials, notices
from evaluation.collecting.corrections import Judgement
from evaluation.models import Assignment, AssignmentState, Rater, Study, TaskKind
from evaluation.questions import answers
from evaluation.stats.records import A
from groundhog_common.text import storable

Screen = dict[str, Any]


def has_feedback(assignment: Assignment) -> bool:
    return assignment.task.kind == TaskKind.PRACTICE and assignment.state == AssignmentState.RATED


def frame(study: Study, rater: Rater) -> Screen:
    left = 0 if study.ended or rater.exclusion else assign.tasks_left(study, rater)
    return {
        "base": reverse("rate", args=[rater.handle]),
        "ticket": credentials.credential(rater, "ticket"),
        "rubric": study.rubric,
        "rubric_version": study.rubric_version,
        "answered": rater.answered,
        "left": left,
        "total": rater.answered + left,
    }


def stored_values(study: Study, assignment: Assignment) -> dict[str, str]:
    if assignment.state != AssignmentState.RATED:
        return {}
    latest = Judgement.of(corrections.latest_answer(assignment.rating))
    return (
        answers.form_values(latest.answers, study.rubric, assignment.layout)
        | {"comment": latest.comment}
        | {"corrects": str(corrections.version(assignment.rating))}
    )


def task_screen(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any] | None = None) -> Screen:
    """`values` are those of a form that was not saved; without them it shows what is stored."""
    task, rated = assignment.task, assignment.state == AssignmentState.RATED
    values = stored_values(study, assignment) if values is None else values
    outputs = task.outputs if assignment.left == A else reversed(task.outputs)
    texts = [output.shown for output in outputs]
    draw_card = partial(cards.make_card, task.item.shown, texts, study.rubric, study.markdown, values)
    screen = {
        "draw_card": draw_card,
        "number": assignment.number,
        "corrects": values.get("corrects") or (corrections.version(assignment.rating) if rated else 0),
        "previous": assignment.number - 1,
        "next": assignment.number + 1 if assignment.number < rater.served else 0,
        "practice": task.kind == TaskKind.PRACTICE,
        "rated": rated,
        "skipped": assignment.state == AssignmentState.SKIPPED,
        "earlier": assignment.state != AssignmentState.HELD,
        "warning": notices.warning(study, rater, assignment),
    }
    if has_feedback(assignment):
        side = answers.form_values(task.expected or {}, study.rubric, assignment.layout).get("preference")
        screen["feedback"] = {"side": side, "agrees": assignment.rating.passed, "text": task.feedback}
    return screen


def conflict_screen(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any]) -> Screen:
    """The form has the answer that was not saved, and the question above it has what differs in the saved one."""
    stored = stored_values(study, assignment)
    saved, sent = (in_words(study, assignment, form) for form in (stored, values))
    differences = [
        (question, saved[question], sent[question]) for question in saved if saved[question] != sent[question]
    ]
    conflict = {"differences": differences, "version": stored["corrects"]}
    return task_screen(study, rater, assignment, values) | {"conflict": conflict}


def in_words(study: Study, assignment: Assignment, values: Mapping[str, Any]) -> dict[str, str]:
    """A whole form's answers as the rater read them."""
    identical = assignment.task.identical
    by_side = answers.read_answers(values, study.rubric, answers.Layout(A, identical))
    comment = storable(values.get("comment", "")).strip()
    return answers.in_words(by_side, study.rubric, cards.headings(identical)) | {"Comment": comment}


def idle_screen(study: Study, rater: Rater) -> Screen:
    return {"idle": notices.idle(study, rater), "previous": rater.served}
