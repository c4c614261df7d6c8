"""Turns as templates/parts/thread.html draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

COLOURS = 8


@dataclass(frozen=True)
class ShownTurn:
    number: int
    speaker: str
    colour: int
    text: str
    answers: int | None  # the number of its parent, where that is not the turn just before
    answered: bool


def speaker_colour(speakers: Sequence[str], speaker: str) -> int:
    """Colours go by first appearance."""
    return list(dict.fromkeys([*speakers, speaker])).index(speaker) % COLOURS


def shown_turns(turns: Sequence[tuple[str, str, int | None]], answered: int | None = None) -> list[ShownTurn]:
    colours: dict[str, int] = {}
    return [
        ShownTurn(
            position + 1,
            speaker,
            colours.setdefault(speaker, len(colours) % COLOURS),
            text,
            None if parent is None or parent == position - 1 else parent + 1,
            position == answered,
        )
        for position, (speaker, text, parent) in enumerate(turns)
    ]
