"""What a runner sees of its job."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models.functions import Now

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.models import Job, JobStatus
from modelzoo.progress import Progress

T = TypeVar("T")
REPORT_SECONDS = 0.5


class Superseded(Exception):
    """The job was cancelled, or another attempt has it."""


def attempt_folder(job: Job) -> Path:
    return job.folder / f"attempt-{job.attempt}"


class Attempt(Progress):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.folder = attempt_folder(job)
        self.pending: dict[str, Any] = {}
        self.reported = self.stage_started = time.monotonic()
        self.first = self.done = self.total = 0
        self.stage_name = job.stage

    def stage(self, name: str, total: int = 0, done: int = 0) -> None:
        self.stage_started, self.first, self.done, self.total = time.monotonic(), done, done, total
        self.stage_name = name
        self.report(stage=name, total=total, done=done, seconds_left=None)

    def advance(self, units: int = 1) -> None:
        self.done += units
        now = time.monotonic()
        if self.done > self.first and (now - self.reported > REPORT_SECONDS or self.done == self.total):
            pace = (now - self.stage_started) / (self.done - self.first)
            self.report(done=self.done, seconds_left=pace * max(self.total - self.done, 0) if self.total else None)

    def wait(self, seconds: float, reason: str) -> None:
        self.log(f"{reason}.")
        self.report(stage=f"Waiting. {reason}", done=self.done, seconds_left=None)
        super().wait(seconds, reason)
        self.report(stage=self.stage_name)

    def log(self, line: str) -> None:
        print(line)

    def curve(self, points: dict[str, list[list[float]]]) -> None:
        self.pending["curve"] = points

    def report(self, **fields: Any) -> None:
        self.pending |= fields
        self.reported = time.monotonic()
        try:
            if not queue.held(self.job).update(**self.pending):
                raise Superseded
            self.pending = {}
        except DatabaseError:
            # Hours of training must outlive a restart of the database.
            connection.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while this attempt holds the job."""
        if connection.connection and not connection.is_usable():
            connection.close()
        with transaction.atomic():
            if not queue.renew(self.job):
                raise Superseded
            yield

    @contextmanager
    def finishing(self, **result: Any) -> Iterator[None]:
        """Publishes the work and ends the job, both or neither."""
        with self.writing():
            yield
            queue.held(self.job).update(
                **self.pending | {"status": JobStatus.DONE, "finished_at": Now(), "result": result}
            )


def still_there(row: T | None, kind: str) -> T:
    if row is None:
        raise InputError(f"This job's {kind} has been deleted or replaced. Start a new job.")
    return row
