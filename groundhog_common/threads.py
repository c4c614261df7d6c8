"""Turns as the pages draw them."""

from collections.abc import Sequence
from dataclasses import dataclass

from groundhog_common.turns import HoldsTurn, Turn

COLOURS = 8


@dataclass(frozen=True)
class ShownTurn(HoldsTurn):
    number: int
    colour: int
    answered: bool

    @property
    def answers(self) -> int | None:
        """The number of its parent, where that is not the turn just before."""
        if self.parent is None or self.parent + 1 == self.number - 1:
            return None
        return self.parent + 1


def speaker_colour(speakers: Sequence[str], speaker: str) -> int:
    """Colours go by first appearance."""
    return list(dict.fromkeys([*speakers, speaker])).index(speaker) % COLOURS


def shown_turns(turns: Sequence[tuple[str, str, int | None]], answered: int | None = None) -> list[ShownTurn]:
    """`turns` are Turns, or the lists that they are stored as."""
    colours: dict[str, int] = {}
    shown = []
    for position, turn in enumerate(map(Turn._make, turns)):
        colour = colours.setdefault(turn.speaker, len(colours) % COLOURS)
        shown.append(ShownTurn(turn, number=position + 1, colour=colour, answered=position == answered))
    return shown
