"""What the rating page shows. A screen is read under the study's lock, and its card is drawn after that."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.urls import reverse

from evaluation.collecting import assign, cards, corrections, notices
from evaluation.collecting.corrections import Judgement
from evaluation.models import Assignment, AssignmentState, PairKind, Rater, Study
from evaluation.raters import invitations
from evaluation.stats.records import A

Screen = dict[str, Any]


def has_feedback(assignment: Assignment) -> bool:
    return assignment.pair.kind == PairKind.PRACTICE and assignment.state == AssignmentState.RATED


def frame(study: Study, rater: Rater) -> Screen:
    left = 0 if study.ended or rater.exclusion else assign.pairs_left(study, rater)
    return {
        "base": reverse("rate", args=[rater.handle]),
        "ticket": invitations.credential(rater, "ticket"),
        "rubric": study.rubric,
        "rubric_version": study.rubric_version,
        "answered": rater.answered,
        "left": left,
        "total": rater.answered + left,
    }


def stored_values(assignment: Assignment) -> dict[str, str]:
    if assignment.state != AssignmentState.RATED:
        return {}
    latest = Judgement.of(corrections.latest_answer(assignment.rating))
    return cards.form_values(latest, assignment.left) | {"corrects": str(corrections.version(assignment.rating))}


def pair_screen(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any] | None = None) -> Screen:
    """`values` are those of a form that was not saved; without them it shows what is stored."""
    pair, rated = assignment.pair, assignment.state == AssignmentState.RATED
    values = stored_values(assignment) if values is None else values
    texts = [pair.a.shown, pair.b.shown][:: 1 if assignment.left == A else -1]
    draw_card = partial(cards.make_card, pair.item.shown, texts, study.rubric, study.markdown, values)
    screen = {
        "draw_card": draw_card,
        "number": assignment.number,
        "corrects": values.get("corrects") or (corrections.version(assignment.rating) if rated else 0),
        "previous": assignment.number - 1,
        "next": assignment.number + 1 if assignment.number < rater.served else 0,
        "practice": pair.kind == PairKind.PRACTICE,
        "rated": rated,
        "skipped": assignment.state == AssignmentState.SKIPPED,
        "earlier": assignment.state != AssignmentState.HELD,
        "warning": notices.warning(study, rater, assignment),
    }
    if has_feedback(assignment):
        side = next(side for side, value in cards.preferences(assignment.left).items() if value == pair.expected)
        screen["feedback"] = {"side": side, "agrees": side == values.get("preference"), "text": pair.feedback}
    return screen


def conflict_screen(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any]) -> Screen:
    """The form has the answer that was not saved, and the question above it has what differs in the saved one."""
    stored = stored_values(assignment)
    saved, sent = (cards.in_words(answer, study.rubric, assignment.pair.identical) for answer in (stored, values))
    differences = [
        (question, saved[question], sent[question]) for question in saved if saved[question] != sent[question]
    ]
    conflict = {"differences": differences, "version": stored["corrects"]}
    return pair_screen(study, rater, assignment, values) | {"conflict": conflict}


def idle_screen(study: Study, rater: Rater) -> Screen:
    return {"idle": notices.idle(study, rater), "previous": rater.served}
