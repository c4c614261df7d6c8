"""A study's rows before they are stored, for the preview, a new study and a copy alike."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.db.models import Model, Q
from django.utils import timezone

from evaluation.collecting import places
from evaluation.display.texts import Display, identical_note
from evaluation.importing.content import transcript
from evaluation.models import Output, Round, Study, StudyState, System, Task
from evaluation.studies import attention, contests, shown_texts
from evaluation.studies.options import check_options
from evaluation.studies.pool import BATCH, ItemRows, Pooled, store_pool
from groundhog_common.errors import InputError
from groundhog_common.text import check_name

M = TypeVar("M", bound=Model)
ABANDONED_AFTER = timedelta(hours=1)


@dataclass
class Draft:
    study: Study
    systems: list[System]
    tasks: list[Task]
    sampled: list[ItemRows]  # the items that have a task or may get one, and the others of `dialogues_needed_whole`
    rest_of_pool: Iterable[Pooled]  # read only when the draft is stored
    display: Display
    asked: int | None  # the size that the admin gave
    checks: list[Task] = field(init=False)

    def __post_init__(self) -> None:
        """Works out all that follows from the choice of tasks, or refuses the study's options."""
        study, tasks = self.study, self.tasks
        check_options(study, len(self.systems), has_checks=True)
        to_show = [*tasks, *contests.tasks_for_every_output(self.sampled)]
        shown_texts.show_tasks(to_show, list(outputs_of(self.sampled)), self.display)
        for task in tasks:
            task.stand_in = study.find_best
        study.places = places.plan(study, tasks)
        self.checks = attention.make_checks(study, tasks)
        check_options(study, len(self.systems), has_checks=bool(self.checks))
        counts = Counter(output.system.name for task in tasks for output in task.outputs if output.system)
        for system in self.systems:
            system.task_count = counts[system.name]
        study.task_count = len(tasks)
        study.report = [*study.report, *self.notes()]

    def notes(self) -> Iterator[str]:
        rubric, size = self.study.rubric, len(self.tasks)
        if self.study.find_best:
            yield f"Pairs are chosen as ratings come in, up to {size:,}. Two systems meet once on a dialogue."
        else:
            yield from identical_note(sum(task.identical for task in self.tasks))
        yield from self.display.notes()
        if self.asked and self.asked > size:
            yield f"{self.asked:,} {rubric.task_noun}s were asked for, but there are only {size:,}."

    def first_task_lines(self) -> Iterator[str]:
        """As raters would see it, but with its systems' names."""
        task = self.tasks[0]
        scene = task.item.shown
        yield f"The first task, {task.item.key}:"
        parts = {"Title": scene.title, "Grounding": scene.grounding, "Context": transcript(scene.turns)}
        parts["Reference" if "reference" in self.study.rubric.show else "Reference, not shown"] = scene.reference
        texts = [(heading, text) for heading, text in parts.items() if text]
        for heading, text in texts + [(f"From {one.system.name}", one.shown) for one in task.outputs if one.system]:
            yield f"  {heading}:"
            yield from (f"    {line}" for line in text.split("\n"))


def dialogues_needed_whole(tasks: Sequence[Task]) -> set[str]:
    """Where one output is rated at a time, a dialogue's other items tell what the other systems were given."""
    return {task.item.dialogue for task in tasks if task.b is None}


def outputs_of(items: Iterable[ItemRows]) -> Iterator[Output]:
    return (output for rows in items for output in rows.outputs.values())


def check_name_is_free(name: str) -> None:
    check_name(name, "study")
    if Study.objects.listed().filter(name=name).exists():
        raise name_taken(name)


def name_taken(name: str) -> InputError:
    return InputError(f"There is already a study named {name!r}. Choose another name.")


def store(draft: Draft) -> Study:
    """Opens the study, or leaves nothing behind."""
    study, name = draft.study, draft.study.name
    abandoned = Q(created_at__lt=timezone.now() - ABANDONED_AFTER) | Q(name=name)
    Study.objects.filter(abandoned, state=StudyState.BUILDING).delete()
    # It takes its name only once it is whole, so a build that is killed holds none. No real name has a space.
    study.name = f"building {secrets.token_hex(8)}"
    study.save()
    try:
        store_rows(draft)
        study.name, study.state = name, StudyState.OPEN
        try:
            with transaction.atomic():
                study.save(force_update=True)
        except IntegrityError as error:
            raise name_taken(name) from error
    except BaseException:
        study.delete()
        raise
    return study


def store_rows(draft: Draft) -> None:
    insert(draft.systems)
    insert([rows.item for rows in draft.sampled])
    insert(list(outputs_of(draft.sampled)))
    store_pool(draft.study, draft.systems, draft.rest_of_pool)
    first_round = draft.study.rounds.create(number=1, size=len(draft.tasks), seed=draft.study.seed)
    for task in draft.tasks:
        task.round = first_round
    insert(draft.tasks)
    drawn_from = contests.drawn_from(draft.sampled)
    insert(contests.matchups_for(draft.study, draft.systems, contests.meetings_on(drawn_from), len(drawn_from)))
    attention.store_checks(draft.checks)


def append_tasks(study: Study, tasks: list[Task], into: Round) -> None:
    """Under the study's lock. The caller saves its `task_count` and `places`."""
    for position, task in enumerate(tasks, study.task_count):
        task.round, task.position = into, position
    study.task_count += len(tasks)
    study.places += places.plan(study, tasks)
    insert(tasks)


def insert(rows: list[M]) -> None:
    for start in range(0, len(rows), BATCH):
        type(rows[0])._default_manager.bulk_create(rows[start : start + BATCH])
