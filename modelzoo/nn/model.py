"""GroundHog: a stock BART, a further encoder for each supplementary input, and their fusion."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from modelzoo.nn.linearize import Encoded, Ids
from modelzoo.nn.options import Caps, Setting

FUSED_VECTORS = 256
States = dict[str, list[Tensor]]  # for each input, each example's [tokens, width] states
# Takes the encoders, by the name of their input, and a batch.
RunEncoders = Callable[[Mapping[str, Any], Sequence[Encoded]], States]


def run_stock_encoders(encoders: Mapping[str, Any], batch: Sequence[Encoded]) -> States:
    """The plain way, which `fast.packed` must equal: each input padded to its longest, through BART's own forward."""
    return {name: run_stock_encoder(encoder, [one.inputs[name] for one in batch]) for name, encoder in encoders.items()}


def run_stock_encoder(encoder: Any, sequences: Sequence[Ids]) -> list[Tensor]:
    rows = [torch.tensor(sequence, device=encoder.device) for sequence in sequences]
    ids, mask = padded_with_mask(rows, encoder.config.pad_token_id)
    padded = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
    return [hidden[: len(row)] for hidden, row in zip(padded, rows, strict=True)]


class Fusion(nn.Module):
    """A kernel-1 convolution whose channels are token positions. Padded positions count as zero."""

    def __init__(self, caps: Sequence[int]) -> None:
        super().__init__()
        self.offsets = [0, *accumulate(caps)][:-1]
        self.convolution = nn.Conv1d(sum(caps), FUSED_VECTORS, kernel_size=1)

    @torch.no_grad()
    def start_as_selection(self, places: Sequence[tuple[int, int]]) -> None:
        """Each output starts as one state, which the decoder can read at once. A place is an input and a position."""
        for parameter in self.convolution.parameters():
            parameter.zero_()
        for output, (number, position) in enumerate(places):
            self.convolution.weight[output, self.offsets[number] + position] = 1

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

    def __init__(
        self,
        bart: Any,
        setting: Setting,
        caps: Caps,
        run_encoders: RunEncoders = run_stock_encoders,
        *,
        shared_encoder: bool = False,
    ) -> None:
        super().__init__()
        self.bart = bart
        self.setting = setting
        self.caps = caps
        self.run_encoders = run_encoders
        self.shared_encoder = shared_encoder
        with_own_encoder = () if shared_encoder else setting.supplementary
        self.encoders = nn.ModuleDict({name: copy_of(bart.get_encoder()) for name in with_own_encoder})
        fused_caps = [getattr(caps, name) for name in setting.supplementary]
        self.fusion = Fusion(fused_caps) if fused_caps else None

    @property
    def device(self) -> torch.device:
        return self.bart.device

    @property
    def is_light(self) -> bool:
        return not any(parameter.requires_grad for parameter in self.bart.get_encoder().parameters())

    def trained_parameters(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def read_inputs(self, batch: Sequence[Encoded]) -> States:
        encoders = dict.fromkeys(("main", *self.setting.supplementary), self.bart.get_encoder())
        return self.run_encoders(encoders | dict(self.encoders.items()), batch)

    def fuse(self, by_input: States) -> list[Tensor]:
        """Each example's [tokens, width] states for the decoder: the main encoder's, then the fused ones."""
        main = by_input["main"]
        if self.fusion is None:
            return main
        fused = self.fusion([by_input[name] for name in self.setting.supplementary])
        return [torch.cat([states, extra.to(states.dtype)]) for states, extra in zip(main, fused, strict=True)]

    def encode(self, batch: Sequence[Encoded]) -> list[Tensor]:
        return self.fuse(self.read_inputs(batch))

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """The cross-entropy of the targets, summed over their tokens."""
        return self.token_losses(self.encode(batch), [example.target for example in batch]).sum()

    def token_losses(self, encoded: list[Tensor], targets: Sequence[Ids]) -> Tensor:
        """The cross-entropy of each token, target after target."""
        states, mask = padded_with_mask(encoded)
        config = self.bart.config
        previous = [torch.tensor((config.decoder_start_token_id, *ids[:-1]), device=self.device) for ids in targets]
        previous_ids, real = padded_with_mask(previous, config.pad_token_id)
        hidden = self.bart.get_decoder()(
            input_ids=previous_ids, encoder_hidden_states=states, encoder_attention_mask=mask, use_cache=False
        ).last_hidden_state  # [batch, longest target, width]
        logits = self.bart.get_output_embeddings()(hidden[real]) + self.bart.final_logits_bias  # [tokens, vocabulary]
        labels = torch.tensor([token for ids in targets for token in ids], device=self.device)
        return cross_entropy(logits.float(), labels, reduction="none")


def copy_of(encoder: Any) -> Any:
    """With layers of its own, and the same word embedding and configuration."""
    already_copied = {id(part): part for part in (encoder.embed_tokens, encoder.config)}
    return copy.deepcopy(encoder, already_copied)


def padded_with_mask(rows: list[Tensor], value: int = 0) -> tuple[Tensor, Tensor]:
    padded = pad_sequence(rows, batch_first=True, padding_value=value)
    lengths = torch.tensor([len(row) for row in rows], device=padded.device)
    return padded, torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
