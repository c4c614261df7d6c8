"""What the parser knows of a turn by itself: a frozen encoder's states, and its words and shape."""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor
from transformers import AutoModel, logging

from modelzoo.dialogue import Dialogue
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.hub import loading, read_tokenizer
from modelzoo.nn.inference import prepare
from modelzoo.progress import Progress

LAYERS = 8  # a masked language model's middle layers say more of what a text does than its last ones
MOST_TOKENS = 96
OPENING_TOKENS = 8
BATCH_TOKENS = 2048
WORD_BUCKETS = 2**15
SHAPE_FEATURES = 8


@dataclass
class Features:
    vectors: Tensor  # [turns, width]
    shapes: Tensor  # [turns, SHAPE_FEATURES]
    words: list[list[int]]
    speakers: Tensor  # [turns]
    parents: Tensor  # [turns]; -1 where the link is not known


class TurnEncoder:
    def __init__(self, source: str, precision: str = "auto") -> None:
        device = best_device()
        # Its report of an unused head and a missing pooler would only alarm.
        logging.set_verbosity_error()
        with loading(source):
            self.tokenizer = read_tokenizer(source)
            model = AutoModel.from_pretrained(source, trust_remote_code=False)
        if hasattr(getattr(model, "encoder", None), "layer"):
            model.encoder.layer = model.encoder.layer[:LAYERS]
        self.model = prepare(model, device, resolve_precision(precision, device))

    @torch.no_grad()
    def vectors(self, texts: Sequence[str], progress: Progress) -> dict[str, Tensor]:
        """The mean state of each text, beside that of its opening."""
        ids = {text: self.ids(text) for text in texts}
        waiting, found = sorted(ids, key=lambda text: (len(ids[text]), text)), {}
        progress.stage("Encoding turns", len(waiting))
        while waiting:
            longest = len(ids[waiting[-1]])
            batch = [waiting.pop() for _ in range(min(len(waiting), BATCH_TOKENS // longest))]
            inputs = self.tokenizer.pad({"input_ids": [ids[text] for text in batch]}, return_tensors="pt")
            states = self.model(**inputs.to(self.model.device)).last_hidden_state.float().cpu()
            for text, row in zip(batch, states, strict=True):
                real = row[: len(ids[text])]
                found[text] = torch.cat([real.mean(0), real[:OPENING_TOKENS].mean(0)])
            progress.advance(len(batch))
        return found

    def ids(self, text: str) -> list[int]:
        """A long text keeps its start and its end, where a question often stands."""
        text = text if len(text) < 4000 else f"{text[:2000]} {text[-2000:]}"
        ids = self.tokenizer(text, split_special_tokens=True, verbose=False)["input_ids"]
        return ids if len(ids) <= MOST_TOKENS else ids[: MOST_TOKENS * 2 // 3] + ids[-(MOST_TOKENS // 3) :]

    def __call__(self, dialogues: Sequence[Dialogue], progress: Progress | None = None) -> list[Features]:
        texts = [texts_of(dialogue) for dialogue in dialogues]
        vectors = self.vectors([text for turns in texts for text in turns], progress or Progress())
        features = []
        for dialogue, turns in zip(dialogues, texts, strict=True):
            speakers: dict[str, int] = {}
            features.append(
                Features(
                    torch.stack([vectors[text] for text in turns]),
                    torch.tensor([shape(text) for text in turns]),
                    [hashed_words(text) for text in turns],
                    torch.tensor([speakers.setdefault(turn.speaker, len(speakers)) for turn in dialogue.turns]),
                    torch.tensor([-1 if turn.parent is None else turn.parent for turn in dialogue.turns]),
                )
            )
        return features


def texts_of(dialogue: Dialogue) -> list[str]:
    """The title is part of what the first turn says."""
    first, *rest = (turn.text for turn in dialogue.turns)
    return [first if first == dialogue.title else f"{dialogue.title}\n{first}".strip(), *rest]


def shape(text: str) -> list[float]:
    marks = ("?" in text, text.rstrip().endswith("?"), "!" in text, text.startswith((">", "&gt;")), "http" in text)
    return [math.log1p(len(text.split())) - 3, min(text.count("?"), 3) / 3, not text.strip(), *map(float, marks)]


def hashed_words(text: str) -> list[int]:
    words = ["^", *re.findall(r"\w+|[^\w\s]", text.lower()[:2000]), "$"]
    grams = {*words, *map(" ".join, pairwise(words))}
    return sorted({zlib.crc32(gram.encode()) % WORD_BUCKETS for gram in grams})
