"""A form's answers, which go by side, to and from stored answers, which go by system.

Stored answers are a dict by question key. A question about each output has a list, in the order of the task's outputs.
"""

from typing import NamedTuple

from evaluation.questions.base import BOTH, EACH, Answer, FormValues, Question
from evaluation.questions.preference import Preference, margin, mirrored
from evaluation.questions.rubric import Rubric
from evaluation.stats.records import EQUAL, A

Answers = dict[str, Answer]
SIDES = ("left", "right")


class Layout(NamedTuple):
    """How a task stands on a rater's page."""

    left: int = A  # which of two outputs is on the left
    identical: bool = False  # the two are the same, and so shown once


def fields_of(question: Question, rubric: Rubric, identical: bool = False) -> list[str]:
    """Its fields in the form, from left to right."""
    if rubric.outputs == 1:
        return [question.key]
    if question.about == BOTH:
        return [] if identical else [question.key]
    sides = SIDES[:1] if identical else SIDES
    return [f"{side}-{question.key}" for side in sides]


def turned(answers: Answers, rubric: Rubric, left: int) -> Answers:
    """From systems to sides, or back."""
    if left == A:
        return answers
    result = dict(answers)
    for question in rubric.questions:
        if question.key in answers and question.about == EACH:
            result[question.key] = list(reversed(answers[question.key]))
        elif question.key in answers and isinstance(question, Preference):
            result[question.key] = mirrored(answers[question.key])
    return result


def read_answers(values: FormValues, rubric: Rubric, layout: Layout) -> Answers:
    """Raises Unanswered at the first question that has no valid answer."""
    answers: Answers = {}
    for question in rubric.questions:
        given = [question.read(values, field) for field in fields_of(question, rubric, layout.identical)]
        if question.about == EACH:
            answers[question.key] = [given[0], given[0]] if layout.identical else given
        elif layout.identical:
            answers[question.key] = EQUAL if isinstance(question, Preference) else None
        else:
            answers[question.key] = given[0]
    return turned(answers, rubric, layout.left)


def form_values(answers: Answers, rubric: Rubric, layout: Layout) -> dict[str, str]:
    """A practice answer lacks the questions that have changed since."""
    by_side = turned(answers, rubric, layout.left)
    values: dict[str, str] = {}
    for question in rubric.questions:
        if question.key in by_side:
            given = by_side[question.key] if question.about == EACH else [by_side[question.key]]
            for field, answer in zip(fields_of(question, rubric, layout.identical), given, strict=False):
                values |= question.form_values(answer, field)
    return values


def in_words(answers: Answers, rubric: Rubric, names: list[str]) -> dict[str, str]:
    """By question. `names` are what to call the outputs, in the answers' order; one name for two that are the same."""
    words = {}
    for question in rubric.questions:
        if question.key not in answers or (question.about == BOTH and len(names) == 1):
            continue
        answer = answers[question.key]
        if isinstance(question, Preference):
            words[question.name] = question.in_words(answer, (names[0], names[1]))
        elif question.about == BOTH:
            words[question.name] = question.in_words(answer)
        else:
            for name, one in zip(names, answer, strict=False):
                words[f"{name}: {question.name}" if rubric.outputs == 2 else question.name] = question.in_words(one)
    return words


def lead_margin(answers: Answers, rubric: Rubric) -> int | None:
    """A rating's `preference`."""
    preference = rubric.lead_preference
    return margin(answers[preference.key]) if preference and preference.key in answers else None


def agree(answers: Answers, expected: Answers, rubric: Rubric) -> bool:
    """`expected` may leave out questions, and the second output."""
    for question in rubric.questions:
        if question.key not in expected:
            continue
        if question.key not in answers:
            return False
        given, wanted = answers[question.key], expected[question.key]
        compared = zip(given, wanted, strict=False) if question.about == EACH else [(given, wanted)]
        if not all(question.agrees(one, other) for one, other in compared):
            return False
    return True


def unchanged(answers: Answers, old: Rubric, new: Rubric) -> Answers:
    """Those that mean under the new rubric what they meant under the old."""
    before, after = ({q["key"]: q for q in rubric.without_wording()["questions"]} for rubric in (old, new))
    return {key: answer for key, answer in answers.items() if key in after and before.get(key) == after[key]}
