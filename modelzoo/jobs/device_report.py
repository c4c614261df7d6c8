"""What a worker says of its devices."""

import logging
import os
import subprocess
from functools import cache
from importlib import invalidate_caches
from importlib.util import find_spec

from groundhog_common import installing
from groundhog_common.lifeline import start_child
from modelzoo.jobs.placement import allowed_gpus, workers_device
from modelzoo.nn.options import DEVICE_VARIABLE
from modelzoo.nn.visible import VISIBLE

TRIAL_SECONDS = 120

logger = logging.getLogger(__name__)


def cores() -> str:
    return f"{os.cpu_count()} CPU cores"


def can_try() -> bool:
    invalidate_caches()  # a job may have installed it since the last look
    return not installing.missing(["models"]) and find_spec("torch") is not None


@cache
def describe_devices(tried: bool) -> str:
    """Only a job's process imports torch, so each kind of GPU is tried in a process like that."""
    device = workers_device()
    gpus = allowed_gpus(device)
    kinds = {gpu.name: name for name, gpu in gpus.items()}
    if not tried:
        return ", ".join([cores(), *(f"{gpu.name} (not tried until torch is installed)" for gpu in gpus.values())])
    faults = {kind: fault_of("cuda", {VISIBLE: name}) for kind, name in kinds.items()}
    if device in ("cuda", "mps") and not gpus:
        faults[device] = fault_of(device, {})
    problems = [f"{kind}: {fault}" for kind, fault in faults.items() if fault]
    for problem in problems:
        logger.warning(problem)
    working = [gpu.name for gpu in gpus.values()] or list(faults)
    return ". ".join([", ".join([cores(), *(kind for kind in working if not faults[kind])]), *problems])


def fault_of(device: str, variables: dict[str, str]) -> str:
    """Empty where it works."""
    variables = variables | {DEVICE_VARIABLE: device}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with start_child("modelzoo.nn.devices", env=variables, text=True, **pipes) as trial:
        try:
            fault = trial.communicate(timeout=TRIAL_SECONDS)[0].strip()
        except subprocess.TimeoutExpired:
            trial.kill()
            return f"A trial on it took over {TRIAL_SECONDS} seconds."
    return fault or (f"A trial on it ended with status {trial.returncode}." if trial.returncode else "")
