"""What a rater is told after a practice task."""

from collections.abc import Iterator
from typing import NamedTuple

from evaluation.collecting import cards
from evaluation.models import Assignment, Rating
from evaluation.questions.base import EACH, Answer, Question
from evaluation.questions.preference import BOTH_BAD, Preference, mirrored
from evaluation.questions.rubric import Rubric
from evaluation.stats.records import A


class Row(NamedTuple):
    question: str
    ours: str
    theirs: str
    agrees: bool


class Feedback(NamedTuple):
    agrees: bool | None  # None where no answer was expected
    verdict: str
    text: str
    rows: list[Row]


def feedback_on(assignment: Assignment, rating: Rating, rubric: Rubric) -> Feedback:
    task, preferences = assignment.task, rubric.preferences
    expected = task.expected or {}
    rows = list(compared(assignment, rating, rubric))
    if len(preferences) == 1 and list(expected) == [preferences[0].key] and not preferences[0].grade_labels:
        answer = by_side(expected[preferences[0].key], assignment)
        opening = "We agree" if rating.passed else "We chose differently"
        return Feedback(rating.passed, f"{opening}: {preferred(answer, task.output_noun)}.", task.feedback, [])
    if not rows:
        return Feedback(None, "That was practice.", task.feedback, [])
    return Feedback(rating.passed, "We agree." if rating.passed else "We answered differently.", task.feedback, rows)


def by_side(preference: Answer, assignment: Assignment) -> Answer:
    return preference if assignment.left == A else mirrored(preference)


def preferred(answer: Answer, noun: str) -> str:
    if answer == BOTH_BAD:
        return f"both {cards.plural(noun)} are bad"
    if answer == 0:
        return f"the {cards.plural(noun)} are equal"
    return f"{noun} {1 if answer > 0 else 2} is better"


def compared(assignment: Assignment, rating: Rating, rubric: Rubric) -> Iterator[Row]:
    """The expected answers may leave out questions, and the second output."""
    task = assignment.task
    expected = task.expected or {}
    names = cards.headings(task.output_noun, rubric.outputs, identical=False)
    names = names if assignment.left == A else names[::-1]  # in the order of the stored answers

    def row(question: Question, name: str, ours: Answer, theirs: Answer) -> Row:
        if isinstance(question, Preference):
            words = [question.in_words(answer, (names[0], names[1])) for answer in (ours, theirs)]
        else:
            words = [question.in_words(answer) for answer in (ours, theirs)]
        return Row(name, words[0], words[1], question.agrees(theirs, ours))

    for question in rubric.questions:
        if question.key not in expected or question.key not in rating.answers:
            continue
        ours, theirs = expected[question.key], rating.answers[question.key]
        if question.about != EACH:
            yield row(question, question.name, ours, theirs)
        elif rubric.outputs == 1 or task.identical:
            yield row(question, question.name, ours[0], theirs[0])
        else:
            each = zip(names, ours, theirs, strict=False)
            yield from sorted(row(question, f"{name}: {question.name}", our, their) for name, our, their in each)
