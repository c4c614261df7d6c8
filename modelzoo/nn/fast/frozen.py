"""A frozen encoder gives the same states each time, so it reads a repeated text once."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor

from modelzoo.nn.fast.packed import encode_sequences
from modelzoo.nn.linearize import Encoded, Ids
from modelzoo.nn.model import States

KEPT_TOKENS = 100_000  # 300 MB at bart-base's width


class KeptStates:
    """Stands in for `run_packed_encoders`, where one frozen encoder reads every input."""

    def __init__(self) -> None:
        self.kept: LRUCache[Ids, Tensor] = LRUCache(KEPT_TOKENS, getsizeof=len)

    @torch.no_grad()
    def __call__(self, encoders: Mapping[str, Any], batch: Sequence[Encoded]) -> States:
        encoder = encoders["main"].eval()
        sequences = dict.fromkeys(example.inputs[name] for name in encoders for example in batch)
        found = {ids: self.kept[ids] for ids in sequences if ids in self.kept}
        if new := [ids for ids in sequences if ids not in found]:
            for ids, states in zip(new, encode_sequences(encoder, new, encoder.embed_tokens), strict=True):
                found[ids] = self.kept[ids] = states.clone()  # a view would keep its whole pack in memory
        return {name: [found[example.inputs[name]] for example in batch] for name in encoders}
