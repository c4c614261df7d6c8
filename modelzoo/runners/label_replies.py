"""Labels generated and true replies with the same annotators."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from modelzoo.annotation.layers import LABELS, Annotator
from modelzoo.dialogue import Dialogue, Example, Turn
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.runners import annotators
from modelzoo.scoring.tables import EMPTY
from modelzoo.systems.tidy import tidy_target
from modelzoo.workflows.experiment_replies import shared_replies

BATCH = 32  # targets, each with every system's reply, so that their history is encoded once


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    examples, replies = shared_replies(experiment)
    runs = [(system, seed) for system, seeds in replies.items() for seed in seeds]
    labels = {}
    for layer, chosen in experiment.spec["annotators"].items():
        annotator = annotators.load(layer, chosen, attempt)
        attempt.stage(f"Labelling {layer}", len(examples))
        pairs = {system: Counter[tuple[str, str]]() for system in replies}
        for start in range(0, len(examples), BATCH):
            batch = list(enumerate(examples))[start : start + BATCH]
            texts = [(e, text) for n, e in batch for text in (tidy_target(e), *(seed[n] for _, seed in runs))]
            found = iter(label(annotator, layer, texts))
            for _ in batch:
                true, *given = (next(found) for _ in range(1 + len(runs)))
                for (system, _), theirs in zip(runs, given, strict=True):
                    pairs[system][true, theirs] += true != EMPTY
            attempt.advance(len(batch))
        labels[layer] = {
            "annotator": chosen["name"],
            "seeds": {system: len(seeds) for system, seeds in replies.items()},
            "pairs": {system: [[*pair, n] for pair, n in counts.items() if n] for system, counts in pairs.items()},
        }
    experiment.results["labels"] = labels
    with attempt.finishing():
        experiment.save()


def label(annotator: Annotator, layer: str, replies: Sequence[tuple[Example, str]]) -> list[str]:
    def in_place(example: Example, text: str) -> Dialogue:
        turn = Turn("reply", example.target.speaker, text, example.addressee)
        return replace(example.dialogue, turns=(*example.history, turn) if layer == "discourse" else (turn,))

    found = annotator.annotate([in_place(example, text) for example, text in replies])
    return [getattr(dialogue.turns[-1], LABELS[layer]) or EMPTY for dialogue in found]
