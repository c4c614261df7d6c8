"""The precision and the batch size that a device can take."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from transformers import PreTrainedModel

from groundhog_common.errors import InputError
from modelzoo.progress import Progress

T = TypeVar("T")
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def resolve_precision(precision: str, device: torch.device) -> str:
    """`auto` is bf16 only where the hardware computes in it; emulated, it is slower than fp32."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    uses_avx512 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return "bf16" if uses_avx512 and "avx512_bf16" in Path("/proc/cpuinfo").read_text(encoding="utf-8") else "fp32"


def autocast(precision: str, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16")


def avoid_cudnn_attention() -> None:
    """For the whole process. torch prefers it in bf16 on recent GPUs, where it is slow on every new shape."""
    torch.backends.cuda.enable_cudnn_sdp(False)


def choose_attention(model: torch.nn.Module, precision: str, device: torch.device) -> None:
    """On a CPU in bf16, plain products are two to three times as fast as the fused kernel."""
    avoid_cudnn_attention()
    if device.type == "cpu" and precision == "bf16":
        for module in model.modules():
            if isinstance(module, PreTrainedModel):
                module.set_attn_implementation("eager")


class Shrinking:
    """A batch size that halves whenever memory runs out."""

    def __init__(self, size: int, progress: Progress) -> None:
        self.size = size
        self.progress = progress

    def run(self, work: Callable[[int], T]) -> T:
        while True:
            try:
                return work(self.size)
            except RuntimeError as error:
                if not any(words in str(error) for words in ("out of memory", "can't allocate memory")):
                    raise
                if self.size == 1:
                    raise InputError(
                        "One example does not fit in memory. Use the quick recipe, or a larger device."
                    ) from error
            # Outside the handler, whose traceback holds the failed batch's tensors.
            gc.collect()
            self.size //= 2
            self.progress.log(f"Out of memory; going on with {self.size} at a time.")
