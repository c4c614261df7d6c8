"""Batched generation. In fp32, a reply does not depend on its batch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList
from transformers.modeling_outputs import BaseModelOutput

from groundhog_web.core.sampling import draw
from modelzoo.dialogue import Example
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import autocast
from modelzoo.nn.model import padded_with_mask
from modelzoo.nn.options import Decoding
from modelzoo.progress import Progress

BATCH_SIZE = 32


class SeededSampling(LogitsProcessor):
    """Top-k sampling with a generator per example: Gumbel noise makes the greedy choice a sample."""

    def __init__(self, decoding: Decoding, keys: Sequence[str]) -> None:
        self.decoding = decoding
        self.generators = [torch.Generator().manual_seed(draw(decoding.seed, key)) for key in keys]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        best, tokens = scores.topk(min(self.decoding.top_k, scores.shape[1]))  # [batch, k]
        uniform = torch.stack([torch.rand(best.shape[1], generator=generator) for generator in self.generators])
        noisy = best / self.decoding.temperature - (-uniform.clamp_min(1e-20).log()).log().to(best.device)
        return torch.full_like(scores, -torch.inf).scatter(1, tokens, noisy)


@torch.inference_mode()
def generate(
    checkpoint: Checkpoint,
    examples: Sequence[Example],
    decoding: Decoding | None = None,
    *,
    batch_size: int = BATCH_SIZE,
    precision: str = "fp32",
    progress: Progress | None = None,
) -> list[str]:
    """A reply to each example, in their order."""
    decoding, progress = decoding or Decoding(), progress or Progress()
    model, tokenizer = checkpoint.model.eval(), checkpoint.tokenizer
    encoded = [checkpoint.linearize(example) for example in examples]
    order = sorted(range(len(examples)), key=lambda index: encoded[index].size)
    replies = [""] * len(examples)
    for start in range(0, len(order), batch_size):
        chosen = order[start : start + batch_size]
        sampling = (
            [SeededSampling(decoding, [examples[i].key for i in chosen])] if decoding.strategy == "sample" else []
        )
        with autocast(precision, model.device):
            states, mask = padded_with_mask(model.encode([encoded[index] for index in chosen]))
            tokens = model.bart.generate(
                encoder_outputs=BaseModelOutput(last_hidden_state=states),
                attention_mask=mask.long(),
                logits_processor=LogitsProcessorList(sampling),
                **generation_arguments(checkpoint, decoding),
            )
        texts = tokenizer.batch_decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        for index, text in zip(chosen, texts, strict=True):
            replies[index] = text.strip()
        progress.advance(len(chosen))
    return replies


def generation_arguments(checkpoint: Checkpoint, decoding: Decoding) -> dict[str, Any]:
    tokenizer = checkpoint.tokenizer
    special = {*tokenizer.all_special_ids, *checkpoint.linearize.marker.values()}
    return {
        "do_sample": False,
        "num_beams": decoding.beams if decoding.strategy == "beam" else 1,
        "no_repeat_ngram_size": decoding.no_repeat_ngram,
        "max_new_tokens": decoding.max_tokens or checkpoint.model.caps.target,
        "forced_bos_token_id": tokenizer.bos_token_id,
        "suppress_tokens": sorted(special - {tokenizer.bos_token_id, tokenizer.eos_token_id}),
    }
