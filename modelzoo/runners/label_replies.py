"""Labels generated and true replies with the same annotators."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from modelzoo.annotation.layers import LABELS, Annotator
from modelzoo.dialogue import Dialogue, Example, LabelledTurn
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.runners import annotators
from modelzoo.scoring.results import LabelPair, LayerLabels
from modelzoo.scoring.tables import EMPTY
from modelzoo.systems.tidy import tidy_target
from modelzoo.workflows.experiment_replies import shared_replies

BATCH = 32  # targets, each with every system's reply, so that their history is encoded once


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    examples, replies = shared_replies(experiment)
    seeds = {system: len(texts) for system, texts in replies.items()}
    labels = {}
    for layer, chosen in experiment.asked.annotators.items():
        annotator = annotators.load(layer, chosen, attempt)
        attempt.stage(f"Labelling {layer}", len(examples))
        pairs = label_pairs(annotator, layer, examples, replies, attempt)
        labels[layer] = LayerLabels(annotator=chosen.name, seeds=seeds, pairs=pairs)
    experiment.results["labels"] = labels
    with attempt.finishing():
        experiment.save()


def label_pairs(
    annotator: Annotator, layer: str, examples: list[Example], replies: dict[str, list[list[str]]], attempt: Attempt
) -> dict[str, list[LabelPair]]:
    """For each system, with its seeds pooled. A true reply that is empty has no label to match."""
    runs = [(system, texts) for system, seeds in replies.items() for texts in seeds]
    counts = {system: Counter[tuple[str, str]]() for system in replies}
    width = 1 + len(runs)  # for each target: the true reply, then each run's
    for start in range(0, len(examples), BATCH):
        batch = examples[start : start + BATCH]
        asked = []
        for place, example in enumerate(batch, start):
            asked.append((example, tidy_target(example)))
            asked += [(example, texts[place]) for _, texts in runs]
        found = label(annotator, layer, asked)
        for first in range(0, len(found), width):
            true, *given = found[first : first + width]
            if true != EMPTY:
                for (system, _), theirs in zip(runs, given, strict=True):
                    counts[system][true, theirs] += 1
        attempt.advance(len(batch))
    return {system: [(*pair, times) for pair, times in pairs.items()] for system, pairs in counts.items()}


def label(annotator: Annotator, layer: str, replies: Sequence[tuple[Example, str]]) -> list[str]:
    def in_place(example: Example, text: str) -> Dialogue:
        turn = LabelledTurn("reply", example.target.speaker, text, example.addressee)
        return replace(example.dialogue, turns=(*example.history, turn) if layer == "discourse" else (turn,))

    found = annotator.annotate([in_place(example, text) for example, text in replies])
    return [getattr(dialogue.turns[-1], LABELS[layer]) or EMPTY for dialogue in found]
