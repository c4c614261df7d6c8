"""Chooses the device, and tries it. Run as a program, it prints what is wrong with the one that was asked for."""

import os
import shlex
import sys
from functools import cache

import torch

from groundhog_common.errors import InputError
from groundhog_common.gpus import (
    CU126_CAPABILITIES,
    PYPI_CAPABILITY,
    PYPI_DRIVER,
    TORCH_INDEX,
    Gpu,
    nvidia_gpus,
    torch_build,
)
from modelzoo.nn.options import DEVICE_VARIABLE
from modelzoo.nn.visible import VISIBLE, visible_gpus

CPU = torch.device("cpu")


def asked_device() -> str:
    return os.environ.get(DEVICE_VARIABLE) or "auto"


@cache
def best_device() -> torch.device:
    """With no device asked for, a GPU that torch cannot use leaves the work to the CPU, and the log says why."""
    asked = asked_device()
    kind = present_kind() if asked == "auto" else asked
    if kind == "cpu":
        return CPU
    # Under torchrun, each process takes a GPU of its own.
    device = torch.device(kind if ":" in kind else f"{kind}:{os.environ.get('LOCAL_RANK', 0)}")
    if not (fault := fault_of(device)):
        return device
    if asked != "auto":
        raise InputError(fault)
    print(f"{fault} Until then, the CPU does the work.")
    return CPU


def present_kind() -> str:
    """torch does not see a GPU whose driver is too old for it, so the driver is asked too."""
    if found := torch.accelerator.current_accelerator(check_available=True):
        return found.type
    return "cuda" if os.environ.get(VISIBLE) not in ("", "-1") and nvidia_gpus() else "cpu"


def fault_of(device: torch.device) -> str:
    """Empty where it works. torch reports CUDA even for a card that it has no code for, so it has to compute."""
    try:
        compute_on(device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        if "out of memory" in cause:
            raise InputError("The GPU's memory is full. End what uses it, or choose another device.") from error
        advice = what_to_install(device.index or 0) if device.type == "cuda" else "Choose another device."
        return f"torch {torch.__version__} cannot use {device.type} here ({cause}). {advice}"
    return ""


def compute_on(device: torch.device) -> None:
    square = torch.ones(8, 8, device=device)
    (square @ square).sum().item()


def what_to_install(index: int) -> str:
    """For the GPU with this number in CUDA."""
    if not (gpus := nvidia_gpus()):
        return "No NVIDIA driver answers on this machine. Install one, or choose another device."
    usual, card = torch_build(gpus), dict(enumerate(visible_gpus().values())).get(index)
    build = torch_build([card]) if card and leaves_out(usual, card) else usual
    version, _, local = torch.__version__.partition("+")
    if build == "cpu":
        return f"Install NVIDIA's driver {PYPI_DRIVER} or newer. A card from before 2014 cannot be used at all."
    if local == build or (build == "pypi" and (torch.version.cuda or "").startswith("13.")):
        return "This build suits the card and its driver, so check both with nvidia-smi."
    source = "" if build == "pypi" else f" --index-url {TORCH_INDEX}/{build}"
    pip = f"{shlex.quote(sys.executable)} -m pip"
    cost = "" if build == usual else " That build cannot use every GPU here, so you may prefer another device."
    return f"Install the build for it: `{pip} uninstall -y torch && {pip} install torch=={version}{source}`.{cost}"


def leaves_out(build: str, card: Gpu) -> bool:
    """The build for most of a host's cards may have no code for an older or a newer one."""
    if not card.capability:  # not known of a slice of a GPU
        return False
    oldest, newest = CU126_CAPABILITIES
    return card.capability < PYPI_CAPABILITY if build == "pypi" else not oldest <= card.capability <= newest


if __name__ == "__main__":
    try:
        best_device()
    except InputError as refusal:
        print(refusal)
