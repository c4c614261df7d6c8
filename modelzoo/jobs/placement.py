"""Which of a host's GPUs a job gets."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from filelock import FileLock, Timeout

from groundhog_common.errors import InputError
from groundhog_common.gpus import PYPI_CAPABILITY, Gpu
from groundhog_common.text import counted
from modelzoo.nn.options import DEVICE_VARIABLE, checked_device
from modelzoo.nn.visible import VISIBLE, visible_gpus


def workers_device() -> str:
    return checked_device(os.environ.get(DEVICE_VARIABLE), DEVICE_VARIABLE)


def check_workers_device() -> None:
    """Refuses a device that is misspelt, or a GPU that is not there."""
    allowed_gpus(workers_device())


def device_for(asked: str) -> str:
    """A job's own choice wins, but `cuda` keeps to the GPU that its worker was given."""
    own = workers_device()
    return own if asked in ("auto", own.partition(":")[0]) else asked


def allowed_gpus(device: str) -> dict[str, Gpu]:
    kind, _, index = device.partition(":")
    gpus = visible_gpus() if kind in ("auto", "cuda") else {}
    if not index:
        return gpus
    if int(index) >= len(gpus):
        raise InputError(f"There is no device {device}: the worker has {counted(len(gpus), 'GPU')}, numbered from 0.")
    return dict([list(gpus.items())[int(index)]])


def lock_of(gpu: Gpu) -> FileLock:
    """By UUID, so that containers on one host meet the same lock. The system frees it when its process ends."""
    return FileLock(settings.HOME / "gpus" / f"{hashlib.sha256(gpu.uuid.encode()).hexdigest()[:16]}.lock")


@contextmanager
def reserved(device: str, processes: int) -> Iterator[dict[str, str]]:
    """The variables for a job's process. It gets GPUs that no other job has, and shares only when there are too few."""
    gpus = allowed_gpus(device)
    # An old card beside a new one comes last, since the usual torch cannot use it.
    best_first = sorted(gpus, key=lambda name: (gpus[name].capability < PYPI_CAPABILITY, gpus[name].used_megabytes))
    with ExitStack() as locks:
        chosen: list[str] = []
        for name in best_first:
            if len(chosen) < processes:
                try:
                    locks.enter_context(lock_of(gpus[name]).acquire(blocking=False))
                    chosen.append(name)
                except Timeout:
                    continue
        chosen += [name for name in best_first if name not in chosen][: processes - len(chosen)]
        variables = {DEVICE_VARIABLE: device.partition(":")[0]}
        yield variables | ({VISIBLE: ",".join(chosen)} if chosen or device == "cpu" else {})
