"""Greedy and sampled decoding through the stock decoder, dropping rows as they finish."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from groundhog_common.sampling import draw
from modelzoo.nn.model import padded_with_mask
from modelzoo.nn.options import Decoding

# Scores [rows, vocabulary], each row's place in the batch, and the tokens so far -> each row's next token.
Choose = Callable[[Tensor, list[int], list[list[int]]], Tensor]
DROP_AT = 0.2  # the share of finished rows that repays copying the cache without them


def chooser(decoding: Decoding, banned: list[int], keys: Sequence[str]) -> Choose:
    """Sampling has a generator for each example, so a reply does not depend on its batch."""
    generators = [torch.Generator().manual_seed(draw(decoding.seed, key)) for key in keys]

    def choose(scores: Tensor, rows: list[int], written: list[list[int]]) -> Tensor:
        scores[:, banned] = -torch.inf
        for place, row in enumerate(rows):
            if repeats := would_repeat(written[row], decoding.no_repeat_ngram):
                scores[place, repeats] = -torch.inf
        if decoding.strategy != "sample":
            return scores.max(dim=1).indices
        best, tokens = scores.topk(min(decoding.top_k, scores.shape[1]))
        chances = (best.float() / decoding.temperature).softmax(dim=1).cpu()
        drawn = torch.stack([p.multinomial(1, generator=generators[row]) for p, row in zip(chances, rows, strict=True)])
        return tokens.gather(1, drawn.to(tokens.device))[:, 0]

    return choose


def would_repeat(tokens: list[int], size: int) -> list[int]:
    """The tokens that would complete an n-gram for the second time."""
    if not size:
        return []
    start = tokens[len(tokens) - size + 1 :]
    return [tokens[i + size - 1] for i in range(len(tokens) - size + 1) if tokens[i : i + size - 1] == start]


def cache_argument(model: Any) -> str:
    """transformers renamed it within the versions that we support."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


def decode(bart: Any, encoded: list[Tensor], choose: Choose, max_tokens: int) -> list[list[int]]:
    """Each example's tokens, from its encoder states. `max_tokens` counts the start token."""
    config, decoder, head = bart.config, bart.get_decoder(), bart.get_output_embeddings()
    states, mask = padded_with_mask(encoded)
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    cache_name = cache_argument(decoder)
    written = [[config.decoder_start_token_id, config.bos_token_id] for _ in encoded]
    rows, finished = list(range(len(encoded))), set[int]()
    tokens = torch.tensor(written, device=states.device)
    for _ in range(max_tokens - 1):
        hidden = decoder(
            input_ids=tokens,
            encoder_hidden_states=states,
            encoder_attention_mask=mask,
            use_cache=True,
            **{cache_name: cache},
        ).last_hidden_state
        tokens = choose(head(hidden[:, -1]) + bart.final_logits_bias, rows, written)[:, None]
        for row, token in zip(rows, tokens[:, 0].tolist(), strict=True):
            if row not in finished:
                written[row].append(token)
                if token == config.eos_token_id:
                    finished.add(row)
        going = [place for place, row in enumerate(rows) if row not in finished]
        if not going:
            break
        if len(going) <= (1 - DROP_AT) * len(rows):
            keep = torch.tensor(going, device=states.device)
            cache.batch_select_indices(keep)
            rows = [rows[place] for place in going]
            tokens, mask = tokens[keep], mask[keep]
            # The cache now holds the states' keys and values; the decoder only reads their shape.
            states = states[: len(going)]
    return written
