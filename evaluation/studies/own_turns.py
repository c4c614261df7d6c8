"""What in a study's turns belongs to some systems only, and so could tell them apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from evaluation.display.prompts import Given, Prompts
from evaluation.importing.content import Conversation
from evaluation.studies.pool import Chosen, Pool, Pooled


def items_with_own_contexts(items: Iterable[Pooled]) -> set[str]:
    """The keys of those whose turns are not the same for two or more systems, and for all that are in the dialogue."""
    in_dialogue: defaultdict[str, set[str]] = defaultdict(set)
    with_turns: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    turns_of = {}
    for item in items:
        turns_of[item.key] = turns = (item.dialogue, *(turn.text for turn in item.scene.turns))
        in_dialogue[item.dialogue].update(item.contents)
        with_turns[turns].update(item.contents)
    return {key for key, turns in turns_of.items() if len(with_turns[turns]) < max(len(in_dialogue[turns[0]]), 2)}


def given_turns(items: Iterable[Pooled], with_contexts: bool) -> Iterator[Given]:
    """A pair's context belongs to both of its systems, so it cannot give one away."""
    for item in items:
        for system, content in item.contents.items():
            if isinstance(content, Conversation):
                yield Given(system, item.dialogue, content)
            if with_contexts:
                yield Given(system, item.dialogue, item.scene)


def labels_tell_systems_apart(pool: Pool, tasks: Sequence[Chosen], prompts: Prompts) -> bool:
    """Whether, in tasks of one output, some speaker keeps coming up in the contexts of only some systems."""
    systems_with: defaultdict[str, set[str]] = defaultdict(set)
    items_with: defaultdict[str, set[str]] = defaultdict(set)
    items_of: defaultdict[str, set[str]] = defaultdict(set)
    for key, (system,) in tasks:
        items_of[system].add(key)
        item = pool[key]
        scene = prompts.only_shared(item.scene, item.dialogue)
        for speaker in {turn.speaker for turn in scene.turns} | ({scene.speaker} if scene.speaker else set()):
            systems_with[speaker].add(system)
            items_with[speaker].add(key)
    # A forum's members are in a few threads each, and keep their names.
    return any(
        len(systems) < len(items_of) and any(2 * len(items_with[speaker]) >= len(items_of[name]) for name in systems)
        for speaker, systems in systems_with.items()
    )
