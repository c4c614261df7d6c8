"""GroundHog: a stock BART, a further encoder for each supplementary input, and their fusion."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from modelzoo.nn.linearize import Encoded
from modelzoo.nn.options import Caps, Setting

FUSED_VECTORS = 256
# Encoders by the name of their input, and a batch -> for each input, each example's [tokens, width] states.
RunEncoders = Callable[[Mapping[str, Any], Sequence[Encoded]], dict[str, list[Tensor]]]


def run_stock_encoders(encoders: Mapping[str, Any], batch: Sequence[Encoded]) -> dict[str, list[Tensor]]:
    """The plain way, which `fast.packed` must equal: each input padded to its longest, through BART's own forward."""
    states = {}
    for name, encoder in encoders.items():
        rows = [torch.tensor(example.inputs[name], device=encoder.device) for example in batch]
        ids, mask = padded_with_mask(rows, encoder.config.pad_token_id)
        padded = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        states[name] = [hidden[: len(row)] for hidden, row in zip(padded, rows, strict=True)]
    return states


class Fusion(nn.Module):
    """A kernel-1 convolution whose channels are token positions. Padded positions count as zero."""

    def __init__(self, caps: Sequence[int]) -> None:
        super().__init__()
        self.offsets = [0, *accumulate(caps)][:-1]
        self.convolution = nn.Conv1d(sum(caps), FUSED_VECTORS, kernel_size=1)

    def forward(self, inputs: Sequence[Sequence[Tensor]]) -> Tensor:
        """For each input, each example's [tokens, width] states -> [batch, FUSED_VECTORS, width]."""
        weight, bias = self.convolution.weight.squeeze(-1), self.convolution.bias
        assert bias is not None
        fused = bias[:, None]
        for offset, states in zip(self.offsets, inputs, strict=True):
            padded = pad_sequence(list(states), batch_first=True)  # [batch, longest, width]
            fused = fused + weight[:, offset : offset + padded.shape[1]] @ padded
        return fused


class GroundHog(nn.Module):
    """With no supplementary input this is plain BART, so both kinds of model run the same code."""

    def __init__(self, bart: Any, setting: Setting, caps: Caps, run_encoders: RunEncoders = run_stock_encoders) -> None:
        super().__init__()
        self.bart = bart
        self.setting = setting
        self.caps = caps
        self.run_encoders = run_encoders
        self.encoders = nn.ModuleDict({name: copy_of(bart.get_encoder()) for name in setting.supplementary})
        self.fusion = Fusion([getattr(caps, name) for name in setting.supplementary]) if self.encoders else None

    @property
    def device(self) -> torch.device:
        return self.bart.device

    def encode(self, batch: Sequence[Encoded]) -> list[Tensor]:
        """Each example's [tokens, width] states for the decoder: the main encoder's, then the fused ones."""
        by_input = self.run_encoders({"main": self.bart.get_encoder(), **dict(self.encoders.items())}, batch)
        main = by_input["main"]
        if self.fusion is None:
            return main
        fused = self.fusion([by_input[name] for name in self.encoders])
        return [torch.cat([states, extra.to(states.dtype)]) for states, extra in zip(main, fused, strict=True)]

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """The cross-entropy of the targets, summed over their tokens."""
        states, mask = padded_with_mask(self.encode(batch))
        config = self.bart.config
        previous = [torch.tensor((config.decoder_start_token_id, *e.target[:-1]), device=self.device) for e in batch]
        previous_ids, real = padded_with_mask(previous, config.pad_token_id)
        hidden = self.bart.get_decoder()(
            input_ids=previous_ids, encoder_hidden_states=states, encoder_attention_mask=mask, use_cache=False
        ).last_hidden_state  # [batch, longest target, width]
        logits = self.bart.get_output_embeddings()(hidden[real]) + self.bart.final_logits_bias  # [tokens, vocabulary]
        labels = torch.tensor([token for example in batch for token in example.target], device=self.device)
        return cross_entropy(logits.float(), labels, reduction="sum")


def copy_of(encoder: Any) -> Any:
    """With layers of its own, and the same word embedding and configuration."""
    already_copied = {id(part): part for part in (encoder.embed_tokens, encoder.config)}
    return copy.deepcopy(encoder, already_copied)


def padded_with_mask(rows: list[Tensor], value: int = 0) -> tuple[Tensor, Tensor]:
    padded = pad_sequence(rows, batch_first=True, padding_value=value)
    lengths = torch.tensor([len(row) for row in rows], device=padded.device)
    return padded, torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
