"""The tasks that raters disagreed on: sending them out again, and settling them. Neither enters a test."""

import json
from collections import Counter
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet

from evaluation.collecting import changes, places
from evaluation.models import Round, Ruling, Study, Task
from evaluation.questions.base import EACH, Answer
from evaluation.questions.preference import Preference, direction
from evaluation.questions.rubric import Rubric
from evaluation.results import browsing
from evaluation.stats.design import DISAGREEMENTS
from evaluation.studies import rounds
from groundhog_common.errors import InputError
from groundhog_common.text import counted
from groundhog_common.web.pacing import portions

MOST_EXTRA = 10  # ratings of a task in one round
HEARD = Q(rating__counted=True) | Q(rating__extra=True)


class Dispute(NamedTuple):
    position: int
    item: str
    systems: list[str]
    answers: list[Answer]  # to the primary question, the extra ones too
    extra: int
    ruling: list[Answer]  # with one answer, or none


def disputed(study: Study) -> QuerySet[Task]:
    """By the ratings that count. One that is settled stays among them, so that its ruling can be seen and undone."""
    differing = browsing.with_several(study, browsing.different_answers(study.rubric))
    return study.tasks.filter(Q(pk__in=differing) | Q(ruling__isnull=False))


def to_send_again(study: Study) -> QuerySet[Task]:
    """Not those that are settled, or whose extra ratings are in or on their way."""
    given_up = Q(extra=F("needed") - F("filled")) if study.ended else Q()  # none came before the study ended
    return disputed(study).filter(Q(extra=0) | given_up, ruling=None)


def send_again(pk: int, extra: int, seen: int | None = None) -> Round:
    if not 1 <= extra <= MOST_EXTRA:
        raise InputError(f"Ask for 1 to {MOST_EXTRA} more ratings of each.")
    sealing = rounds.Sealing(pk)
    study = sealing.study
    if study.find_best:
        raise InputError("A study that finds the best spends all of its ratings on that. You can settle its pairs.")
    rounds.check_can_begin(study, seen)
    waiting, noun = to_send_again(study), study.rubric.task_noun
    if not (
        tasks := list(
            waiting.filter(Q(sealed=True) | Q(round__in=sealing.ended)).values_list(
                "pk", places.weight_in_settling("needed")
            )
        )
    ):
        if waiting.exists():
            raise InputError(f"These {noun}s can be sent again once their round is complete, or is closed.")
        raise InputError(f"There is no {noun} that raters disagreed on and that has not been sent again or settled.")
    in_portions = portions(tasks, lambda task: task[1])
    extras = [changes.step("extras", rows=[pk for pk, _ in some], extra=extra) for some in in_portions]
    steps = [*sealing.steps(), *extras, changes.step("open-again")]
    with changes.prepared(study, "Sending the disagreements out again", steps) as study:
        sealing.begin(study)
        return rounds.begin(study, DISAGREEMENTS, len(tasks), extra=extra)


def sent_sentence(begun: Round, rubric: Rubric) -> str:
    tasks, ratings = counted(begun.size, rubric.task_noun), counted(begun.extra, "more rating")
    return f"Round {begun.number}: {tasks}, each for {ratings} by raters who have not had it. They enter no test."


def offered(task: Task, study: Study) -> list[Answer]:
    """To settle it with: any preference, or else what some rater said."""
    if isinstance(study.rubric.primary_question, Preference):
        return [1, 0, -1]
    given = task.assignments.filter(HEARD).order_by("pk").values_list("rating__answers", flat=True)
    return list({json.dumps(one): one for one in (primary_answer(answers, study.rubric) for answers in given)}.values())


def primary_answer(answers: dict[str, Answer], rubric: Rubric) -> Answer:
    """A preference goes by its winner alone."""
    question = rubric.primary_question
    return direction(answers[question.key]) if isinstance(question, Preference) else answers[question.key]


