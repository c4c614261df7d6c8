"""Makes a study's attention checks."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.importing.content import Content
from evaluation.models import Output, Study, Task, TaskKind
from evaluation.questions.answers import Answers
from evaluation.questions.base import Question
from evaluation.questions.preference import Preference

MOST_CHECKS = 100
ENOUGH_TO_CHOOSE_FROM = 2000  # tasks


def make_checks(study: Study, tasks: Sequence[Task]) -> list[Task]:
    """Nothing is saved. A check that tells the rater what to answer has a new output as its `a`."""
    question = study.rubric.primary_question
    if isinstance(question, Preference) and not any(task.a.conversation for task in tasks):
        checks = list(foreign_replies(study, question, tasks))
    else:
        checks = list(instructions(study, question, tasks))
    for position, check in enumerate(checks):
        check.study, check.kind, check.position = study, TaskKind.CHECK, position
    return checks


def checks_for(study: Study) -> list[Task]:
    """From its stored tasks. Nothing is saved."""
    tasks = study.tasks.filter(kind=TaskKind.MAIN).select_related("item", "a__item", "b__item").order_by("position")
    return make_checks(study, list(tasks[:ENOUGH_TO_CHOOSE_FROM]))


def replace_checks(study: Study, checks: list[Task]) -> None:
    """For other questions. Call it before the first rating, when nobody can have had a check."""
    old = study.tasks.filter(kind=TaskKind.CHECK)
    written = list(old.filter(a__system=None).values_list("a", flat=True))
    old.delete()
    Output.objects.filter(pk__in=written).delete()
    store_checks(checks)


def store_checks(checks: list[Task]) -> None:
    Output.objects.bulk_create([check.a for check in checks if check.a.pk is None])
    Task.objects.bulk_create(checks)


def foreign_replies(study: Study, question: Preference, tasks: Sequence[Task]) -> Iterator[Task]:
    """A reply beside one from another dialogue. Long replies are used, since a short one may fit anywhere."""
    longest: dict[str, Output] = {}
    for output in sorted((o for task in tasks for o in task.outputs), key=lambda o: len(o.shown), reverse=True):
        if output.shown:
            longest.setdefault(output.item.dialogue, output)
    pool = list(longest.values())[: max(3, min(MOST_CHECKS, len(longest) // 2))]
    random.Random(study.seed).shuffle(pool)
    for place, own in enumerate(pool):
        if others := [other for other in pool[place + 1 :] + pool[:place] if other.shown != own.shown]:
            foreign = next((other for other in others if other.item.title != own.item.title), others[0])
            yield Task(item=own.item, a=own, b=foreign, expected={question.key: question.steps})


def instructions(study: Study, question: Question, tasks: Sequence[Task]) -> Iterator[Task]:
    """An output that says what to answer. No answer on a scale is surely wrong for a reply from elsewhere."""
    one_per_dialogue = list({task.item.dialogue: task for task in tasks}.values())
    if len(one_per_dialogue) < 2:
        return
    random.Random(study.seed).shuffle(one_per_dialogue)
    for number, task in enumerate(one_per_dialogue[:MOST_CHECKS]):
        answer = question.example(number)
        if isinstance(question, Preference):
            expected: Answers = {question.key: answer}
            where = f" under “{question.name}”" if len(study.rubric.preferences) > 1 else ""
            wanted = f"Choose this {task.output_noun}{where}."
        else:
            expected = {question.key: [answer]}
            wanted = f"For this {task.output_noun}, answer “{question.in_words(answer)}” under “{question.name}”."
        content = with_last_words(task.a.shown_content, f"This is an attention check. {wanted}")
        output = Output.of(content, task.item)
        output.show_as(content)
        yield Task(item=task.item, a=output, b=task.b, expected=expected)


def with_last_words(content: Content, words: str) -> Content:
    if isinstance(content, str):
        return words
    turns = list(content.turns)
    last = max(position for position, turn in enumerate(turns) if turn.speaker == content.speaker)
    turns[last] = turns[last]._replace(text=words)
    return replace(content, turns=tuple(turns))
