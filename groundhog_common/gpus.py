"""This machine's NVIDIA GPUs as their driver lists them, and the build of torch that runs on them.

It uses the standard library alone, since the installer needs it before anything is installed.
"""

import shutil
import subprocess
from dataclasses import dataclass

# What PyPI's build of the pinned torch, for CUDA 13, needs.
PYPI_CAPABILITY = 7.5
PYPI_DRIVER = 580
# What PyTorch's build for CUDA 12.6 runs on.
CU126_CAPABILITIES = (5.0, 9.0)
CU126_DRIVER = 525
TORCH_INDEX = "https://download.pytorch.org/whl"


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    used_megabytes: float = 0
    driver: float = 0
    capability: float = 0


def ask_driver(*fields: str) -> list[list[str]]:
    """A row for each GPU; none where there is no driver, or it does not know a field."""
    if not (tool := shutil.which("nvidia-smi")):
        return []
    command = [tool, f"--query-gpu={','.join(fields)}", "--format=csv,noheader,nounits"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [row for line in answer.stdout.splitlines() if len(row := line.split(", ")) == len(fields)]


def nvidia_gpus() -> list[Gpu]:
    capabilities = {uuid: number(value) for uuid, value in ask_driver("uuid", "compute_cap")}  # old drivers give none
    return [
        Gpu(uuid, name, number(used), number(driver.partition(".")[0]), capabilities.get(uuid, 0))
        for uuid, name, used, driver in ask_driver("uuid", "name", "memory.used", "driver_version")
    ]


def number(text: str) -> float:
    """The driver writes "[N/A]" for what it does not know."""
    return float(text) if text.replace(".", "", 1).isdecimal() else 0


def torch_build(gpus: list[Gpu]) -> str:
    """`pypi` or `cu126`, whichever runs on more of them; `cpu` where neither runs on any."""
    oldest, newest = CU126_CAPABILITIES
    usable = {
        "cpu": 0,
        "pypi": sum(gpu.capability >= PYPI_CAPABILITY and gpu.driver >= PYPI_DRIVER for gpu in gpus),
        "cu126": sum(oldest <= gpu.capability <= newest and gpu.driver >= CU126_DRIVER for gpu in gpus),
    }
    return max(usable, key=lambda build: usable[build])
