"""Runs a BART encoder over sequences of unequal length."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modelzoo.nn.linearize import Ids


def encode_sequences(encoder: Any, sequences: Sequence[Ids]) -> list[Tensor]:
    """Each sequence's [tokens, width] states. A repeated sequence is encoded once."""
    distinct = list(dict.fromkeys(sequences))
    pad = encoder.config.pad_token_id
    ids = pad_sequence([torch.tensor(s) for s in distinct], batch_first=True, padding_value=pad).to(encoder.device)
    hidden = encoder(input_ids=ids, attention_mask=ids != pad).last_hidden_state
    states = {sequence: row[: len(sequence)] for sequence, row in zip(distinct, hidden, strict=True)}
    return [states[sequence] for sequence in sequences]
