"""Linear layers with their weights laid out once for oneDNN, which otherwise lays them out at every call.

torch has no public way to do that. docs/performance.md says what it earns.
"""

import torch
from torch import Tensor, nn

from modelzoo.nn.hardware import resolve_precision


class PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach())
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(values, self.packed, self.bias, "none", [], "")


def is_usable(device: torch.device, precision: str) -> bool:
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    computes_natively = precision == "fp32" or resolve_precision("auto", device) == "bf16"
    return computes_natively and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def pack_linear_layers(model: nn.Module) -> None:
    """In place. The model can then neither be trained nor saved."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, PackedLinear(child))
