"""A system prompt that only some systems were given would tell raters which one they are reading."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from evaluation.display.texts import Scene
from evaluation.importing.content import Conversation
from evaluation.importing.speakers import PROMPT, machines_among, may_be_prompt, system_talks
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
        self.systems = {each.system for each in given}
        self.systems_in: defaultdict[str, set[str]] = defaultdict(set)
        self.given_to: defaultdict[str, set[str]] = defaultdict(set)
        self.given_in: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)  # systems, by text and dialogue
        for system, dialogue, talk in given:
            self.systems_in[dialogue].add(system)
            for turn in talk.turns:
                if may_be_prompt(turn.speaker):
                    self.given_to[turn.text].add(system)
                    self.given_in[turn.text].setdefault(dialogue, set()).add(system)

    def positions_in(self, talk: Scene | Conversation) -> list[int]:
        speakers = [turn.speaker for turn in talk.turns]
        found = [place for place, speaker in enumerate(speakers) if may_be_prompt(speaker) and speaker != talk.speaker]
        if not found or isinstance(talk, Conversation):
            return found
        if system_talks(speakers):
            return []
        certain = PROMPT in speakers or talk.speaker or machines_among(speakers)
        # A "System" that only opens a text may be the machine's own first turn. A prompt comes again word for word.
        recurring = {place for place in found if len(self.given_in[talk.turns[place].text]) > 1}
        return [place for place in found if place != talk.answers and (certain or place in recurring)]

    def is_shared(self, prompt: str, dialogue: str) -> bool:
        present = self.systems_in[dialogue]
        in_this_dialogue = len(present) > 1 and self.given_in[prompt].get(dialogue) == present
        return in_this_dialogue or self.given_to[prompt] == self.systems

    def only_shared(self, talk: Talk, dialogue: str) -> Talk:
        own = {place for place in self.positions_in(talk) if not self.is_shared(talk.turns[place].text, dialogue)}
        if not own:
            return talk
        kept = [place for place in range(len(talk.turns)) if place not in own]
        turns = tuple(kept_turns(talk.turns, kept))
        if isinstance(talk, Scene):
            return replace(talk, turns=turns, answers=kept.index(talk.answers))
        return replace(talk, turns=turns)


def kept_turns(turns: Sequence[Turn], kept: list[int]) -> Iterable[Turn]:
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return (turns[position]._replace(parent=moved.get(turns[position].parent)) for position in kept)
