"""What each layer adds to a dialogue, and how much of a corpus has it. Imports no torch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from modelzoo.dialogue import Dialogue, LabelledTurn

LAYERS = ("sentiment", "discourse", "amr", "grounding")
LABELS = {"sentiment": "sentiment", "discourse": "act", "amr": "amr"}  # the turn's field, for each layer of turns
COMES_WITH = {"sentiment": ("sentiment_probability",), "discourse": ("parent", "parent_by")}  # besides the label
FROM_CORPUS = "the corpus"
DEFAULT_SENTIMENT = "cardiffnlp/twitter-roberta-base-sentiment"
DEFAULT_AMR = "parse_xfm_bart_base"
DEFAULT_ENCODER = "FacebookAI/roberta-base"


class Annotator(Protocol):
    def annotate(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        """The dialogues with this layer's gaps filled. Labels that are there stay."""


def lacks(turn: LabelledTurn, layer: str) -> bool:
    return bool(turn.text.strip()) and getattr(turn, LABELS[layer]) is None


def to_do(dialogue: Dialogue, layer: str, annotator: str) -> bool:
    """A turn that this annotator has already failed on is not tried again."""
    if layer == "grounding":
        return not (dialogue.grounding.strip() or dialogue.grounding_by)
    return any(lacks(turn, layer) and getattr(turn, f"{LABELS[layer]}_by") != annotator for turn in dialogue.turns)


def filled_in(current: Dialogue, found: Dialogue, layer: str) -> Dialogue:
    """`current` with the layer's gaps filled from `found`, so a label corrected meanwhile is kept."""
    if layer == "grounding":
        done = current.grounding.strip() or current.grounding_by
        return current if done else replace(current, grounding=found.grounding, grounding_by=found.grounding_by)
    field = LABELS[layer]
    names = (field, f"{field}_by", *COMES_WITH.get(layer, ()))
    turns = (
        replace(old, **{name: getattr(new, name) for name in names}) if lacks(old, layer) else old
        for old, new in zip(current.turns, found.turns, strict=True)
    )
    return replace(current, turns=tuple(turns))


def tally(dialogue: Dialogue) -> Counter[str]:
    """This dialogue's part in its corpus's summary. Keys are "topic/detail"."""
    keys = [f"length/{len(dialogue.turns)}"]
    if dialogue.grounding.strip():
        keys += [f"has grounding/{dialogue.split}", f"grounding by/{dialogue.grounding_by or FROM_CORPUS}"]
    for turn in dialogue.turns:
        if not turn.text.strip():
            continue
        keys.append(f"turns/{dialogue.split}")
        for layer, field in LABELS.items():
            label = getattr(turn, field)
            if label is None:
                continue
            maker = getattr(turn, f"{field}_by") or FROM_CORPUS
            keys += [f"has {layer}/{dialogue.split}", f"{layer} by/{maker}"]
            if layer != "amr":  # graphs are all different, so there is nothing to count
                keys.append(f"{field}/{label}")
    return Counter(keys)
