"""A study's texts as its raters will see them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.display.conversations import (
    common_turns,
    own_context,
    shared_part,
    shown_conversation,
    with_neutral_labels,
)
from evaluation.display.prompts import Prompts, Talk
from evaluation.display.texts import Display, Scene
from evaluation.importing.content import Content, Conversation
from evaluation.models import Task
from evaluation.models.tasks import compared
from evaluation.studies import runs
from evaluation.studies.own_turns import (
    given_turns,
    items_with_own_contexts,
    labels_tell_systems_apart,
)
from evaluation.studies.pool import Chosen, Pool, Pooled
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.turns import Turn

MOST_WORDS = 200


def checked_words(words: Sequence[str]) -> list[str]:
    words = list(dict.fromkeys(" ".join(storable(word).split()) for word in words if word.strip()))
    if len(words) > MOST_WORDS or any(len(word) > limits.NAME_CHARACTERS for word in words):
        raise InputError(f"Hide up to {MOST_WORDS} words, each of up to {limits.NAME_CHARACTERS} characters.")
    return words


def display_for(sources: Mapping[str, Mapping[str, Any]], words: Sequence[str]) -> Display:
    """`sources` has what is known of each system. A run goes by the name of its model too."""
    models = [source["model"] for source in sources.values() if "model" in source]
    return Display([*sources, *models], words, runs.flattening(sources.values()))


class Facts(NamedTuple):
    """Of a task."""

    dialogue: str
    identical: bool
    longer: int


class ShownTexts:
    """What raters see of some tasks' texts. It keeps only what differs from the exact text."""

    def __init__(self, pool: Pool, tasks: Sequence[Chosen], display: Display) -> None:
        self.pool, self.display = pool, display
        self.scenes: dict[str, Scene] = {}
        self.contents: dict[tuple[str, str], Content] = {}
        self.in_tasks: dict[str, tuple[str, ...]] = {}  # by item: the systems whose output is in a task
        self.single = len(tasks[0].systems) == 1
        self.tasks = tasks
        self.relabel = self.single and labels_tell_systems_apart(pool, tasks, self.prompts)
        has_own = self.single and len(display.systems) > 1
        self.with_own_context = items_with_own_contexts(self.involved()) if has_own else set()
        self.facts = [self.show(pool[key], systems) for key, systems in tasks]

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(list(given_turns(self.involved(), with_contexts=self.single)))

    def involved(self) -> Iterator[Pooled]:
        """Where one output is rated at a time, a dialogue's other items tell what the other systems were given."""
        items = map(self.pool.__getitem__, dict.fromkeys(task.key for task in self.tasks))
        if not self.single:
            return items
        dialogues = {item.dialogue for item in items}
        return (item for item in self.pool.values() if item.dialogue in dialogues)

    def show(self, item: Pooled, systems: tuple[str, ...]) -> Facts:
        done, own = self.in_tasks.get(item.key, ()), item.key in self.with_own_context
        if not done:
            context = self.without_own_prompts(item.scene, item) if self.single else item.scene
            scene = shown_scene(self.display, context, item.key, systems[0], own=own)
            self.set_scene(item, with_neutral_labels(scene) if self.relabel else scene)
        new = tuple(system for system in systems if system not in done) if done else systems
        self.in_tasks[item.key] = done + new
        known = shared_part(item.scene) if own else item.scene
        talks = new and isinstance(item.contents[new[0]], Conversation)
        common = common_turns([one for one in item.contents.values() if isinstance(one, Conversation)]) if talks else ()
        for system in new:
            exact = item.contents[system]
            content = self.without_own_prompts(exact, item) if isinstance(exact, Conversation) else exact
            if (shown := shown_content(self.display, content, known, common, item.key, system)) != exact:
                self.contents[item.key, system] = shown
        if self.single:
            return Facts(item.dialogue, False, 0)
        return Facts(item.dialogue, *compared(self.content(item, systems[0]), self.content(item, systems[1])))

    def set_scene(self, item: Pooled, scene: Scene) -> None:
        self.scenes.pop(item.key, None)
        if scene != item.scene:
            self.scenes[item.key] = scene

    def without_own_prompts(self, talk: Talk, item: Pooled) -> Talk:
        shown = self.prompts.only_shared(talk, item.dialogue)
        self.display.hidden_prompts += len(shown.turns) < len(talk.turns)
        return shown

    def has(self, key: str, system: str) -> bool:
        return system in self.in_tasks.get(key, ())

    def scene(self, item: Pooled) -> Scene:
        return self.scenes.get(item.key, item.scene)

    def content(self, item: Pooled, system: str) -> Content:
        return self.contents.get((item.key, system), item.contents[system])


def shown_scene(display: Display, scene: Scene, key: str, system: str, *, own: bool) -> Scene:
    return own_context(display, scene, key, system) if own else display.scene(scene, key)


def shown_content(
    display: Display, content: Content, known: Scene, common: tuple[Turn, ...], key: str, system: str
) -> Content:
    where = f"{system} on {key}" if system else key
    if isinstance(content, Conversation):
        return shown_conversation(display, content, known, common, where, system)
    return display.reply(content, known, where, system)


def show_practice(task: Task, display: Display) -> None:
    """Its outputs are the admin's, and no system's."""
    item, own = task.item, task.b is None and len(display.systems) > 1
    item.show_as(shown_scene(display, item.exact, item.key, "", own=own))
    known = shared_part(item.exact) if own else item.exact
    common = common_turns([one.content for one in task.outputs if isinstance(one.content, Conversation)])
    for output in task.outputs:
        output.show_as(shown_content(display, output.content, known, common, item.key, ""))
    if task.b:
        task.identical, task.longer = compared(task.a.shown_content, task.b.shown_content)
