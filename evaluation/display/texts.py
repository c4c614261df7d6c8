"""What raters see of a dialogue and its replies. A study stores this beside the exact text, which exports keep."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from evaluation.display.blinding import HIDDEN_NAME, Blinder, Span, hide
from evaluation.display.leftovers import trimmed, without_label, without_leftovers
from evaluation.display.names import is_plain
from evaluation.importing.speakers import PROMPT, machines_among
from groundhog_common.text import counted, listed
from groundhog_common.turns import Turn

AROUND = 50  # characters on each side of a hidden name, in the preview


@dataclass(frozen=True)
class Scene:
    """All that stands beside the replies."""

    title: str
    grounding: str
    turns: tuple[Turn, ...]
    answers: int
    speaker: str
    reference: str = ""

    @property
    def replying_speaker(self) -> str:
        """Where the file does not say, it is known only in a dialogue of two, or in a chat with one machine."""
        if self.speaker or not self.turns:
            return self.speaker
        others = {turn.speaker for turn in self.turns} - {self.turns[self.answers].speaker, PROMPT}
        if len(others) > 1:
            others = set(machines_among(list(others)))
        return others.pop() if len(others) == 1 else ""

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Scene":
        return replace(cls(**fields), turns=tuple(Turn(*turn) for turn in fields["turns"]))


class Passage(NamedTuple):
    where: str
    before: str
    hidden: str
    after: str


class Display:
    """Makes one study's texts ready for raters, and keeps an account of what it changed."""

    def __init__(
        self, systems: Iterable[str], words: Iterable[str] = (), flatten: Callable[[str], str] | None = None
    ) -> None:
        self.systems = set(systems)
        self.blinder, self.flatten = Blinder(self.systems, words), flatten
        self.passages: list[Passage] = []
        self.system_speakers: dict[str, bool] = {}  # the same few speakers come again and again
        self.cleaned_replies = self.blinded_replies = self.blinded_dialogues = self.blinded_partner_turns = 0
        self.hidden_prompts = 0

    def scene(self, scene: Scene, key: str) -> Scene:
        where = f"the context of {key}"
        labels = self.neutral_labels([*(turn.speaker for turn in scene.turns), scene.speaker])
        if not (labels or self.blinder.words or scene.reference):
            return scene
        mentions = self.mentions(scene) if labels else ""
        self.passages += [Passage(f"a speaker of {key}", "", speaker, "") for speaker in labels]

        def without_words(text: str) -> str:
            return self.hide(text, self.blinder.words_in(text), where)

        def shown_turn(turn: Turn) -> Turn:
            if turn.speaker not in labels:
                return turn._replace(text=without_words(turn.text))
            text = self.hide(turn.text, self.blinder.names_in(turn.text, mentions), where)
            return Turn(labels[turn.speaker], text, turn.parent)

        shown = replace(
            scene,
            title=without_words(scene.title),
            grounding=without_words(scene.grounding),
            reference=self.hide(scene.reference, self.names_in_reference(scene), where),
            turns=tuple(map(shown_turn, scene.turns)),
            speaker=labels.get(scene.speaker, scene.speaker),
        )
        self.blinded_dialogues += shown != scene
        return shown

    def names_in_reference(self, scene: Scene) -> list[Span]:
        """A reference is often a system's answer too."""
        return self.blinder.names_in(scene.reference, self.mentions(scene)) if scene.reference else []

    def reply(self, text: str, scene: Scene, where: str, system: str = "") -> str:
        cleaned = without_leftovers(text, scene.replying_speaker)
        if len(system) > 1 and is_plain(system):  # "B:" is rather one of a question's options
            cleaned = without_label(cleaned, (system,))
        self.cleaned_replies += cleaned != trimmed(text)
        if self.flatten:
            cleaned = self.flatten(cleaned)
        # Most replies have no name at all, and then the dialogue need not be read.
        if not self.blinder.names_in(cleaned, ""):
            return cleaned
        places = self.blinder.names_in(cleaned, self.mentions(scene))
        self.blinded_replies += bool(places)
        return without_label(self.hide(cleaned, places, where), (HIDDEN_NAME,))

    def partner_turn(self, text: str, mentions: str, where: str) -> str:
        places = self.blinder.names_in(text, mentions)
        self.blinded_partner_turns += bool(places)
        return self.hide(text, places, where)

    def mentions(self, scene: Scene) -> str:
        """What the dialogue talks about. A system does not make its name a topic by saying it in a turn."""
        turns = (turn.text for turn in scene.turns if not self.names_a_system(turn.speaker))
        return "\n".join([scene.title, scene.grounding, *turns])

    def names_a_system(self, speaker: str) -> bool:
        if speaker not in self.system_speakers:
            is_system = speaker.casefold() in map(str.casefold, self.systems) and not is_plain(speaker)
            self.system_speakers[speaker] = is_system or bool(self.blinder.names_in(speaker, ""))
        return self.system_speakers[speaker]

    def neutral_labels(self, speakers: list[str]) -> dict[str, str]:
        labels: dict[str, str] = {}
        for number, speaker in enumerate(dict.fromkeys(speakers), 1):
            if self.names_a_system(speaker):
                taken = {*speakers, *labels.values()}
                labels[speaker] = next(f"Speaker {n}" for n in count(number) if f"Speaker {n}" not in taken)
        return labels

    def hide(self, text: str, places: list[Span], where: str) -> str:
        for start, end in places:
            self.passages.append(
                Passage(where, text[max(start - AROUND, 0) : start], text[start:end], text[end : end + AROUND])
            )
        return hide(text, places)

    def notes(self) -> Iterator[str]:
        if self.flatten:
            yield (
                "A run was stored without its line breaks, emoji and Markdown, so every reply is shown without them. "
                "Generate the run again to keep them."
            )
        if self.cleaned_replies:
            replies = counted(self.cleaned_replies, "reply", "replies")
            yield f"Reasoning, a token such as </s> or a leading label such as Assistant: is not shown in {replies}."
        if self.hidden_prompts:
            tasks = counted(self.hidden_prompts, "conversation or context", "conversations or contexts")
            yield f"A system prompt that not all systems had is not shown in {tasks}."
        if self.passages:
            counts = (
                (self.blinded_replies, "reply", "replies"),
                (self.blinded_partner_turns, "other turn", "other turns"),
                (self.blinded_dialogues, "context", "contexts"),
            )
            places = [counted(number, one, several) for number, one, several in counts if number]
            names = listed(sorted({passage.hidden for passage in self.passages}), 20)
            yield f"Names are hidden from raters in {' and '.join(places)}: {names}."


def identical_note(pairs: int) -> list[str]:
    return [f"{counted(pairs, 'pair')} of identical replies, shown and scored once."] if pairs else []
