"""Dialogues, and the examples that models learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from groundhog_common.sampling import spread_over_threads
from groundhog_common.turns import Turn

# Where a thread is given two splits, the later one here wins.
SPLITS = ("train", "valid", "test")
ACTS = (
    "question",
    "answer",
    "announcement",
    "agreement",
    "appreciation",
    "disagreement",
    "negativereaction",
    "elaboration",
    "humor",
    "other",
    "unknown",
)
SENTIMENTS = ("Negative", "Neutral", "Positive")
FIRST_TARGET = 2
SAMPLE_SEED = 0


@dataclass(frozen=True, slots=True)
class LabelledTurn:
    """A corpus's turn. Its fields lie flat, as they are stored: a parser labels the parent like any other."""

    id: str
    speaker: str
    text: str
    parent: int | None = None  # position of the turn that it replies to, where that is known
    act: str | None = None
    sentiment: str | None = None
    sentiment_probability: float | None = None
    amr: str | None = None
    # What made each label; None where it came with the corpus.
    parent_by: str | None = None
    act_by: str | None = None
    sentiment_by: str | None = None
    amr_by: str | None = None

    @property
    def plain(self) -> Turn:
        return Turn(self.speaker, self.text, self.parent)


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    thread: str
    turns: tuple[LabelledTurn, ...]
    title: str = ""
    grounding: str = ""
    split: str | None = None
    grounding_by: str | None = None

    def addressee(self, position: int) -> int:
        """A turn with no stated addressee answers the one before it; the first addresses itself."""
        parent = self.turns[position].parent
        return max(position - 1, 0) if parent is None else parent


@dataclass(frozen=True, slots=True)
class Example:
    """The turn at `position` as a target, with the turns before it as history."""

    dialogue: Dialogue
    position: int

    @property
    def target(self) -> LabelledTurn:
        return self.dialogue.turns[self.position]

    @property
    def history(self) -> tuple[LabelledTurn, ...]:
        return self.dialogue.turns[: self.position]

    @property
    def addressee(self) -> int:
        """A parser chose its link by reading the target, so that link would leak the target's words."""
        return self.position - 1 if self.target.parent_by else self.dialogue.addressee(self.position)

    @property
    def key(self) -> str:
        return f"{self.dialogue.id}#{self.target.id}"


def examples(dialogues: Iterable[Dialogue]) -> Iterator[Example]:
    """Every turn from the third on, once, even where dialogues of a thread overlap."""
    seen: set[tuple[str, str, int]] = set()
    for dialogue in dialogues:
        for position, turn in enumerate(dialogue.turns[FIRST_TARGET:], FIRST_TARGET):
            identity = (dialogue.thread, turn.id, hash(turn.text))
            if turn.text.strip() and identity not in seen:
                seen.add(identity)
                yield Example(dialogue, position)


def sample_examples(dialogues: Iterable[Dialogue], limit: int | None) -> list[Example]:
    """The same sample for every model; a smaller one is the start of a larger one."""
    ordered = spread_over_threads(
        examples(dialogues), lambda example: (example.dialogue.thread, example.key), SAMPLE_SEED
    )
    return ordered[:limit]
