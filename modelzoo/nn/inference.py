"""Readies a model for inference."""

from typing import TypeVar

import torch
from torch import Tensor, nn

from modelzoo.nn.hardware import DTYPES, choose_attention, resolve_precision

M = TypeVar("M", bound=nn.Module)


class PackedLinear(nn.Module):
    """A linear layer with its weights laid out once for oneDNN, which otherwise lays them out at every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach())
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(values, self.packed, self.bias, "none", [], "")


def prepare(model: M, device: torch.device, precision: str) -> M:
    """Converts the weights once; autocast would convert them at every token."""
    model.to(device, DTYPES[precision]).eval().requires_grad_(False)
    choose_attention(model, precision, device)
    native = precision == "fp32" or resolve_precision("auto", device) == "bf16"
    if (
        device.type == "cpu"
        and native
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and torch.backends.mkldnn.is_available()
    ):
        for module in list(model.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, PackedLinear(child))
    return model
