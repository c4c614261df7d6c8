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
from typing import IO

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from groundhog_common.lifeline import start_child
from groundhog_common.text import storable
from modelzoo.jobs import queue
from modelzoo.jobs.params import TrainParams
from modelzoo.jobs.terminal import without_terminal_codes
from modelzoo.models import Job, JobStatus, LogLine
from modelzoo.nn.fast.tuning import PROCESS_VARIABLES

TICK_SECONDS = 1.0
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
    folder = job.folder / f"attempt-{job.attempt}"
    lines: deque[str] = deque(maxlen=1000)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        child = start_child(
            *command(job),
            env={**PROCESS_VARIABLES, **os.environ, **CHILD_VARIABLES},
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        queue.fail(job, f"The job could not start in {settings.HOME}: {error.strerror}.")
        return
    reader = threading.Thread(target=read_lines, args=(child.stdout, lines), daemon=True)
    reader.start()
    with child:
        try:
            watch(job, child, lines, stopping)
        finally:
            child.kill()
            # torchrun's own children end when this pipe closes.
            assert child.stdin is not None
            child.stdin.close()
            reader.join(5)
    shutil.rmtree(folder, ignore_errors=True)
    save_lines(job, lines)
    if stopping.is_set():
        queue.held(job).update(status=JobStatus.QUEUED)
    elif child.returncode == LOST_DATABASE:
        queue.requeue_lost(queue.held(job))
    else:
        queue.fail(job, exit_cause(child.returncode))
    if Job.objects.filter(pk=job.pk, status=JobStatus.DONE).exists():
        shutil.rmtree(job.folder, ignore_errors=True)


def command(job: Job) -> list[str]:
    runner = ["modelzoo.runners", str(job.pk), str(job.attempt)]
    processes = TrainParams(**job.params).processes if job.kind == "train" else 1
    if processes == 1:
        return runner
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    return ["torch.distributed.run", f"--nproc-per-node={processes}", *rendezvous, "--module", *runner]


def watch(job: Job, child: subprocess.Popen, lines: deque[str], stopping: threading.Event) -> None:
    """Returns when the child has ended, or must: the job was cancelled or taken over, or the worker is stopping."""
    renewed = time.monotonic()
    while not stopping.is_set():
        try:
            child.wait(TICK_SECONDS)
            return
        except subprocess.TimeoutExpired:
            pass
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
