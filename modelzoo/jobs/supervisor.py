"""Runs one job in a child process, renews its lease and keeps its log."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from groundhog_common import installing
from groundhog_common.errors import InputError
from groundhog_common.free_memory import is_exhausting_memory
from groundhog_common.lifeline import start_child
from groundhog_common.text import storable
from modelzoo.jobs import placement, queue
from modelzoo.jobs.attempt import attempt_folder
from modelzoo.jobs.params import TrainParams
from modelzoo.jobs.requirements import parts_for
from modelzoo.jobs.terminal import without_terminal_codes
from modelzoo.models import Job, JobStatus, LogLine
from modelzoo.nn.fast.tuning import PROCESS_VARIABLES

TICK_SECONDS = 1.0
MOST_TICKS_SHORT = 3  # of memory; another program may need it for a moment
LINE_CHARACTERS = 2000
LOST_DATABASE = 75  # the child's exit status when it could not record how it ended
CHILD_VARIABLES = {
    "DJANGO_SETTINGS_MODULE": "groundhog_web.settings",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8:replace",
}

logger = logging.getLogger(__name__)


def supervise(pk: int, stopping: threading.Event) -> None:
    """Does nothing where the job is not there to take, so a message may arrive twice."""
    try:
        if job := queue.claim(pk):
            run_attempt(job, stopping)
            queue.send(queue.startable().filter(needs=job))
    except DatabaseError as error:
        logger.warning("Job %s is left to the sweep: %s", pk, error)
    finally:
        connection.close()


def run_attempt(job: Job, stopping: threading.Event) -> None:
    folder = attempt_folder(job)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        status = install_and_run(job, folder, stopping)
    except InputError as error:
        queue.fail(job, str(error))
        return
    except OSError as error:
        queue.fail(job, f"The job could not start in {settings.HOME}: {error.strerror}.")
        return
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    if stopping.is_set():
        queue.held(job).update(status=JobStatus.QUEUED)
    elif status == LOST_DATABASE:
        queue.requeue_lost(queue.held(job))
    else:
        queue.fail(job, exit_cause(status))
    if Job.objects.filter(pk=job.pk, status=JobStatus.DONE).exists():
        shutil.rmtree(job.folder, ignore_errors=True)


def install_and_run(job: Job, folder: Path, stopping: threading.Event) -> int:
    """The exit status of the last process that it ran."""
    parts = parts_for(job)
    if lacking := installing.missing(parts):
        queue.held(job).update(stage="Installing the libraries for models, once")
        status = run_child(job, ["groundhog_common.installing", *lacking], {}, folder, stopping)
        if stopping.is_set():
            return status
        if status:
            raise InputError("The libraries for models could not be installed. The log says why; then retry.")
    processes = TrainParams(**job.params).processes if job.kind == "train" else 1
    with placement.reserved(placement.device_for(job.device) if parts else "cpu", processes) as variables:
        return run_child(job, command(job, processes), variables, folder, stopping)


def run_child(job: Job, words: list[str], variables: dict[str, str], folder: Path, stopping: threading.Event) -> int:
    lines: deque[str] = deque(maxlen=1000)
    child = start_child(
        *words,
        env={**PROCESS_VARIABLES, **os.environ, **CHILD_VARIABLES, **variables},
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    reader = threading.Thread(target=read_lines, args=(child.stdout, lines), daemon=True)
    reader.start()
    with child:
        try:
            watch(job, child, lines, stopping)
        finally:
            if child.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)  # with pip, if it is installing
            # torchrun's own children end when this pipe closes.
            assert child.stdin is not None
            child.stdin.close()
            reader.join(5)
    save_lines(job, lines)
    return child.returncode


def command(job: Job, processes: int) -> list[str]:
    runner = ["modelzoo.runners", str(job.pk), str(job.attempt)]
    if processes == 1:
        return runner
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    return ["torch.distributed.run", f"--nproc-per-node={processes}", *rendezvous, "--module", *runner]


def watch(job: Job, child: subprocess.Popen, lines: deque[str], stopping: threading.Event) -> None:
    """Returns when the child has ended, or must: the job was cancelled or taken over, or the worker is stopping."""
    renewed, ticks_short = time.monotonic(), 0
    while not stopping.is_set():
        try:
            child.wait(TICK_SECONDS)
            return
        except subprocess.TimeoutExpired:
            pass
        ticks_short = ticks_short + 1 if is_exhausting_memory(child.pid) else 0
        if ticks_short == MOST_TICKS_SHORT:
            raise InputError(
                "The job was stopped because this machine had run out of memory. Close other programs, or choose a "
                "lighter recipe or model, then retry."
            )
        try:
            save_lines(job, lines)
            if not queue.renew(job):
                return
            renewed = time.monotonic()
        except DatabaseError:
            connection.close()
            if time.monotonic() - renewed > queue.LEASE.total_seconds():
                raise


def read_lines(stream: IO[bytes], lines: deque[str]) -> None:
    for line in stream:
        # A progress bar redraws itself after each carriage return.
        if text := without_terminal_codes(line.decode(errors="replace")).rstrip().rpartition("\r")[2]:
            lines.append(storable(text[:LINE_CHARACTERS]))


def save_lines(job: Job, lines: deque[str]) -> None:
    LogLine.objects.bulk_create([LogLine(job=job, text=lines.popleft()) for _ in range(len(lines))])


def exit_cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "The job's process was killed, most often because the machine ran out of memory."
    return f"The job's process ended with status {status} before it had finished. The log may say why."
