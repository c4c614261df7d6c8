"""A study's texts as its raters will see them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evaluation.display.conversations import (
    common_turns,
    own_context,
    shared_part,
    shown_conversation,
    with_neutral_labels,
)
from evaluation.display.prompts import Given, Prompts, Talk
from evaluation.display.texts import Display, Scene
from evaluation.importing.content import Content, Conversation, own_words
from evaluation.models import Output, Task
from evaluation.stats.bias import longer_of
from evaluation.studies import runs
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import storable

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


def show_tasks(tasks: Sequence[Task], outputs: Sequence[Output], display: Display) -> None:
    """Fills in what raters see of unsaved tasks. `outputs` are all that their items have, in a task or not."""
    contents: defaultdict[str, list[Content]] = defaultdict(list)
    for output in outputs:
        contents[output.item.key].append(output.content)
    prompts = Prompts(list(own_turns(outputs, with_contexts=tasks[0].b is None)))
    relabel = labels_tell_systems_apart(tasks, prompts)
    done: set[int] = set()  # by identity, since unsaved rows have no id
    for task in tasks:
        item, scene = task.item, task.item.exact
        shared = len(contents[item.key]) > 1 or len(display.systems) == 1
        if id(item) not in done:
            context = without_own_prompts(scene, task.a, prompts, display) if task.b is None else scene
            shown = display.scene(context, item.key) if shared else own_context(display, context, item.key)
            item.show_as(with_neutral_labels(shown) if relabel else shown)
        for output in task.outputs:
            if id(output) not in done:
                known = scene if shared else shared_part(scene)
                output.show_as(shown_content(output, known, contents[item.key], prompts, display))
        done.update(map(id, [item, *task.outputs]))
        if task.b is not None:
            task.identical = task.a.shown == task.b.shown
            task.longer = longer_of(own_words(task.a.shown_content), own_words(task.b.shown_content))


def own_turns(outputs: Sequence[Output], with_contexts: bool) -> Iterator[Given]:
    """A pair's context belongs to both of its systems, so it cannot give one away."""
    for output in outputs:
        if output.system and isinstance(content := output.content, Conversation):
            yield Given(output.system.name, output.item.dialogue, content)
        if output.system and with_contexts:
            yield Given(output.system.name, output.item.dialogue, output.item.exact)


def without_own_prompts(talk: Talk, output: Output, prompts: Prompts, display: Display) -> Talk:
    if output.system is None:  # the admin wrote it, for practice
        return talk
    shown = prompts.only_shared(talk, output.item.dialogue)
    display.hidden_prompts += len(shown.turns) < len(talk.turns)
    return shown


def labels_tell_systems_apart(tasks: Sequence[Task], prompts: Prompts) -> bool:
    """Whether, in tasks of one output, some speaker keeps coming up in the contexts of only some systems."""
    systems_with: defaultdict[str, set[str]] = defaultdict(set)
    items_with: defaultdict[str, set[str]] = defaultdict(set)
    items_of: defaultdict[str, set[str]] = defaultdict(set)
    for task in tasks:
        if task.b is None and task.a.system:
            items_of[task.a.system.name].add(task.item.key)
            scene = prompts.only_shared(task.item.exact, task.item.dialogue)
            for speaker in {turn.speaker for turn in scene.turns} | ({scene.speaker} if scene.speaker else set()):
                systems_with[speaker].add(task.a.system.name)
                items_with[speaker].add(task.item.key)
    # A forum's members are in a few threads each, and keep their names.
    return any(
        len(systems) < len(items_of) and any(2 * len(items_with[speaker]) >= len(items_of[name]) for name in systems)
        for speaker, systems in systems_with.items()
    )


def shown_content(
    output: Output, scene: Scene, all_of_item: Sequence[Content], prompts: Prompts, display: Display
) -> Content:
    system = output.system.name if output.system else ""
    where = f"{system} on {output.item.key}" if system else output.item.key
    if isinstance(content := output.content, Conversation):
        common = common_turns([each for each in all_of_item if isinstance(each, Conversation)])
        return shown_conversation(display, without_own_prompts(content, output, prompts, display), scene, common, where)
    return display.reply(content, scene, where, system)