def is_an_answer(answer: Any, rubric: Rubric) -> bool:
    question = rubric.primary_question
    if isinstance(question, Preference):
        return type(answer) is int and answer in (-1, 0, 1)
    assert question.about == EACH  # no other can be primary
    return isinstance(answer, list) and len(answer) == rubric.outputs and all(map(question.accepts, answer))


def task_numbered(study: Study, number: int) -> Task:
    task = disputed(study).filter(position=number - 1).first() if 0 < number <= study.task_count else None
    if task is None:
        raise InputError(f"Raters do not disagree on {study.rubric.task_noun} {number}, so there is nothing to settle.")
    return task


def settle(study: Study, number: int, answer: Answer, by: str) -> None:
    if not is_an_answer(answer, study.rubric):
        raise InputError(f"That is no answer to {study.rubric.primary_question.name}.")
    task = task_numbered(study, number)
    with places.locked(pk=study.pk):
        Ruling.objects.update_or_create(task=task, defaults={"answer": answer, "by": by})


def unsettle(study: Study, number: int) -> bool:
    """Returns whether there was a ruling."""
    return bool(Ruling.objects.filter(task__study=study, task__position=number - 1).delete()[0])


def disputes(study: Study) -> list[Dispute]:
    tasks, rubric = set(disputed(study).values_list("pk", flat=True)), study.rubric
    rulings = dict(Ruling.objects.filter(task__study=study).values_list("task", "answer"))
    found: dict[int, Dispute] = {}
    fields = ("task", "task__position", "task__item__key", "task__a__system__name", "task__b__system__name")
    heard = study.assignments.filter(HEARD).order_by("task__position", "pk")
    rows = heard.values_list(*fields, "rating__answers", "rating__extra") if tasks else ()
    for task, position, item, a, b, answers, extra in (row for row in rows if row[0] in tasks):
        ruling = [rulings[task]] if task in rulings else []
        one = found.get(task) or Dispute(position, item, [a, b] if b else [a], [], 0, ruling)
        one.answers.append(primary_answer(answers, rubric))
        found[task] = one._replace(extra=one.extra + extra)
    return list(found.values())


def disputes_if_followed_up(study: Study) -> list[Dispute]:
    """All of them, once one has an extra rating or a ruling. Most studies have neither, and are spared the search."""
    has_extras = study.assignments.filter(rating__extra=True).exists()
    found = disputes(study) if has_extras or Ruling.objects.filter(task__study=study).exists() else []
    return found if any(one.extra or one.ruling for one in found) else []


def commonest(answers: list[Answer]) -> list[Answer]:
    """The one answer that was given most often; none where two are level."""
    if len(answers) == 1:
        return answers
    (first, most), *others = Counter(map(json.dumps, answers)).most_common(2)
    return [] if others and others[0][1] == most else [json.loads(first)]


def as_json(dispute: Dispute, rubric: Rubric) -> dict[str, Any]:
    def shown(answer: Answer) -> Any:
        if isinstance(rubric.primary_question, Preference):
            return {1: dispute.systems[0], 0: "equal", -1: dispute.systems[-1]}[answer]
        return answer

    majority = commonest(dispute.answers)
    return {
        "number": dispute.position + 1,
        "item": dispute.item,
        "systems": dispute.systems,
        "answers": list(map(shown, dispute.answers)),
        "extra_ratings": dispute.extra,
        "majority": shown(majority[0]) if majority else None,
        "settled": shown(dispute.ruling[0]) if dispute.ruling else None,
    }


def answer_from(given: Any, task: Task, rubric: Rubric) -> Any:
    """The reverse of `as_json`'s: a preference is given as its winner's name, or `equal`."""
    if not isinstance(rubric.primary_question, Preference):
        return given
    names = [output.system.name for output in task.outputs if output.system]
    if given not in (*names, "equal"):
        raise InputError(f"The answer is {names[0]}, {names[1]} or equal.")
    return {names[0]: 1, "equal": 0, names[1]: -1}[given]
