"""What a user would write with transformers alone, and the form that the paper's authors used."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import LogitsProcessorList
from transformers.modeling_outputs import BaseModelOutput

from benchmarks.workload import CAPS, END, PAD
from modelzoo.nn.hardware import autocast
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import FUSED_VECTORS, GroundHog


def padded(rows: Sequence[Sequence[int]], value: int, length: int | None, device: torch.device) -> Tensor:
    length = length or max(map(len, rows))
    return torch.tensor([[*row, *[value] * (length - len(row))] for row in rows], device=device)


def encoded(model: GroundHog, batch: Sequence[Encoded], to_caps: bool) -> dict[str, object]:
    """BART's own encoders, over inputs padded to the batch's longest or to their caps, and a Conv1d over them."""
    states, masks = {}, {}
    for name, encoder in {"main": model.bart.get_encoder(), **dict(model.encoders.items())}.items():
        ids = padded([one.inputs[name] for one in batch], PAD, getattr(CAPS, name) if to_caps else None, model.device)
        masks[name] = (ids != PAD).long()
        states[name] = encoder(input_ids=ids, attention_mask=masks[name]).last_hidden_state
    hidden, mask = states["main"], masks["main"]
    if model.fusion:
        each = [pad(states[name], (0, 0, 0, getattr(CAPS, name) - states[name].shape[1])) for name in model.encoders]
        hidden = torch.cat([hidden, model.fusion.convolution(torch.cat(each, dim=1)).to(hidden.dtype)], dim=1)
        mask = torch.cat([mask, mask.new_ones(len(batch), FUSED_VECTORS)], dim=1)
    return {"encoder_outputs": BaseModelOutput(last_hidden_state=hidden), "attention_mask": mask}


class Trainer:
    """With the fused AdamW that transformers' own Trainer takes by default."""

    def __init__(self, model: GroundHog, precision: str, *, to_caps: bool = False) -> None:
        self.model, self.precision, self.to_caps = model.train(), precision, to_caps
        self.optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)

    def step(self, batch: Sequence[Encoded]) -> None:
        model = self.model
        labels = padded([one.target for one in batch], -100, CAPS.target if self.to_caps else None, model.device)
        with autocast(self.precision, model.device):
            loss = model.bart(**encoded(model, batch, self.to_caps), labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()


@torch.inference_mode()
def replies(model: GroundHog, examples: Sequence[Encoded], size: int, *, to_caps: bool = False) -> None:
    """`generate`, on batches of like length. Each reply is ended at the length of its target."""
    ordered = sorted(examples, key=lambda example: len(example.inputs["main"]))
    for start in range(0, len(ordered), size):
        batch = ordered[start : start + size]
        lengths = torch.tensor([len(example.target) for example in batch], device=model.device)

        def ending(written: Tensor, scores: Tensor, lengths: Tensor = lengths) -> Tensor:
            scores[:, END] = torch.where(lengths <= written.shape[1], 1e9, -1e9)
            return scores

        settings = {"num_beams": 1, "no_repeat_ngram_size": 3, "max_new_tokens": CAPS.target}
        model.bart.generate(
            **encoded(model, batch, to_caps), logits_processor=LogitsProcessorList([ending]), **settings
        )
