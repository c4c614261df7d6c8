"""Runs a BART encoder's own layers over sequences packed end to end, so that no work is spent on padding."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding, scaled_dot_product_attention

from modelzoo.nn.fast.dropout import dropout
from modelzoo.nn.linearize import Encoded, Ids
from modelzoo.nn.model import run_stock_encoder, run_stock_encoders

Embed = Callable[[Tensor], Tensor]
PACK_TOKENS = 4096  # without gradients; a batch of long inputs at once would take a gigabyte more


def run_packed_encoders(encoders: Mapping[str, Any], batch: Sequence[Encoded]) -> dict[str, list[Tensor]]:
    """Gives what `model.run_stock_encoders` gives."""
    if encoders["main"].device.type != "cpu":  # there, padding costs no more than packing does
        return run_stock_encoders(encoders, batch)
    embed = shared_lookup(encoders["main"].embed_tokens, (ids for example in batch for ids in example.inputs.values()))
    return {
        name: encode_sequences(encoder, [example.inputs[name] for example in batch], embed)
        for name, encoder in encoders.items()
    }


def shared_lookup(words: Any, sequences: Iterable[Ids]) -> Embed:
    """Reads the vocabulary once for all encoders, since each read costs a gradient of the vocabulary's size."""
    used = torch.tensor(sorted(set(chain.from_iterable(sequences))), device=words.weight.device)
    rows = words(used)
    return lambda ids: embedding(torch.searchsorted(used, ids), rows)


def encode_sequences(encoder: Any, sequences: Sequence[Ids], embed: Embed) -> list[Tensor]:
    """Each sequence's [tokens, width] states. A repeated sequence is encoded once."""
    if encoder.device.type != "cpu":
        return run_stock_encoder(encoder, sequences)
    distinct = list(dict.fromkeys(sequences))
    packs = [distinct] if torch.is_grad_enabled() else packed(distinct, PACK_TOKENS)
    encoded = chain.from_iterable(encode_pack(encoder, pack, embed) for pack in packs)
    states = dict(zip(distinct, encoded, strict=True))
    return [states[sequence] for sequence in sequences]


def packed(sequences: list[Ids], tokens: int) -> Iterator[list[Ids]]:
    pack: list[Ids] = []
    for sequence in sequences:
        if pack and sum(map(len, pack)) + len(sequence) > tokens:
            yield pack
            pack = []
        pack.append(sequence)
    yield pack


def encode_pack(encoder: Any, sequences: list[Ids], embed: Embed) -> Sequence[Tensor]:
    config, lengths = encoder.config, [len(sequence) for sequence in sequences]
    rates = (config.dropout, config.attention_dropout, config.activation_dropout)
    hidden_rate, attention_rate, activation_rate = rates if encoder.training else (0, 0, 0)
    ids = torch.tensor(list(chain.from_iterable(sequences)), device=encoder.device)
    positions = torch.cat([torch.arange(length) for length in lengths]).to(encoder.device)
    hidden = embed(ids) + embedding(positions + encoder.embed_positions.offset, encoder.embed_positions.weight)
    hidden = dropout(encoder.layernorm_embedding(hidden), hidden_rate)  # [tokens, width]
    for layer in encoder.layers:
        block = layer.self_attn
        query, key, value = (
            project(hidden).unflatten(1, (block.num_heads, -1))
            for project in (block.q_proj, block.k_proj, block.v_proj)
        )  # [tokens, heads, head width]
        attended = attend_each(query, key, value, lengths, attention_rate).flatten(1)
        hidden = layer.self_attn_layer_norm(hidden + dropout(block.out_proj(attended), hidden_rate))
        inner = dropout(layer.activation_fn(layer.fc1(hidden)), activation_rate)
        hidden = layer.final_layer_norm(hidden + dropout(layer.fc2(inner), hidden_rate))
    return hidden.split(lengths)


def attend_each(query: Tensor, key: Tensor, value: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Each is [tokens, heads, head width]. A sequence at a time, since padding costs more than calls."""
    outputs = []
    for q, k, v in zip(*(part.transpose(0, 1).split(lengths, dim=1) for part in (query, key, value)), strict=True):
        if rate or q.dtype == torch.bfloat16:  # the CPU's fused attention has no dropout, and is slow in bf16
            output = dropout(((q * q.shape[-1] ** -0.5) @ k.mT).softmax(-1), rate) @ v
        else:
            output = scaled_dot_product_attention(q[None], k[None], v[None])[0]
        outputs.append(output.transpose(0, 1))
    return torch.cat(outputs)
