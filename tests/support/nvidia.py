"""A stand-in for NVIDIA's driver."""

import os
import sys

V100 = {"name": "Tesla V100", "compute_cap": "7.0", "driver_version": "580.65.06"}
H100 = {"name": "NVIDIA H100", "compute_cap": "9.0", "driver_version": "580.65.06"}
PROGRAM = """#!{python} -IS
import sys
for gpu in {gpus!r}:
    print(", ".join(gpu[field] for field in sys.argv[1].partition("=")[2].split(",")))
"""


def with_gpus(monkeypatch, folder, *gpus):
    listed = [{"uuid": f"GPU-{number}", "memory.used": "0", **gpu} for number, gpu in enumerate(gpus)]
    tool = folder / "nvidia-smi"
    tool.write_text(PROGRAM.format(python=sys.executable, gpus=listed))
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
