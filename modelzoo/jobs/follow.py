"""Follows jobs from a terminal."""

import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from tqdm import tqdm

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.jobs.supervisor import supervise
from modelzoo.models import Job, JobStatus
from modelzoo.progress import Progress

POLL_SECONDS = 0.3


class TerminalProgress(Progress):
    """A bar on a terminal; in a file or a pipe, a line for each stage."""

    def __init__(self) -> None:
        self.bar: tqdm = tqdm(disable=True)

    def stage(self, name: str, total: int = 0, done: int = 0) -> None:
        self.close()
        self.bar = tqdm(
            desc=name, total=total or None, initial=done, disable=None, leave=False, unit_scale=total > 9999
        )
        if self.bar.disable:
            self.log(name)

    def advance(self, units: int = 1) -> None:
        self.bar.update(units)

    def log(self, line: str) -> None:
        tqdm.write(line, file=sys.stderr)

    def close(self) -> None:
        self.bar.close()


def follow(jobs: Iterable[Job]) -> None:
    """Returns when all are done. With no worker running, this process works. A failure or Ctrl-C cancels the rest."""
    jobs = list(jobs)
    stopping = threading.Event()
    try:
        for job in jobs:
            follow_one(job, stopping)
    except (KeyboardInterrupt, InputError):
        for job in jobs:
            with suppress(InputError):
                queue.cancel(job)
        raise
    finally:
        stopping.set()


def follow_one(job: Job, stopping: threading.Event | None) -> None:
    progress = TerminalProgress()
    helper: threading.Thread | None = None
    stage, done, last_line = "", 0, 0
    job.refresh_from_db()
    if job.status == JobStatus.DONE:
        return
    while True:
        # Checked first, so that the helper's last log lines are read below.
        helping = helper is not None and helper.is_alive()
        job.refresh_from_db()
        now = queue.waiting_reason(job) or job.stage
        if stopping and job.active and not helping and not queue.live_workers().exists():
            queue.requeue_expired()
            helper = threading.Thread(target=supervise, args=(job.pk, stopping))
            helper.start()
        elif job.active and now != stage:
            stage, done = now, job.done
            progress.stage(f"{job.title}: {stage}", job.total, done)
        progress.advance(job.done - done)
        done = job.done
        for line in job.log.filter(pk__gt=last_line).order_by("pk"):
            progress.log(line.text)
            last_line = line.pk
        if not job.active and not helping:
            break
        time.sleep(POLL_SECONDS)
    progress.close()
    if job.status != JobStatus.DONE:
        raise InputError(job.error or f"“{job.title}” was cancelled.")
