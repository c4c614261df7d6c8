"""Works out what further systems or items add to a study."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice

from evaluation.display.texts import identical_note
from evaluation.importing.items import Outputs
from evaluation.importing.report import report
from evaluation.models import Item, Study, StudyState, System
from evaluation.models.tasks import main_tasks
from evaluation.stats.design import NEW_SYSTEMS
from evaluation.studies import contests, growing_contests, round_sampling, rounds, runs, showing_anew, shown_texts
from evaluation.studies.growing_contests import Growth
from evaluation.studies.joining_texts import joined
from evaluation.studies.pool import Chosen, Pooled, chosen_from, stored_tasks, systems_of
from evaluation.studies.round_sampling import Earlier
from evaluation.studies.sampling import Match
from evaluation.studies.showing_anew import Anew
from evaluation.studies.shown_texts import Facts, ShownTexts
from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.text import counted, listed
from groundhog_common.web.paging import in_chunks


@dataclass
class Addition:
    """All that is to be stored. It is worked out before the study's lock is taken."""

    study: Study
    new_systems: list[System]
    stored: dict[str, Item]  # by key
    pool: dict[str, Pooled]  # those and the new ones
    tasks: dict[str, list[Chosen]] = field(default_factory=dict)  # by their round's kind
    growth: Growth | None = None  # in place of `tasks`, in a study that finds the best
    positions: dict[str, int] = field(default_factory=dict)  # of all the items that such a study draws from
    notes: list[str] = field(default_factory=list)
    shown: ShownTexts = field(init=False)
    anew: Anew = field(init=False)
    facts: list[Facts] = field(init=False)  # of each new task

    @property
    def all_tasks(self) -> list[Chosen]:
        return [task for tasks in self.tasks.values() for task in tasks]

    def changed_items(self) -> Iterator[str]:
        blinded_anew = set(self.anew.items)
        for key, item in self.stored.items():
            if key in blinded_anew or (item.tags, item.position) != (self.pool[key].tags, self.positions.get(key)):
                yield key

    def new_outputs(self) -> Iterator[tuple[Pooled, str]]:
        for key, item in self.pool.items():
            had = systems_of(self.stored[key]) if key in self.stored else set()
            yield from ((item, system) for system in item.contents if system not in had)

    def summary(self) -> Iterator[str]:
        names = listed([system.name for system in self.new_systems], 8)
        if self.growth:
            yield (f"Added {names}. " if names else "") + self.growth.sentence(self.study.task_count)
        for number, (kind, tasks) in enumerate(self.tasks.items(), self.study.round_count + 1):
            size = counted(len(tasks), self.study.rubric.task_noun)
            if kind == NEW_SYSTEMS:
                yield f"Round {number}: {size} with {names}."
            else:
                items = counted(len({task.key for task in tasks}), "further item")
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
    earlier = stored_tasks(main_tasks(study))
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
        addition.tasks[kind] = chosen_from(matches)
    show(addition, addition.all_tasks, earlier)
    addition.notes += identical_note(sum(known.identical for known in addition.facts))
    return addition


def to_a_contest(study: Study, outputs: Outputs, items: list[Item], earlier: Earlier, size: int | None) -> Addition:
    addition = with_pool(study, outputs, items, {name for entry in outputs.usable() for name in entry.replies})
    addition.growth = growing_contests.grow(study, outputs, addition.pool, addition.stored, addition.new_systems, size)
    drawn_from = [*growing_contests.drawn_from(items), *addition.growth.drawn]
    addition.positions = {key: position for position, key in enumerate(drawn_from)}
    show(addition, list(contests.every_output(addition.pool, drawn_from)), earlier)
    addition.facts = list(islice(cycle(addition.facts), len(addition.growth.stand_ins)))  # as the stand-ins go round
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
    systems, stored = {*study.sources(), *new}, {item.key: item for item in items}
    pool = {key: Pooled.of_entry(entry, systems) for key, entry in outputs.entries.items()}
    for key, item in stored.items():
        old = Pooled.of_item(item, systems)
        pool[key] = old._replace(tags=pool[key].tags, contents=pool[key].contents | old.contents)
    return Addition(study, [System(study=study, name=name, source=outputs.systems[name]) for name in new], stored, pool)


def show(addition: Addition, tasks: list[Chosen], earlier: Earlier) -> None:
    study = addition.study
    sources = study.sources() | {system.name: system.source for system in addition.new_systems}
    display = shown_texts.display_for(sources, study.hide)
    addition.shown = shown = ShownTexts(addition.pool, [*earlier, *tasks], display)
    addition.facts = shown.facts[len(earlier) :]
    addition.anew = showing_anew.differences(tasks, earlier, addition.stored, shown)
    # An item that is stored again only for its tags goes on being shown as it is.
    for key in addition.stored.keys() - {task.key for task in tasks}:
        shown.set_scene(addition.pool[key], addition.stored[key].shown)
    addition.notes += display.notes()
    if addition.anew.before:
        texts = counted(len(addition.anew.before), "earlier text is", "earlier texts are")
        addition.notes.append(f"{texts} blinded anew for this round. The zip has what raters saw before.")
