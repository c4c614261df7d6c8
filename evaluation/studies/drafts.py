"""A study before it is stored, for the preview, a new study and a copy alike."""

import secrets
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from django.db import IntegrityError, transaction
from django.utils import timezone

from evaluation.collecting import changes
from evaluation.display.texts import Display, identical_note
from evaluation.importing.content import plain_text, transcript
from evaluation.models import Change, Item, Output, Step, Study, StudyState, System, Task
from evaluation.studies import attention, contests, deleting, planning, writing
from evaluation.studies.options import check_options
from evaluation.studies.pool import Chosen, Pool
from evaluation.studies.shown_texts import ShownTexts
from groundhog_common.errors import InputError
from groundhog_common.text import check_name
from groundhog_common.web import sql
from groundhog_common.web.pacing import Turns


@dataclass
class Draft:
    study: Study
    systems: list[System]
    pool: Pool
    tasks: list[Chosen]
    drawn_from: list[str]  # the keys of a contest's items, in their order
    display: Display
    asked: int | None  # the size that the admin gave
    order: Sequence[int] = field(init=False)
    shown: ShownTexts = field(init=False)
    has_checks: bool = field(init=False)

    def __post_init__(self) -> None:
        """Works out all that follows from the choice of tasks, or refuses the study's options."""
        study, tasks = self.study, self.tasks
        check_options(study, len(self.systems), has_checks=True)
        self.order = in_pool_order(tasks, self.pool)
        ordered = [tasks[n] for n in self.order]
        self.shown = ShownTexts(self.pool, [*ordered, *contests.every_output(self.pool, self.drawn_from)], self.display)
        first = [self.as_row(task) for task in tasks[: attention.ENOUGH_TO_CHOOSE_FROM]]
        self.has_checks = bool(attention.make_checks(study, first))
        check_options(study, len(self.systems), has_checks=self.has_checks)
        counts = Counter(system for task in tasks for system in task.systems)
        for system in self.systems:
            system.task_count = counts[system.name]
        study.task_count, study.places = len(tasks), planning.places_in(study, len(tasks))
        study.report = [*study.report, *self.notes()]

    def as_row(self, task: Chosen) -> Task:
        pooled = self.pool[task.key]
        item = Item(key=pooled.key, dialogue=pooled.dialogue, title=pooled.scene.title)
        outputs = [Output.of(pooled.contents[system], item) for system in task.systems]
        for output, system in zip(outputs, task.systems, strict=True):
            output.show_as(self.shown.content(pooled, system))
        return Task(item=item, a=outputs[0], b=outputs[1] if outputs[1:] else None)

    def notes(self) -> Iterator[str]:
        rubric, size = self.study.rubric, len(self.tasks)
        if self.study.find_best:
            yield f"Pairs are chosen as ratings come in, up to {size:,}. Two systems meet once on a dialogue."
        else:
            yield from identical_note(sum(known.identical for known in self.shown.facts))
        yield from self.display.notes()
        if self.asked and self.asked > size:
            yield f"{self.asked:,} {rubric.task_noun}s were asked for, but there are only {size:,}."

    def first_task_lines(self) -> Iterator[str]:
        """As raters would see it, but with its systems' names."""
        key, systems = self.tasks[0]
        item = self.pool[key]
        scene = self.shown.scene(item)
        yield f"The first task, {key}:"
        parts = {"Title": scene.title, "Grounding": scene.grounding, "Context": transcript(scene.turns)}
        parts["Reference" if "reference" in self.study.rubric.show else "Reference, not shown"] = scene.reference
        texts = [(heading, text) for heading, text in parts.items() if text]
        texts += [(f"From {system}", plain_text(self.shown.content(item, system))) for system in systems]
        for heading, text in texts:
            yield f"  {heading}:"
            yield from (f"    {line}" for line in text.split("\n"))

    def steps(self) -> Iterator[Step]:
        pool, shown = self.pool, self.shown
        yield from writing.item_steps(pool.values(), shown, {key: n for n, key in enumerate(self.drawn_from)})
        yield from writing.output_steps(((item, system) for item in pool.values() for system in item.contents), shown)
        ordered, facts = [self.tasks[n] for n in self.order], shown.facts[: len(self.tasks)]
        yield from writing.task_steps(self.study, ordered, facts, self.order, in_round=1, start=0)
        yield from writing.matchup_steps(contests.meetings_on(pool, self.drawn_from), len(self.drawn_from))


def in_pool_order(tasks: list[Chosen], pool: Pool) -> Sequence[int]:
    """Their indexes. Stored in their shuffled order, each task would write to another page of most of its indexes."""
    places = {key: place for place, key in enumerate(pool)}
    return array("l", sorted(range(len(tasks)), key=lambda n: places[tasks[n].key]))


def check_name_is_free(name: str) -> None:
    check_name(name, "study")
    if Study.objects.listed().filter(name=name).exists():
        raise name_taken(name)


def name_taken(name: str) -> InputError:
    return InputError(f"There is already a study named {name!r}. Choose another name.")


def store(draft: Draft, report: Callable[[Change], None] | None = None) -> Study:
    """Opens the study, or leaves nothing behind."""
    study, name = draft.study, draft.study.name
    for earlier in Study.objects.filter(name=name, state=StudyState.BUILDING):  # 0.1.0 built one under its name
        deleting.discard_unfinished(earlier.pk)
    # It takes its name only once it is whole, so a build that is killed holds none. No real name has a space.
    study.name, study.task_count, study.places = f"building {secrets.token_hex(8)}", 0, 0
    study.save()
    try:
        store_rows(draft, f"Making {name}", report)
        study.name, study.state = name, StudyState.OPEN
        try:
            with transaction.atomic():
                study.changes.all().delete()
                study.save(force_update=True)
        except IntegrityError as error:
            raise name_taken(name) from error
    except BaseException:
        deleting.discard_unfinished(study.pk)
        raise
    return study


def store_rows(draft: Draft, title: str, report: Callable[[Change], None] | None) -> None:
    study, turns = draft.study, Turns()
    some = [len(item.contents) for item in islice(draft.pool.values(), 1000)]
    rows = len(draft.pool) * (len(some) + sum(some)) // len(some) + len(draft.tasks)
    # It never begins, since nobody else can complete it. It only shows how far the study is.
    progress = study.changes.create(title=title, worked_at=timezone.now(), total=rows)
    System.objects.bulk_create(draft.systems)
    study.rounds.create(number=1, size=len(draft.tasks), seed=study.seed)
    for step in draft.steps():
        with turns.take():
            changes.perform(study, progress, step)
            progress.worked_at = timezone.now()
            sql.update(progress, "done", "worked_at")
        if report:
            report(progress)
    if study.task_count > writing.INSERTED_AT_A_TIME:
        sql.analyze(Item, Output, Task)
    attention.store_checks(attention.checks_for(study))
