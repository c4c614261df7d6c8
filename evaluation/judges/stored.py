"""A study's judges, and their answers as the statistics take them.

An answer is a dict of numbers by the key of a preference or a scale, or by SCORE for a metric. In an answer about a
task, a scale has a list in the order of the task's outputs, and None stands for what could not be read. In one about an
output, each key has a list of all the answers that it got.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.db.models import F, QuerySet

from evaluation.collecting import changes
from evaluation.importing.judges.columns import MOST_JUDGES
from evaluation.models import Judge, JudgeAnswer, Step, Study, Task
from evaluation.models.tasks import main_tasks
from evaluation.questions.base import NOT_APPLICABLE
from evaluation.stats.verdicts import Panelist, Unit, Verdict
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web import sql
from groundhog_common.web.pacing import Walk, weight_of_columns

FILE, HUB, ENDPOINT, METRIC = "file", "hub", "endpoint", "metric"


def tasks_to_judge(study: Study) -> QuerySet[Task]:
    return main_tasks(study).order_by("position")


def is_outdated(judge: Judge, study: Study) -> bool:
    """Whether it answered other questions than the study has now."""
    return judge.source["kind"] != METRIC and judge.rubric_version < study.questions_since


def judge_named(study: Study, name: str, source: dict[str, Any]) -> Judge:
    """Under the study's lock. One name is never for the answers of two different judges."""
    name = spelling_of(study, name)
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise InputError(f"A judge's name has from 1 to {limits.NAME_CHARACTERS} characters.")
    judge, is_new = study.judges.get_or_create(
        name=name, defaults={"source": source, "rubric_version": study.rubric_version}
    )
    if is_new and study.judges.count() > MOST_JUDGES:
        raise InputError(f"A study may have up to {MOST_JUDGES} judges and metrics.")
    check_is_the_same(judge, source)
    return judge


def renewing(judge: Judge, study: Study) -> list[Step]:
    """The steps that clear its answers to earlier questions. The last answer to go brings it up to date."""
    return [changes.walk("clear-judge", study.task_count, pk=judge.pk)] if is_outdated(judge, study) else []


def clear_some(study: Study, walk: Walk, pk: int) -> None:
    sql.delete(JudgeAnswer, "id", walk.any(JudgeAnswer.objects.filter(judge=pk), weight_of_columns("text")))
    if walk.ended:
        study.judges.filter(pk=pk).update(rubric_version=study.rubric_version, revision=F("revision") + 1)


def delete_judge(study: Study, pk: int) -> None:
    study.judges.filter(pk=pk).delete()


def spelling_of(study: Study, name: str) -> str:
    """GPT and gpt are one judge, as they are in a file."""
    name, names = " ".join(storable(name).split()), study.judges.values_list("name", flat=True)
    return next((known for known in names if known.casefold() == name.casefold()), name)


def check_is_the_same(judge: Judge, source: dict[str, Any]) -> None:
    if any(judge.source.get(fact) != source.get(fact) for fact in ("kind", "model")):
        raise InputError(f"The study already has another judge named {judge.name!r}. Give this one a name of its own.")


def note_change(judge: Judge) -> None:
    Judge.objects.filter(pk=judge.pk).update(revision=F("revision") + 1)


def current_judges(study: Study) -> list[Judge]:
    return [judge for judge in study.judges.order_by("pk") if not is_outdated(judge, study)]


def panel_of(study: Study) -> list[Panelist]:
    return [Panelist.of(judge.name, verdicts_of(judge, study)) for judge in current_judges(study)]


def verdicts_of(judge: Judge, study: Study) -> list[Verdict]:
    """A model's preference waits for its other order, which may have failed or not been asked yet."""
    verdicts = list(stored_verdicts(judge, study))
    if judge.source["kind"] not in (HUB, ENDPOINT):
        return verdicts
    orders = Counter((verdict.unit, verdict.key) for verdict in verdicts)
    return [one for one in verdicts if not one.left or orders[one.unit, one.key] == 2 or math.isnan(one.value)]


def stored_verdicts(judge: Judge, study: Study) -> Iterator[Verdict]:
    def number(value: float | None) -> float:
        return math.nan if value is None else value

    names, answers = dict(study.systems.values_list("pk", "name")), judge.answers.filter(failed=False).order_by("pk")
    of_tasks = ("task__item__dialogue", "task__item__key", "task__a__system", "task__b__system", "left", "answers")
    for dialogue, item, a, b, left, given in answers.exclude(task=None).values_list(*of_tasks):
        unit = Unit(dialogue, item, names[a], names[b or a])
        for key, answer in given.items():
            if not isinstance(answer, list):
                yield Verdict(unit, key, number(answer), left)
                continue
            for output, value in zip(unit.outputs, answer, strict=False):
                if value != NOT_APPLICABLE:
                    yield Verdict(output, key, number(value))
    of_outputs = ("output__item__dialogue", "output__item__key", "output__system", "answers")
    for dialogue, item, system, given in answers.filter(task=None).values_list(*of_outputs):
        unit = Unit(dialogue, item, names[system], names[system])
        yield from (Verdict(unit, key, number(value)) for key, values in given.items() for value in values)
