"""Works out what further systems or items add to a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from evaluation.display.texts import identical_note
from evaluation.importing.items import Outputs
from evaluation.importing.report import report
from evaluation.models import Item, Output, Study, StudyState, System, Task
from evaluation.models.tasks import main_tasks
from evaluation.stats.design import NEW_SYSTEMS
from evaluation.studies import contests, growing_contests, round_sampling, rounds, runs, showing_anew, shown_texts
from evaluation.studies.create import pooled
from evaluation.studies.growing_contests import Growth
from evaluation.studies.joining_texts import joined
from evaluation.studies.pool import ItemRows
from evaluation.studies.round_sampling import Earlier
from evaluation.studies.sampling import Match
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
    growth: Growth | None = None  # in place of `tasks`, in a study that finds the best

    @property
    def all_tasks(self) -> list[Task]:
        return [task for tasks in self.tasks.values() for task in tasks]

    def summary(self) -> Iterator[str]:
        names = listed([system.name for system in self.new_systems], 8)
        if self.growth:
            yield (f"Added {names}. " if names else "") + self.growth.sentence(self.study.task_count)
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
    if study.find_best and study.state == StudyState.DECIDED and added.systems.keys() <= study.sources().keys():
        raise InputError("This study is decided. Only a new system can open it again.")
    if size is None and not added.entries:
        raise InputError("Give files or runs to add, or a size for more of the items that the study already holds.")
    items = list(in_chunks(study.items.filter(practice=False).prefetch_related("outputs__system")))
    sources = study.sources()
    outputs = joined(items, sources, added)
    if runs.flattening(sources.values()) != runs.flattening(outputs.systems.values()):
        raise InputError("That run was stored without its line breaks, which would give it away. Generate it again.")
    main = main_tasks(study)
    rows = main.values_list("item__key", "a__system__name", "b__system__name")
    earlier = [(key, (a, b) if b else (a,)) for key, a, b in rows]
    if study.find_best:
        addition = to_a_contest(study, outputs, items, earlier, size)
    else:
        stored = {(item.key, one.system.name) for item in items for one in item.outputs.all() if one.system}
        by_kind = round_sampling.choose(outputs, earlier, stored if added.entries else set(), size, study.seed)
        addition = as_rounds(study, outputs, items, earlier, by_kind)
    if unused := sorted(outputs.systems.keys() - sources.keys() - {system.name for system in addition.new_systems}):
        addition.notes.append(f"Left out, since no task has them: {listed(unused)}.")
    addition.notes[:0] = report(beside_the_stored(added, outputs))
    return addition


def as_rounds(
    study: Study, outputs: Outputs, items: list[Item], earlier: Earlier, by_kind: dict[str, list[Match]]
) -> Addition:
    used = {name for matches in by_kind.values() for match in matches for name in match.systems}
    addition = with_pool(study, outputs, items, used)
    for kind, matches in by_kind.items():
        addition.tasks[kind] = [task_for(match.entry.key, match.systems, addition) for match in matches]
    show(addition, addition.all_tasks, earlier)
    addition.notes += identical_note(sum(task.identical for task in addition.all_tasks))
    return addition


def to_a_contest(study: Study, outputs: Outputs, items: list[Item], earlier: Earlier, size: int | None) -> Addition:
    addition = with_pool(study, outputs, items, {name for entry in outputs.usable() for name in entry.replies})
    addition.growth = growth = growing_contests.grow(study, outputs, addition.rows, addition.new_systems, size)
    addition.changed += [item for item in growth.drawn if item.pk]
    show(addition, contests.tasks_for_every_output(list(addition.rows.values())), earlier)
    if addition.new_systems:
        addition.notes.append("With more systems it takes more evidence to drop one, so some may come back in.")
    return addition


def beside_the_stored(added: Outputs, outputs: Outputs) -> Outputs:
    """What the new files gave, beside the study's own outputs for the same ids."""
    added.entries = {key: outputs.entries[key] for key in added.entries if key in outputs.entries}
    added.systems, added.has_contexts = outputs.systems, outputs.has_contexts
    return added


def with_pool(study: Study, outputs: Outputs, items: list[Item], used: set[str]) -> Addition:
    """Of the new systems, only those that are `used` are kept."""
    new = sorted(used - study.sources().keys())
    addition = Addition(study, [System(study=study, name=name, source=outputs.systems[name]) for name in new], {})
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
    return addition


def task_for(key: str, systems: Sequence[str], addition: Addition) -> Task:
    item, outputs = addition.rows[key]
    b = outputs[systems[1]] if systems[1:] else None
    return Task(study=addition.study, item=item, a=outputs[systems[0]], b=b)


def show(addition: Addition, tasks: list[Task], earlier: Earlier) -> None:
    study, rows = addition.study, addition.rows
    old = [task_for(key, systems, addition) for key, systems in earlier]
    sources = study.sources() | {system.name: system.source for system in addition.new_systems}
    display = shown_texts.display_for(sources, study.hide)
    changed, addition.shown_before = showing_anew.show(tasks, old, rows, display)
    addition.changed += changed
    addition.notes += display.notes()
    if addition.shown_before:
        texts = counted(len(addition.shown_before), "earlier text is", "earlier texts are")
        addition.notes.append(f"{texts} blinded anew for this round. The zip has what raters saw before.")
