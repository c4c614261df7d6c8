"""Runs a BART decoder's own layers a token at a time, with each reply attending to its own states and to no padding."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention as attend


class PackedDecoder:
    """Stands in for `decoding.StockDecoder` on a CPU."""

    drop_at = 0.0  # dropping a finished row copies little

    def __init__(self, decoder: Any, encoded: list[Tensor]) -> None:
        self.decoder, self.position = decoder, 0
        self.heads = decoder.config.decoder_attention_heads
        states, lengths = torch.cat(encoded), [len(one) for one in encoded]
        # For each layer and row, keys and values of [heads, tokens, head width].
        self.attended = [
            list(zip(*(self.by_row(project(states), lengths) for project in (block.k_proj, block.v_proj)), strict=True))
            for block in (layer.encoder_attn for layer in decoder.layers)
        ]
        # For each layer, the keys and values of what has been written: [2, rows, heads, tokens, head width].
        empty = states.new_empty(2, len(encoded), self.heads, 0, states.shape[1] // self.heads)
        self.written = [empty for _ in decoder.layers]

    def by_row(self, packed: Tensor, lengths: list[int]) -> list[Tensor]:
        return [one.unflatten(1, (self.heads, -1)).transpose(0, 1).contiguous() for one in packed.split(lengths)]

    def by_head(self, rows: Tensor) -> Tensor:
        """[rows, width] -> [rows, heads, 1, head width]"""
        return rows.view(len(rows), self.heads, 1, -1)

    def read(self, tokens: Tensor) -> Tensor:
        """[rows, new tokens] -> the last one's [rows, width] states."""
        return [self.read_one(column) for column in tokens.T][-1]

    def read_one(self, tokens: Tensor) -> Tensor:
        decoder, positions = self.decoder, self.decoder.embed_positions
        hidden = decoder.embed_tokens(tokens) + positions.weight[self.position + positions.offset]
        hidden, self.position = decoder.layernorm_embedding(hidden), self.position + 1
        for number, layer in enumerate(decoder.layers):
            own, other = layer.self_attn, layer.encoder_attn
            new = torch.stack([self.by_head(own.k_proj(hidden)), self.by_head(own.v_proj(hidden))])
            self.written[number] = torch.cat([self.written[number], new], dim=3)
            attended = attend(self.by_head(own.q_proj(hidden)), *self.written[number])
            hidden = layer.self_attn_layer_norm(hidden + own.out_proj(attended.flatten(1)))
            rows = zip(self.by_head(other.q_proj(hidden)), self.attended[number], strict=True)
            attended = torch.cat([attend(query[None], keys[None], values[None]) for query, (keys, values) in rows])
            hidden = layer.encoder_attn_layer_norm(hidden + other.out_proj(attended.flatten(1)))
            hidden = layer.final_layer_norm(hidden + layer.fc2(layer.activation_fn(layer.fc1(hidden))))
        return hidden

    def keep(self, places: list[int]) -> None:
        self.attended = [[rows[place] for place in places] for rows in self.attended]
        self.written = [written[:, places] for written in self.written]
