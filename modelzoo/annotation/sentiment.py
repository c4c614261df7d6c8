from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForSequenceClassification

from groundhog_common.errors import InputError
from modelzoo.annotation.layers import lacks
from modelzoo.dialogue import SENTIMENTS, Dialogue, LabelledTurn
from modelzoo.nn.devices import best_device
from modelzoo.nn.hub import loading, read_tokenizer
from modelzoo.nn.inference import prepare

BATCH = 32
MOST_TOKENS = 256


class SentimentAnnotator:
    """Any three-class sequence classifier."""

    def __init__(self, source: str, name: str = "") -> None:
        self.name = name or source
        with loading(source):
            self.tokenizer = read_tokenizer(source)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                source, trust_remote_code=False, output_loading_info=True, dtype=torch.float32
            )
        if report["missing_keys"]:
            raise InputError(f"{self.name} has no trained classifier, so its labels would be random. Choose another.")
        self.labels = label_names([model.config.id2label[n] for n in range(model.config.num_labels)], self.name)
        self.model = prepare(model, best_device(), "fp32")

    @torch.inference_mode()
    def classify(self, texts: Sequence[str]) -> list[tuple[str, float]]:
        distinct, found = sorted(set(texts), key=lambda text: (len(text), text)), {}
        for start in range(0, len(distinct), BATCH):
            batch = distinct[start : start + BATCH]
            inputs = self.tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=MOST_TOKENS,
                split_special_tokens=True,
                return_tensors="pt",
            )
            chances, labels = self.model(**inputs.to(self.model.device)).logits.softmax(dim=1).max(dim=1)
            for text, label, chance in zip(batch, labels.tolist(), chances.tolist(), strict=True):
                found[text] = self.labels[label], round(chance, 3)
        return [found[text] for text in texts]

    def annotate(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        texts = [turn.text for dialogue in dialogues for turn in dialogue.turns if lacks(turn, "sentiment")]
        found = dict(zip(texts, self.classify(texts), strict=True))

        def labelled(turn: LabelledTurn) -> LabelledTurn:
            if not lacks(turn, "sentiment"):
                return turn
            label, chance = found[turn.text]
            return replace(turn, sentiment=label, sentiment_probability=chance, sentiment_by=self.name)

        return [replace(dialogue, turns=tuple(map(labelled, dialogue.turns))) for dialogue in dialogues]


def label_names(given: list[str], model: str) -> list[str]:
    """By the model's own names, or where it has none in the order negative, neutral, positive."""
    if given == ["LABEL_0", "LABEL_1", "LABEL_2"]:
        return list(SENTIMENTS)
    names = [next((s for s in SENTIMENTS if s[:3].lower() == label[:3].lower()), "") for label in given]
    if sorted(names) != sorted(SENTIMENTS):
        raise InputError(f"{model} has the classes {', '.join(given)}. Choose one with negative, neutral and positive.")
    return names
