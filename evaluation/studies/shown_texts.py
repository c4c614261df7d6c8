"""A study's texts as its raters will see them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.display.conversations import common_turns, shown_conversation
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
    conversations = defaultdict(list)
    for output in outputs:
        if isinstance(content := output.content, Conversation):
            conversations[output.item.key].append(content)
    done: set[int] = set()  # by identity, since unsaved rows have no id
    for task in tasks:
        item, scene = task.item, task.item.exact
        if id(item) not in done:
            item.show_as(display.scene(scene, item.key))
        for output in task.outputs:
            if id(output) not in done:
                output.show_as(shown_content(output, scene, conversations[item.key], display))
        done.update(map(id, [item, *task.outputs]))
        if task.b is not None:
            task.identical = task.a.shown == task.b.shown
            task.longer = longer_of(own_words(task.a.shown_content), own_words(task.b.shown_content))


def shown_content(output: Output, scene: Scene, conversations: Sequence[Conversation], display: Display) -> Content:
    where = f"{output.system.name} on {output.item.key}" if output.system else output.item.key
    if isinstance(content := output.content, Conversation):
        return shown_conversation(display, content, scene, common_turns(conversations), where)
    return display.reply(content, scene, where)
