"""A study's texts as its raters will see them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.display.conversations import (
    common_turns,
    own_context,
    shared_part,
    shown_conversation,
    with_neutral_labels,
)
from evaluation.display.prompts import Prompts
from evaluation.display.texts import Display, Scene
from evaluation.importing.content import Content, Conversation
from evaluation.models import Output, Task
from evaluation.studies import runs
from evaluation.studies.own_turns import (
    given_turns,
    items_with_own_contexts,
    labels_tell_systems_apart,
    without_own_prompts,
)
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
    """Fills in what raters see of unsaved tasks. `outputs` include all that their items have, in a task or not."""
    contents: defaultdict[str, list[Content]] = defaultdict(list)
    for output in outputs:
        contents[output.item.key].append(output.content)
    prompts = Prompts(list(given_turns(outputs, with_contexts=tasks[0].b is None)))
    relabel = labels_tell_systems_apart(tasks, prompts)
    own = items_with_own_contexts(outputs) if tasks[0].b is None and len(display.systems) > 1 else set()
    done: set[int] = set()  # by identity, since unsaved rows have no id
    for task in tasks:
        item, scene = task.item, task.item.exact
        shared = item.key not in own
        if id(item) not in done:
            context = without_own_prompts(scene, task.a, prompts, display) if task.b is None else scene
            system = task.a.system.name if task.a.system else ""
            shown = display.scene(context, item.key) if shared else own_context(display, context, item.key, system)
            item.show_as(with_neutral_labels(shown) if relabel else shown)
        for output in task.outputs:
            if id(output) not in done:
                known = scene if shared else shared_part(scene)
                output.show_as(shown_content(output, known, contents[item.key], prompts, display))
        done.update(map(id, [item, *task.outputs]))
        task.compare_outputs()


def shown_content(
    output: Output, scene: Scene, all_of_item: Sequence[Content], prompts: Prompts, display: Display
) -> Content:
    system = output.system.name if output.system else ""
    where = f"{system} on {output.item.key}" if system else output.item.key
    if isinstance(content := output.content, Conversation):
        common = common_turns([each for each in all_of_item if isinstance(each, Conversation)])
        content = without_own_prompts(content, output, prompts, display)
        return shown_conversation(display, content, scene, common, where, system)
    return display.reply(content, scene, where, system)
