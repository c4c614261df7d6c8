"""What happens to a model's loss when one of its inputs is another example's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import torch

from modelzoo.dialogue import ACTS, SENTIMENTS, Example
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import Shrinking
from modelzoo.nn.linearize import Encoded, Ids
from modelzoo.nn.model import GroundHog, States
from modelzoo.nn.options import ALL_INPUTS, ALL_SUPPLEMENTARY
from modelzoo.progress import Progress

BATCH_SIZE = 16
LABELS = {"acts": ACTS, "sentiment": SENTIMENTS}
WITH_LABELS = ("main", "history")  # the inputs that hold the history


@dataclass(frozen=True)
class Swap:
    """For one example."""

    thread: str
    tokens: int  # of its target
    rises: dict[str, float | None]  # in the summed loss, by what was swapped; None where that changed nothing


def donors(examples: Sequence[Example]) -> list[int]:
    """For each example, the place of the next one of another thread. Its own thread's would hold its own words."""
    threads, count = [example.dialogue.thread for example in examples], len(examples)
    return [
        next(other % count for other in range(place + 1, place + count) if threads[other % count] != thread)
        for place, thread in enumerate(threads)
    ]


def with_labels_of(donor: Ids, own: Ids, labels: set[int]) -> Ids:
    """The words stay. The newest turn gets the label of the donor's newest, and so on backwards."""
    given = cycle([token for token in reversed(donor) if token in labels])
    return tuple(reversed([next(given, token) if token in labels else token for token in reversed(own)]))


def swapped(checkpoint: Checkpoint, own: Encoded, donor: Encoded) -> Iterator[tuple[str, Encoded]]:
    setting, marker = checkpoint.model.setting, checkpoint.linearize.marker
    groups: dict[str, Sequence[str]] = {name: [name] for name in own.inputs}
    if len(setting.supplementary) > 1:
        groups[ALL_SUPPLEMENTARY] = setting.supplementary
    if setting.supplementary:
        groups[ALL_INPUTS] = list(own.inputs)
    for name, inputs in groups.items():
        yield name, replace(own, inputs=own.inputs | {one: donor.inputs[one] for one in inputs})
    for name, labels in LABELS.items():
        if getattr(setting, name):
            tokens = {marker[f"<{label}>"] for label in labels}
            relabelled = {
                one: with_labels_of(donor.inputs[one], own.inputs[one], tokens)
                for one in WITH_LABELS
                if one in own.inputs
            }
            yield name, replace(own, inputs=own.inputs | relabelled)


def losses_of(model: GroundHog, versions: list[Encoded], size: int) -> list[float]:
    """They share most of their inputs, and the encoders read a repeated one once."""
    states, losses = model.read_inputs(versions), list[float]()
    for start in range(0, len(versions), size):
        some: States = {name: found[start : start + size] for name, found in states.items()}
        targets = [version.target for version in versions[start : start + size]]
        by_token = model.token_losses(model.fuse(some), targets)
        losses += [part.sum().item() for part in by_token.split([len(target) for target in targets])]
    return losses


@torch.inference_mode()
def swap_inputs(checkpoint: Checkpoint, examples: Sequence[Example], progress: Progress) -> list[Swap]:
    """Empty where the examples are all of one thread."""
    if len({example.dialogue.thread for example in examples}) < 2:
        return []
    model, encoded = checkpoint.model.eval(), [checkpoint.linearize(example) for example in examples]
    shrinking, swaps, givers = Shrinking(BATCH_SIZE, progress), list[Swap](), donors(examples)

    def measure(size: int) -> list[Swap]:
        places = range(len(swaps), min(len(swaps) + size, len(examples)))
        changes = {place: dict(swapped(checkpoint, encoded[place], encoded[givers[place]])) for place in places}
        versions = {(place, ""): encoded[place] for place in places}
        versions |= {(p, name): one for p in places for name, one in changes[p].items() if one != encoded[p]}
        keys = sorted(versions)  # an example's versions have one target, so they need no padding of it
        loss = dict(zip(keys, losses_of(model, [versions[key] for key in keys], size), strict=True))
        return [
            Swap(
                examples[place].dialogue.thread,
                len(encoded[place].target),
                {
                    name: loss[place, name] - loss[place, ""] if (place, name) in loss else None
                    for name in changes[place]
                },
            )
            for place in places
        ]

    progress.stage("Measuring the use of each input", len(examples))
    while len(swaps) < len(examples):
        swaps += (found := shrinking.run(measure))
        progress.advance(len(found))
    return swaps
