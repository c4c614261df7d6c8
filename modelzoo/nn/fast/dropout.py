"""Dropout for the CPU, where drawing random masks takes as long as the matrix products."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

POOL = 2**25  # more than the attention weights of 1,024 tokens


@cache
def mask_pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).integers(0, 2**16, POOL, np.uint16) >= round(rate * 2**16)
    return torch.from_numpy(kept).to(dtype).div_(1 - rate)


def dropout(values: Tensor, rate: float) -> Tensor:
    """The mask is a slice, at a random offset, of one long sequence of independent draws."""
    size = values.numel()
    if not rate or values.device.type != "cpu" or size > POOL // 2:
        return torch.nn.functional.dropout(values, rate)
    start = int(torch.randint(POOL - size, ()))
    return values * mask_pool(rate, values.dtype)[start : start + size].view(values.shape)
