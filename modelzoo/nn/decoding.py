"""Greedy and sampled decoding, dropping rows as they finish."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from groundhog_common.sampling import draw
from modelzoo.nn.fast.decoder import PackedDecoder
from modelzoo.nn.model import padded_with_mask
from modelzoo.nn.options import Decoding

# Scores [rows, vocabulary], each row's place in the batch, and the tokens so far -> each row's next token.
Choose = Callable[[Tensor, list[int], list[list[int]]], Tensor]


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


class StockDecoder:
    """The plain way, which `fast.decoder` must equal: BART's own forward, over states padded to the longest."""

    drop_at = 0.2  # the share of finished rows that repays copying the cache without them

    def __init__(self, decoder: Any, encoded: list[Tensor]) -> None:
        self.decoder, (self.states, self.mask) = decoder, padded_with_mask(encoded)
        self.cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self.caching = {"use_cache": True, cache_argument(decoder): self.cache}

    def read(self, tokens: Tensor) -> Tensor:
        """[rows, new tokens] -> the last one's [rows, width] states."""
        attended = {"encoder_hidden_states": self.states, "encoder_attention_mask": self.mask}
        return self.decoder(input_ids=tokens, **attended, **self.caching).last_hidden_state[:, -1]

    def keep(self, places: list[int]) -> None:
        kept = torch.tensor(places, device=self.states.device)
        self.cache.batch_select_indices(kept)
        # The cache now holds the states' keys and values; the decoder only reads their shape.
        self.states, self.mask = self.states[: len(places)], self.mask[kept]


def decode(bart: Any, encoded: list[Tensor], choose: Choose, max_tokens: int) -> list[list[int]]:
    """Each example's tokens, from its encoder states. `max_tokens` counts the start token."""
    config, head, device = bart.config, bart.get_output_embeddings(), encoded[0].device
    # On a CPU, padding costs more than calls; on a GPU, less.
    decoder = (PackedDecoder if device.type == "cpu" else StockDecoder)(bart.get_decoder(), encoded)
    written = [[config.decoder_start_token_id, config.bos_token_id] for _ in encoded]
    rows, finished = list(range(len(encoded))), set[int]()
    tokens = torch.tensor(written, device=device)
    for _ in range(max_tokens - 1):
        tokens = choose(head(decoder.read(tokens)) + bart.final_logits_bias, rows, written)[:, None]
        for row, token in zip(rows, tokens[:, 0].tolist(), strict=True):
            if row not in finished:
                written[row].append(token)
                if token == config.eos_token_id:
                    finished.add(row)
        going = [place for place, row in enumerate(rows) if row not in finished]
        if not going:
            break
        if len(going) < (1 - decoder.drop_at) * len(rows):
            decoder.keep(going)
            rows, tokens = [rows[place] for place in going], tokens[going]
    return written
