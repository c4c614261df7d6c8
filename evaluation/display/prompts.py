"""A system prompt that only some systems were given would tell raters which one they are reading."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from evaluation.display.texts import Scene
from evaluation.importing.content import Conversation, is_prompter
from groundhog_common.turns import Turn

Talk = TypeVar("Talk", Scene, Conversation)


class Given(NamedTuple):
    """The turns that one system had for one item."""

    system: str
    dialogue: str
    talk: Scene | Conversation


class Prompts:
    """Those of one study."""

    def __init__(self, given: Sequence[Given]) -> None:
        # In FED's contexts, "System" is the machine itself.
        self.talkers = {
            turn.speaker
            for each in given
            if isinstance(each.talk, Scene) and len({turn.speaker for turn in each.talk.turns}) == 2
            for turn in each.talk.turns[1:]
        }
        self.systems = {each.system for each in given}
        self.systems_in: defaultdict[str, set[str]] = defaultdict(set)
        self.given_to: defaultdict[str, set[str]] = defaultdict(set)
        self.given_in: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for system, dialogue, talk in given:
            self.systems_in[dialogue].add(system)
            for turn in talk.turns:
                if self.is_prompt(turn, talk):
                    self.given_to[turn.text].add(system)
                    self.given_in[dialogue, turn.text].add(system)

    def is_prompt(self, turn: Turn, talk: Scene | Conversation) -> bool:
        if not is_prompter(turn.speaker) or turn.speaker == talk.speaker:
            return False
        return isinstance(talk, Conversation) or (turn.speaker not in self.talkers and turn != talk.turns[talk.answers])

    def is_shared(self, prompt: str, dialogue: str) -> bool:
        present = self.systems_in[dialogue]
        in_this_dialogue = len(present) > 1 and self.given_in[dialogue, prompt] == present
        return in_this_dialogue or self.given_to[prompt] == self.systems

    def only_shared(self, talk: Talk, dialogue: str) -> Talk:
        kept = [
            position
            for position, turn in enumerate(talk.turns)
            if not self.is_prompt(turn, talk) or self.is_shared(turn.text, dialogue)
        ]
        if len(kept) == len(talk.turns):
            return talk
        turns = tuple(kept_turns(talk.turns, kept))
        if isinstance(talk, Scene):
            return replace(talk, turns=turns, answers=kept.index(talk.answers))
        return replace(talk, turns=turns)


def kept_turns(turns: Sequence[Turn], kept: list[int]) -> Iterable[Turn]:
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return (turns[position]._replace(parent=moved.get(turns[position].parent)) for position in kept)
