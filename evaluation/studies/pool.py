"""A study's items and tasks before they are stored. They may be a million, so none is made a model's instance."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from evaluation.display.texts import Scene
from evaluation.importing.content import Content, Context
from evaluation.importing.entry import Entry, Tags
from evaluation.models import Item, Task
from evaluation.studies.sampling import Match

NO_CONTEXT = Context((), 0)


class Pooled(NamedTuple):
    key: str
    dialogue: str
    scene: Scene
    tags: Tags
    contents: dict[str, Content]  # by system

    @classmethod
    def of_entry(cls, entry: Entry, systems: set[str]) -> "Pooled":
        context = entry.shared_context or NO_CONTEXT
        scene = Scene(entry.title, entry.grounding, context.turns, context.answers, context.speaker, entry.reference)
        contents = entry.replies
        if not contents.keys() <= systems:
            contents = {name: content for name, content in contents.items() if name in systems}
        return cls(entry.key, entry.thread, scene, entry.tags, contents)

    @classmethod
    def of_item(cls, item: Item, systems: Collection[str]) -> "Pooled":
        outputs = (output for output in item.outputs.all() if output.system and output.system.name in systems)
        contents = {output.system.name: output.content for output in outputs if output.system}
        return cls(item.key, item.dialogue, item.exact, item.tags, contents)


def systems_of(item: Item) -> set[str]:
    return {output.system.name for output in item.outputs.all() if output.system}


Pool = Mapping[str, Pooled]  # by key


class PoolOfEntries(Pool):
    """Each is made when it is asked for, so that the pool takes no memory of its own."""

    def __init__(self, entries: Mapping[str, Entry], systems: Collection[str]) -> None:
        self.entries, self.systems = entries, set(systems)

    def __getitem__(self, key: str) -> Pooled:
        return Pooled.of_entry(self.entries[key], self.systems)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


class Chosen(NamedTuple):
    """A task."""

    key: str  # its item's
    systems: tuple[str, ...]


def chosen_from(matches: Iterable[Match]) -> list[Chosen]:
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}  # one tuple for all tasks of the same systems
    return [Chosen(match.entry.key, shared.setdefault(match.systems, match.systems)) for match in matches]


def stored_tasks(tasks: QuerySet[Task]) -> list[Chosen]:
    rows = tasks.values_list("item__key", "a__system__name", "b__system__name")
    return [Chosen(key, (a, b) if b else (a,)) for key, a, b in rows]
