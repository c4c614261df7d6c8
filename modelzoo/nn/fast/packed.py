"""Runs a BART encoder's own layers over sequences packed end to end, so that no work is spent on padding."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, embedding, scaled_dot_product_attention

from modelzoo.nn.linearize import Encoded, Ids

Embed = Callable[[Tensor], Tensor]
# Query, key and value, each [tokens, heads, head width]; the sequences' lengths; the rate of dropout.
Attend = Callable[[Tensor, Tensor, Tensor, list[int], float], Tensor]
CACHE_TOKENS = 1536  # on a CPU, about as many as keep a layer's activations in its cache


def run_packed_encoders(encoders: Mapping[str, Any], batch: Sequence[Encoded]) -> dict[str, list[Tensor]]:
    """Gives what `model.run_stock_encoders` gives."""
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
    distinct = list(dict.fromkeys(sequences))
    on_cpu = encoder.device.type == "cpu"
    packs = list(packed(distinct, CACHE_TOKENS)) if on_cpu and not torch.is_grad_enabled() else [distinct]
    attend = attend_each if on_cpu else attend_together
    encoded = chain.from_iterable(encode_pack(encoder, pack, embed, attend) for pack in packs)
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


def encode_pack(encoder: Any, sequences: list[Ids], embed: Embed, attend: Attend) -> Sequence[Tensor]:
    config, lengths = encoder.config, [len(sequence) for sequence in sequences]
    rates = (config.dropout, config.attention_dropout, config.activation_dropout)
    hidden_rate, attention_rate, activation_rate = rates if encoder.training else (0, 0, 0)
    ids = torch.tensor(list(chain.from_iterable(sequences)), device=encoder.device)
    positions = torch.cat([torch.arange(length) for length in lengths]).to(encoder.device)
    hidden = embed(ids) + embedding(positions + encoder.embed_positions.offset, encoder.embed_positions.weight)
    hidden = dropout(encoder.layernorm_embedding(hidden), hidden_rate)  # [tokens, width]
    for layer in encoder.layers:
        block = layer.self_attn
        shared = cast_once(hidden)
        query, key, value = (
            project(shared).unflatten(1, (block.num_heads, -1))
            for project in (block.q_proj, block.k_proj, block.v_proj)
        )  # [tokens, heads, head width]
        attended = attend(query, key, value, lengths, attention_rate).flatten(1)
        hidden = layer.self_attn_layer_norm(hidden + dropout(block.out_proj(attended), hidden_rate))
        inner = dropout(layer.activation_fn(layer.fc1(hidden)), activation_rate)
        hidden = layer.final_layer_norm(hidden + dropout(layer.fc2(inner), hidden_rate))
    return hidden.split(lengths)


def cast_once(hidden: Tensor) -> Tensor:
    """Autocast would convert it again for each of the three projections."""
    kind = hidden.device.type
    return hidden.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else hidden


def attend_each(query: Tensor, key: Tensor, value: Tensor, lengths: list[int], rate: float) -> Tensor:
    """A sequence at a time: on a CPU, padding costs more than calls."""
    outputs = []
    for q, k, v in zip(*(part.transpose(0, 1).split(lengths, dim=1) for part in (query, key, value)), strict=True):
        if rate or q.dtype == torch.bfloat16:  # the CPU's fused attention has no dropout, and is slow in bf16
            output = dropout(((q * q.shape[-1] ** -0.5) @ k.mT).softmax(-1), rate) @ v
        else:
            output = scaled_dot_product_attention(q[None], k[None], v[None])[0]
        outputs.append(output.transpose(0, 1))
    return torch.cat(outputs)


def attend_together(query: Tensor, key: Tensor, value: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Padded for this one product: on a GPU, calls cost more than padding."""
    real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]  # [sequences, longest]
    slots = real.flatten().nonzero()[:, 0].to(query.device)

    def padded(part: Tensor) -> Tensor:
        """-> [sequences, heads, longest, head width]"""
        spread = part.new_zeros(real.numel(), *part.shape[1:]).index_copy(0, slots, part)
        return spread.unflatten(0, real.shape).transpose(1, 2)

    mask = real[:, None, None].to(query.device)
    attended = scaled_dot_product_attention(padded(query), padded(key), padded(value), mask, dropout_p=rate)
    return attended.transpose(1, 2).flatten(0, 1)[slots]
