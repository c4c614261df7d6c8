"""How much memory is left, and keeping a job from taking the last of it."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUP = Path("/proc/self/cgroup")
LAST_BYTES = 150 * 10**6  # with less, the system thrashes and the web server stalls
SMALL_JOB_BYTES = 500 * 10**6  # ending one that holds less would not help for long


def free_bytes() -> int:
    """Within the limit of a container or a cluster's job, which the machine's own figure ignores."""
    if os.environ.get("GROUNDHOG_MAY_SWAP") == "1":
        return sys.maxsize
    return max(min([psutil.virtual_memory().available, *left_in_cgroups()]), 0)


def left_in_cgroups() -> Iterator[int]:
    with suppress(OSError):
        own = Path(OWN_CGROUP.read_text().strip().rpartition("::/")[2])
        for group in (CGROUPS / path for path in (own, *own.parents)):
            if (group / "memory.max").exists() and (limit := (group / "memory.max").read_text().strip()).isdecimal():
                used = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                yield int(limit) - int(used["anon"])  # the rest is mostly cache, which gives way


def held_by(pid: int) -> int:
    """Resident bytes, with its descendants. Libraries that they share are counted for each."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total


def is_exhausting_memory(pid: int) -> bool:
    return free_bytes() < LAST_BYTES and held_by(pid) > SMALL_JOB_BYTES


def give_back_freed() -> None:
    """A job's heap keeps what it frees. Work of another shape cannot reuse the gaps, so it would add to them."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc's
        trim(0)


def be_killed_first() -> None:
    """Where Linux must end a process to free memory, it then takes this one, not the web server or the database."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
