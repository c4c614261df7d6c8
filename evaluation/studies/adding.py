"""Adds systems or items to a study, as new rounds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F

from evaluation.collecting import places
from evaluation.display.texts import identical_note
from evaluation.importing.items import Outputs
from evaluation.importing.report import report
from evaluation.models import Item, Output, Round, Study, System, Task, TaskKind
from evaluation.stats.design import NEW_SYSTEMS
from evaluation.studies import drafts, round_sampling, rounds, runs, showing_anew, shown_texts
from evaluation.studies.create import pooled
from evaluation.studies.joining_texts import joined
from evaluation.studies.pool import ItemRows
from evaluation.studies.round_sampling import Earlier
from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.text import counted, listed
from groundhog_common.web.paging import in_chunks


@dataclass
class Addition:
    """All that is to be stored. It is worked out before the study's lock is taken."""

    study: Study
    new_systems: list[System]
    rows: dict[str, ItemRows]  # the whole pool, by key
    tasks: dict[str, list[Task]] = field(default_factory=dict)  # by their round's kind
    changed: list[Item | Output] = field(default_factory=list)  # stored rows
    shown_before: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def all_tasks(self) -> list[Task]:
        return [task for tasks in self.tasks.values() for task in tasks]

    def summary(self) -> Iterator[str]:
        names = listed([system.name for system in self.new_systems], 8)
        for number, (kind, tasks) in enumerate(self.tasks.items(), self.study.round_count + 1):
            size = counted(len(tasks), self.study.rubric.task_noun)
            if kind == NEW_SYSTEMS:
                yield f"Round {number}: {size} with {names}."
            else:
                items = counted(len({task.item.key for task in tasks}), "further item")
                yield f"Round {number}: {size} on {items}. They get a test of their own."


@collection_paused()
def draft_addition(study: Study, added: Outputs, size: int | None = None) -> Addition:
    """With no outputs, `size` more tasks come from the items that the study holds but has not used."""
    rounds.check_can_begin(study)
    if size is None and not added.entries:
        raise InputError("Give files or runs to add, or a size for more of the items that the study already holds.")
    items = list(in_chunks(study.items.filter(practice=False).prefetch_related("outputs__system")))
    sources = study.sources()
    outputs = joined(items, sources, added)
    if runs.flattening(sources.values()) != runs.flattening(outputs.systems.values()):
        raise InputError("That run was stored without its line breaks, which would give it away. Generate it again.")
    main = study.tasks.filter(kind=TaskKind.MAIN).values_list("item__key", "a__system__name", "b__system__name")
    earlier = [(key, (a, b) if b else (a,)) for key, a, b in main]
    stored = {(item.key, one.system.name) for item in items for one in item.outputs.all() if one.system}
    by_kind = round_sampling.choose(outputs, earlier, stored if added.entries else set(), size, study.seed)

    used = {name for matches in by_kind.values() for match in matches for name in match.systems}
    new_systems = [System(study=study, name=name, source=outputs.systems[name]) for name in sorted(used - set(sources))]
    addition = Addition(study, new_systems, {})
    fill_pool(addition, items, outputs)
    for kind, matches in by_kind.items():
        addition.tasks[kind] = [task_for(match.entry.key, match.systems, addition) for match in matches]
    addition.notes += report(beside_the_stored(added, outputs))
    if unused := sorted(outputs.systems.keys() - used - set(sources)):
        addition.notes.append(f"Left out, since no task has them: {listed(unused)}.")
    show(addition, earlier)
    return addition


def beside_the_stored(added: Outputs, outputs: Outputs) -> Outputs:
    """What the new files gave, beside the study's own outputs for the same ids."""
    added.entries = {key: outputs.entries[key] for key in added.entries if key in outputs.entries}
    added.systems, added.has_contexts = outputs.systems, outputs.has_contexts
    return added


def fill_pool(addition: Addition, items: list[Item], outputs: Outputs) -> None:
    systems = {system.name: system for system in (*addition.study.systems.all(), *addition.new_systems)}
    stored = {item.key: item for item in items}
    for key, entry in outputs.entries.items():
        if (item := stored.get(key)) is None:
            addition.rows[key] = pooled(entry).as_rows(addition.study, systems)
            continue
        own = {one.system.name: one for one in item.outputs.all() if one.system}
        for name in (entry.replies.keys() & systems.keys()) - own.keys():
            own[name] = Output.of(entry.replies[name], item, systems[name])
        addition.rows[key] = ItemRows(item, own)
        if entry.tags != item.tags:
            item.tags = entry.tags
            addition.changed.append(item)


def task_for(key: str, systems: Sequence[str], addition: Addition) -> Task:
    item, outputs = addition.rows[key]
    b = outputs[systems[1]] if systems[1:] else None
    return Task(study=addition.study, item=item, a=outputs[systems[0]], b=b)


def show(addition: Addition, earlier: Earlier) -> None:
    study, rows, tasks = addition.study, addition.rows, addition.all_tasks
    old = [task_for(key, systems, addition) for key, systems in earlier]
    sources = study.sources() | {system.name: system.source for system in addition.new_systems}
    display = shown_texts.display_for(sources, study.hide)
    changed, addition.shown_before = showing_anew.show(tasks, old, rows, display)
    addition.changed += changed
    addition.notes += [*identical_note(sum(task.identical for task in tasks)), *display.notes()]
    if addition.shown_before:
        texts = counted(len(addition.shown_before), "earlier text is", "earlier texts are")
        addition.notes.append(f"{texts} blinded anew for this round. The zip has what raters saw before.")


def store(addition: Addition, seen: int | None = None) -> list[Round]:
    """All or nothing."""
    with places.locked(pk=addition.study.pk) as study:
        rounds.check_can_begin(study, seen)
        rounds.check_can_begin(study, addition.study.round_count)
        rounds.seal_those_ended(study)
        store_texts(addition)
        begun: list[Round] = []
        for kind, tasks in addition.tasks.items():
            names = [system.name for system in addition.new_systems] if kind == NEW_SYSTEMS else []
            earlier_texts = [] if begun else addition.shown_before
            begun.append(rounds.begin(study, kind, len(tasks), systems=names, shown_before=earlier_texts))
            for position, task in enumerate(tasks, study.task_count):
                task.round, task.position = begun[-1], position
            study.task_count += len(tasks)
            study.places += places.plan(study, tasks)
            drafts.insert(tasks)
        counts = Counter(output.system.pk for task in addition.all_tasks for output in task.outputs if output.system)
        for system, count in counts.items():
            study.systems.filter(pk=system).update(task_count=F("task_count") + count)
        study.report += [f"Round {begun[0].number}: {note}" for note in addition.notes]
        places.save_changes(study, "task_count", "places", "report")
        rounds.open_again(study)
    return begun


def store_texts(addition: Addition) -> None:
    drafts.insert(addition.new_systems)
    drafts.insert([rows.item for rows in addition.rows.values() if rows.item.pk is None])
    drafts.insert([output for output in drafts.outputs_of(addition.rows.values()) if output.pk is None])
    items = {row for row in addition.changed if isinstance(row, Item)}
    Item.objects.bulk_update(items, ["tags", "blinded"], batch_size=200)
    outputs = [row for row in addition.changed if isinstance(row, Output)]
    Output.objects.bulk_update(outputs, ["shown", "shown_conversation"], batch_size=200)
