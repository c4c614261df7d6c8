"""The cosine of two texts' embeddings, each the mean of an encoder's last states."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModel

from groundhog_common.judging import Comparand
from modelzoo.nn.devices import best_device
from modelzoo.nn.hub import loading, read_tokenizer

MOST_TOKENS = 256  # as many as the default encoder was trained on


class Similarity:
    def __init__(self, source: str) -> None:
        with loading(source):
            self.tokenizer = read_tokenizer(source)
            self.model = AutoModel.from_pretrained(source, trust_remote_code=False).to(best_device()).eval()

    def __call__(self, some: Sequence[Comparand]) -> list[float]:
        replies, references = self.embed([one.reply for one in some]), self.embed([one.reference for one in some])
        return torch.cosine_similarity(replies, references).tolist()

    @torch.inference_mode()
    def embed(self, texts: list[str]) -> Tensor:
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MOST_TOKENS, split_special_tokens=True, return_tensors="pt"
        ).to(self.model.device)
        real = inputs["attention_mask"][:, :, None]
        return (self.model(**inputs).last_hidden_state * real).sum(1) / real.sum(1)
