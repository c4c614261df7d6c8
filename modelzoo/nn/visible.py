"""The GPUs that CUDA shows this process. Imports no torch, since a worker reads it too."""

import os

from groundhog_common.gpus import Gpu, nvidia_gpus

VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> dict[str, Gpu]:
    """By their names for CUDA. A scheduler's names are passed on as they are, so a job never leaves its allotment."""
    gpus = nvidia_gpus()
    if VISIBLE not in os.environ or not gpus:
        return {gpu.uuid: gpu for gpu in gpus}
    found = {}
    for name in filter(None, os.environ[VISIBLE].replace(" ", "").split(",")):
        named = [gpu for index, gpu in enumerate(gpus) if name == str(index) or gpu.uuid.startswith(name)]
        if named or name.startswith("MIG-"):
            found[name] = named[0] if named else Gpu(name, "A slice of a GPU")
    return found
