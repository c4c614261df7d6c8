"""Readies a model for inference."""

from typing import TypeVar

import torch
from torch import nn

from modelzoo.nn.fast import onednn
from modelzoo.nn.hardware import DTYPES, choose_attention

M = TypeVar("M", bound=nn.Module)


def prepare(model: M, device: torch.device, precision: str) -> M:
    """Converts the weights once; autocast would convert them at every token."""
    model.to(device, DTYPES[precision]).eval().requires_grad_(False)
    choose_attention(model, precision, device)
    if onednn.is_usable(device, precision):
        onednn.pack_linear_layers(model)
    return model
