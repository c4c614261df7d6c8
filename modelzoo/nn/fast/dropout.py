"""Dropout for a CPU, where torch draws a mask's values one at a time, for a tenth of a training step."""

import numpy as np
import torch
from torch import Tensor

LEVELS = 2**16  # each value is dropped by 16 random bits of its own


def dropout(values: Tensor, rate: float) -> Tensor:
    if not rate:
        return values
    seed = int(torch.randint(2**62, ()))  # from torch's generator, so that its seed still fixes a run
    bits = np.random.SFC64(seed).random_raw(values.numel() // 4 + 1).view(np.int16)[: values.numel()]
    kept = torch.from_numpy(bits >= round(rate * LEVELS) - LEVELS // 2).view(torch.uint8).view(values.shape)
    return values * kept.to(values.dtype).mul_(1 / (1 - rate))
