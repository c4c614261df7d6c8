"""What in a study's turns belongs to some systems only, and so could tell them apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evaluation.display.prompts import Given, Prompts, Talk
from evaluation.display.texts import Display
from evaluation.importing.content import Conversation
from evaluation.models import Output, Task


def items_with_own_contexts(outputs: Sequence[Output]) -> set[str]:
    """The keys of those whose turns are not the same for two or more systems, and for all that are in the dialogue."""
    in_dialogue: defaultdict[str, set[str]] = defaultdict(set)
    with_turns: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    turns_of = {o.item.key: (o.item.dialogue, *(turn.text for turn in o.item.exact.turns)) for o in outputs}
    for output in outputs:
        system = output.system.name if output.system else ""
        in_dialogue[output.item.dialogue].add(system)
        with_turns[turns_of[output.item.key]].add(system)
    return {key for key, turns in turns_of.items() if len(with_turns[turns]) < max(len(in_dialogue[turns[0]]), 2)}


def given_turns(outputs: Sequence[Output], with_contexts: bool) -> Iterator[Given]:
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
