"""A context, and what a system gave: a reply to it, or a whole conversation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evaluation.importing.speakers import PROMPT, may_be_prompt
from groundhog_common.turns import Turn


@dataclass(frozen=True)
class Context:
    turns: tuple[Turn, ...]
    answers: int  # position of the turn being answered
    speaker: str = ""  # who gives the reply, where that is known

    def same_words(self, other: "Context") -> bool:
        return self == other or (self.answers == other.answers and self.words() == other.words())

    def words(self) -> list[list[str]]:
        return [turn.text.split() for turn in self.turns]

    def continued(self, reply: str) -> "Conversation":
        speaker = self.replying_speaker()
        return Conversation((*self.turns, Turn(speaker, reply)), speaker)

    def replying_speaker(self) -> str:
        """Where the file does not say, the one who spoke before the turn being answered."""
        if self.speaker or not self.answers:
            return self.speaker
        before = self.turns[self.answers - 1].speaker
        return "" if before == PROMPT or (self.answers == 1 and may_be_prompt(before)) else before

    def differs_in_own_turns(self, other: "Context") -> bool:
        """Whether two systems were told the same things, and each has its own earlier replies."""
        speaker = self.replying_speaker()
        if not speaker or [turn.speaker for turn in self.turns] != [turn.speaker for turn in other.turns]:
            return False
        if not self.answers == other.answers == len(self.turns) - 1 or self.turns[-1].speaker == speaker:
            return False
        told = [position for position, turn in enumerate(self.turns) if turn.speaker != speaker]
        mine, theirs = self.words(), other.words()
        return all(mine[position] == theirs[position] for position in told)


@dataclass(frozen=True)
class Conversation:
    turns: tuple[Turn, ...]
    speaker: str  # whose turns are judged

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Conversation":
        return cls(tuple(Turn(*turn) for turn in fields["turns"]), fields["speaker"])


Content = str | Conversation  # of an output


def transcript(turns: Iterable[Turn]) -> str:
    return "\n".join(f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text for turn in turns)


def own_words(content: Content) -> str:
    """What the system said."""
    if isinstance(content, str):
        return content
    return "\n".join(turn.text for turn in content.turns if turn.speaker == content.speaker)
