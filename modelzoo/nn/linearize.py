"""From an example to the token ids of each input."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from modelzoo.dialogue import Example, LabelledTurn
from modelzoo.nn.markers import FIRST_ACT, MARKERS, OUTSIDE, WINDOW
from modelzoo.nn.options import Caps, Setting
from modelzoo.text import amr
from modelzoo.text.cleaning import clean

Ids = tuple[int, ...]
CHARACTERS_PER_TOKEN = 16  # far above the usual 4; spares tokenizing text that a cap would cut
TURN_MARKERS = 3  # speaker, id, addressee


@dataclass(frozen=True)
class Encoded:
    inputs: dict[str, Ids]  # "main", then each supplementary input
    target: Ids

    @property
    def size(self) -> int:
        return sum(map(len, self.inputs.values()))


class Linearizer:
    def __init__(self, tokenizer: Any, setting: Setting, caps: Caps) -> None:
        self.tokenizer = tokenizer
        self.setting = setting
        self.caps = caps
        self.start: int = tokenizer.bos_token_id
        self.end: int = tokenizer.eos_token_id
        self.marker: dict[str, int] = dict(zip(MARKERS, tokenizer.convert_tokens_to_ids(list(MARKERS)), strict=True))
        self.words = lru_cache(maxsize=20_000)(self.tokenize)

    def __call__(self, example: Example) -> Encoded:
        # Every input gets a start and an end token, so its body has two fewer than its cap.
        dialogue, caps = example.dialogue, self.caps
        title = self.words(dialogue.title, caps.title - 2)
        grounding = self.words(dialogue.grounding, caps.grounding - 2)
        main_cap = caps.main if self.setting.main_grounding else min(caps.main, caps.history)
        window = self.window(example, min(caps.history - 2, main_cap - len(title) - 4))
        tags = self.tags(example, window)
        turns = example.history
        earlier = [tag + self.labels(example, p) + self.text(turns[p]) for p, tag in zip(window, tags, strict=False)]
        closing = tags[-1] + self.text(turns[example.addressee])
        history = self.joined([*earlier, closing])
        main = self.joined([history, title, grounding] if self.setting.main_grounding else [history, title])
        bodies = {"history": history, "title": title, "grounding": grounding}
        if "discourse" in self.setting.supplementary:
            links = [(*tag[1:], self.act(example, p)) for p, tag in zip(window, tags, strict=False)]
            bodies["discourse"] = self.newest([*links, tags[-1][1:]], caps.discourse - 2)
        if "history_amr" in self.setting.supplementary:
            graphs = [self.words(turns[p].amr or "", caps.history_amr - 2, prose=False) for p in window]
            bodies["history_amr"] = self.newest(graphs, caps.history_amr - 2)
        if "addressee_amr" in self.setting.supplementary:
            graph = turns[example.addressee].amr or ""
            bodies["addressee_amr"] = self.words(graph, caps.addressee_amr - 2, prose=False)
        inputs = {"main": main[: main_cap - 2]} | {name: bodies[name] for name in self.setting.supplementary}
        return Encoded({name: (self.start, *ids, self.end) for name, ids in inputs.items()}, self.target(example))

    def tokenize(self, text: str, cap: int, prose: bool = True) -> Ids:
        text = (clean(text) if prose else amr.model_input(text))[: cap * CHARACTERS_PER_TOKEN]
        if not text:
            return ()
        # split_special_tokens keeps a typed "</s>" or "<s1>" as ordinary characters.
        ids = self.tokenizer(" " + text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return tuple(ids["input_ids"][:cap])

    def text(self, turn: LabelledTurn) -> Ids:
        return self.words(turn.text, self.caps.turn)

    def target(self, example: Example) -> Ids:
        # A cut target gets no end token, or the model would learn to stop in mid-sentence.
        return (self.start, *self.words(example.target.text, self.caps.target), self.end)[: self.caps.target]

    def window(self, example: Example, budget: int) -> list[int]:
        """Positions of the turns to keep: the addressee, and as many of the newest as fit."""
        turns = example.history

        def cost(position: int) -> int:
            return TURN_MARKERS + len(self.labels(example, position)) + len(self.text(turns[position])) + 1

        kept = {example.addressee}
        budget -= cost(example.addressee) + TURN_MARKERS + len(self.text(turns[example.addressee]))
        for position in reversed(range(len(turns))):
            if position not in kept:
                budget -= cost(position)
                if budget < 0 or len(kept) == WINDOW - 1:
                    break
                kept.add(position)
        return sorted(kept)

    def tags(self, example: Example, window: list[int]) -> list[Ids]:
        """Speaker, id and addressee markers of each kept turn and then of the target, numbered within the window."""
        dialogue = example.dialogue
        numbers = {position: number for number, position in enumerate([*window, example.position], 1)}
        speakers: dict[str, int] = {}
        tags = []
        for position, number in numbers.items():
            speaker = speakers.setdefault(dialogue.turns[position].speaker, len(speakers) + 1)
            addressee = numbers.get(example.addressee if position == example.position else dialogue.addressee(position))
            names = (f"<s{speaker}>", f"<u{number}>", f"<to:u{addressee}>" if addressee else OUTSIDE)
            tags.append(tuple(self.marker[name] for name in names))
        return tags

    def act(self, example: Example, position: int) -> int:
        if position == 0:
            return self.marker[FIRST_ACT]
        return self.marker[f"<{example.history[position].act or 'unknown'}>"]

    def labels(self, example: Example, position: int) -> Ids:
        sentiment = example.history[position].sentiment
        markers = []
        if self.setting.acts:
            markers.append(self.act(example, position))
        if self.setting.sentiment and sentiment:
            markers.append(self.marker[f"<{sentiment}>"])
        return tuple(markers)

    def joined(self, parts: Iterable[Ids]) -> Ids:
        """With the end token between each two."""
        return tuple(token for part in parts for token in (self.end, *part))[1:]

    def newest(self, parts: list[Ids], budget: int) -> Ids:
        """The parts joined, without as many of the oldest as it takes to fit."""
        while len(parts) > 1 and sum(map(len, parts)) + len(parts) - 1 > budget:
            parts = parts[1:]
        return self.joined(parts)

    def readable(self, ids: Ids) -> str:
        """An input as the model sees it, with a space around each marker."""
        special = {self.start, self.end, *self.marker.values()}
        pieces: list[list[int]] = []
        for token in ids[1:-1]:
            if token in special or not pieces or pieces[-1][0] in special:
                pieces.append([])
            pieces[-1].append(token)
        return " ".join(self.tokenizer.decode(piece, clean_up_tokenization_spaces=False).strip() for piece in pieces)
