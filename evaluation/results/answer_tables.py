"""A task with all its answers, in the words of the Pairs page."""

from dataclasses import dataclass
from datetime import datetime

from evaluation.models import Assignment, AssignmentState, Output, StoredAnswers, Task, TaskKind
from evaluation.questions.base import EACH, Answer, Question
from evaluation.questions.preference import Preference
from evaluation.questions.rubric import Rubric
from evaluation.questions.scale import Number
from evaluation.questions.text import Text
from evaluation.stats.records import A


@dataclass(frozen=True)
class AnswerRow:
    preferred: str
    scores: list[tuple[str, str]]  # a question's name, and its answers
    words: list[tuple[str, str]]  # free text, with its heading
    at: datetime
    after_close: bool


@dataclass(frozen=True)
class RaterRows:
    assignment: Assignment
    sides: list[str]
    answer: AnswerRow | None  # none for a skip
    history: list[AnswerRow]


@dataclass(frozen=True)
class AnswerTable:
    task: Task
    outputs: list[tuple[str, Output]]
    raters: list[RaterRows]
    ruling: str  # in words; empty where it is not settled


def names_of(task: Task) -> list[str]:
    names = [output.system.name if output.system else "The check" for output in task.outputs]
    if task.kind == TaskKind.CHECK and task.b and task.b.item_id != task.item_id:
        names[1] = "From another dialogue"
    return names


def sides_seen(names: list[str], left: int, identical: bool, noun: str) -> list[str]:
    """Comments speak of "Reply 2", which is another system for each rater."""
    if len(names) == 1:
        return names
    if identical:
        return [f"One {noun}: both systems"]
    in_order = names if left == A else reversed(names)
    return [f"{noun.capitalize()} {number}: {name}" for number, name in enumerate(in_order, 1)]


def answer_table(task: Task, rubric: Rubric) -> AnswerTable:
    names, raters = names_of(task), []
    for assignment in task.assignments.all():
        sides = sides_seen(names, assignment.left, task.identical, task.output_noun)
        if assignment.state == AssignmentState.SKIPPED:
            raters.append(RaterRows(assignment, sides, None, []))
            continue
        rating = assignment.rating
        history = [answer_row(other, other.after_close, rubric, names) for other in rating.history.all()]
        raters.append(RaterRows(assignment, sides, answer_row(rating, False, rubric, names), history))
    ruling = primary_in_words(task.ruling.answer, task, rubric) if hasattr(task, "ruling") else ""
    return AnswerTable(task, list(zip(names, task.outputs, strict=True)), raters, ruling)


def primary_in_words(answer: Answer, task: Task, rubric: Rubric) -> str:
    """Of a ruling, in which a preference has no grade."""
    question, names = rubric.primary_question, names_of(task)
    if isinstance(question, Preference):
        return {1: names[0], 0: "Equal", -1: names[1]}[answer]
    return " : ".join(briefly(question, one) for one in answer)


def answer_row(stored: StoredAnswers, after_close: bool, rubric: Rubric, names: list[str]) -> AnswerRow:
    preferred, scores = "", []
    for question in rubric.questions:
        answer = stored.answers[question.key]
        if isinstance(question, Preference):
            words = question.in_words(answer, (names[0], names[1]))
            if question == rubric.lead_preference:
                preferred = words
            else:
                scores.append((question.name, words))
        elif not isinstance(question, Text):
            answers = answer if question.about == EACH else [answer]
            scores.append((question.name, " : ".join(briefly(question, one) for one in answers)))
    words_given = free_text(stored.answers, stored.comment, rubric, names)
    return AnswerRow(preferred, scores, words_given, stored.rated_at, after_close)


def briefly(question: Question, answer: Answer) -> str:
    if answer is None:
        return "n/a"
    return str(answer) if isinstance(question, Number) else question.in_words(answer)


def free_text(answers: dict[str, Answer], comment: str, rubric: Rubric, names: list[str]) -> list[tuple[str, str]]:
    """All that a rater wrote, each with the question that it answers. The comment has no heading."""
    written = []
    for question in rubric.questions:
        if not isinstance(question, Text):
            continue
        answer = answers[question.key]
        if question.about != EACH:
            written.append((question.name, answer))
        elif len(set(answer)) == 1:
            written.append((question.name, answer[0]))
        else:
            written += [(f"{question.name}, of {name}", text) for name, text in zip(names, answer, strict=True)]
    return [(heading, text) for heading, text in [*written, ("", comment)] if text]
