"""A context, and what a system gave: a reply to it, or a whole conversation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evaluation.importing.speakers import MACHINES, PEOPLE, PROMPT, may_be_prompt
from groundhog_common.turns import Turn


@dataclass(frozen=True, slots=True)
class Context:
    turns: tuple[Turn, ...]
    answers: int  # position of the turn being answered
    speaker: str = ""  # who gives the reply, where that is known

    def same_words(self, other: "Context") -> bool:
        return self == other or (self.answers == other.answers and self.words() == other.words())

    def words(self) -> list[list[str]]:
        return [turn.text.split() for turn in self.turns]

    def words_key(self) -> str:
        return repr(self.words())

    @property
    def ends_in_a_machines_reply(self) -> bool:
        """Whether the last turn is what a reply would stand in for, rather than what it answers."""
        last = self.turns[-1].speaker.casefold()
        if last not in MACHINES or self.speaker.casefold() not in ("", last):
            return False
        return any(turn.speaker.casefold() in PEOPLE for turn in self.turns)

    def with_prompt(self, prompt: str) -> "Context":
        turns = prompted(self.turns, prompt)
        return Context(turns, self.answers + len(turns) - len(self.turns), self.speaker)

    def without_prompt(self) -> "Context":
        if self.answers == 0 or self.turns[0].speaker != PROMPT:
            return self
        turns = tuple(turn._replace(parent=turn.parent - 1 if turn.parent else None) for turn in self.turns[1:])
        return Context(turns, self.answers - 1, self.speaker)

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

    @property
    def ends_in_reply(self) -> bool:
        return self.turns[-1].speaker == self.speaker

    def start(self) -> Context:
        """All before the last turn."""
        return Context(self.turns[:-1], len(self.turns) - 2, self.speaker)

    def told(self) -> list[list[str]]:
        """The words of the partner's turns."""
        return [turn.text.split() for turn in self.turns if turn.speaker not in (self.speaker, PROMPT)]

    def opens_with(self, context: Context) -> bool:
        own = [turn.text.split() for turn in self.turns if turn.speaker != PROMPT]
        words = context.without_prompt().words()
        return own[: len(words)] == words

    def with_prompt(self, prompt: str) -> "Conversation":
        return Conversation(prompted(self.turns, prompt), self.speaker)


def prompted(turns: tuple[Turn, ...], prompt: str) -> tuple[Turn, ...]:
    if not prompt.strip() or turns[0].text.strip() == prompt.strip():
        return turns
    moved = (turn if turn.parent is None else turn._replace(parent=turn.parent + 1) for turn in turns)
    return (Turn(PROMPT, prompt), *moved)


Content = str | Conversation  # of an output


def transcript(turns: Iterable[Turn]) -> str:
    return "\n".join(f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text for turn in turns)


def plain_text(content: Content) -> str:
    return content if isinstance(content, str) else transcript(content.turns)


def own_words(content: Content) -> str:
    """What the system said."""
    if isinstance(content, str):
        return content
    return "\n".join(turn.text for turn in content.turns if turn.speaker == content.speaker)
