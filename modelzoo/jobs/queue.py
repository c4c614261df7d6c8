"""A job's changes of state. Each is one conditional UPDATE, so that racing processes agree."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now

from groundhog_common.errors import InputError
from modelzoo.models import ACTIVE, STOPPED, Job, JobStatus, LogLine, Worker
from modelzoo.nn.options import checked_device

TASK = "groundhog.run_job"
# Longer than SQLite's wait for a lock. Times come from the database, so workers' clocks need not agree.
LEASE = timedelta(seconds=45)
WORKER_SILENCE = timedelta(seconds=15)
MAX_LOSSES = 3
MOST_SHARDS = 256

logger = logging.getLogger(__name__)


def enqueue(kind: str, title: str, *, needs: Iterable[Job] = (), **fields: Any) -> Job:
    """The same work, where it was stopped, is retried, so that it keeps its progress."""
    with transaction.atomic():
        if job := Job.objects.filter(kind=kind, title=title, status__in=STOPPED, **fields).last():
            retry(job)
            job.refresh_from_db()
        else:
            job = Job.objects.create(kind=kind, title=title, **fields)
        job.needs.set(needs)
        transaction.on_commit(lambda: send(startable().filter(pk=job.pk)))
    return job


def enqueue_shards(
    kind: str, title: str, shards: int, params: dict[str, Any] | None = None, **fields: Any
) -> list[Job]:
    if not 1 <= shards <= MOST_SHARDS:
        raise InputError(f"The number of shards must be from 1 to {MOST_SHARDS}.")
    return [
        enqueue(
            kind,
            title + (f" ({shard + 1} of {shards})" if shards > 1 else ""),
            params={**(params or {}), "shard": shard, "shards": shards},
            **fields,
        )
        for shard in range(shards)
    ]


def put_on(device: str | None, jobs: Iterable[Job]) -> None:
    """Call it in the transaction that queues them."""
    Job.objects.filter(pk__in=[job.pk for job in jobs]).update(device=checked_device(device))


def startable() -> QuerySet[Job]:
    unmet = Job.needs.through.objects.filter(from_job=OuterRef("pk")).exclude(to_job__status=JobStatus.DONE)
    return Job.objects.filter(~Exists(unmet), status=JobStatus.QUEUED).order_by("pk")


def send(jobs: QuerySet[Job]) -> None:
    from modelzoo.jobs.celery import app  # slow to import, and most commands start no job

    for pk in list(jobs.values_list("pk", flat=True)):
        try:
            with app.connection_for_write(connect_timeout=2, transport_options={"max_retries": 0}) as connection:
                app.send_task(TASK, args=[pk], connection=connection)
        except Exception as error:
            # Each broker has errors of its own, and none of them loses the job.
            logger.warning("Job %s waits for a worker's sweep, as the broker did not take it: %s", pk, error)
            return


def claim(pk: int) -> Job | None:
    with transaction.atomic():
        claimed = (
            startable()
            .filter(pk=pk)
            .update(
                status=JobStatus.RUNNING,
                attempt=F("attempt") + 1,
                lease_until=Now() + LEASE,
                started_at=Now(),
                stage="Starting",
                done=0,
                total=0,
                seconds_left=None,
            )
        )
        return Job.objects.get(pk=pk) if claimed else None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt owns it."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=JobStatus.RUNNING)


def renew(job: Job) -> bool:
    return bool(held(job).update(lease_until=Now() + LEASE))


def fail(job: Job, error: str) -> None:
    held(job).update(status=JobStatus.FAILED, error=error, finished_at=Now())


def requeue_lost(jobs: QuerySet[Job]) -> None:
    jobs.filter(losses__gte=MAX_LOSSES - 1).update(
        status=JobStatus.FAILED,
        error=f"Its worker stopped or lost the database {MAX_LOSSES} times. Check its memory and disk, then retry.",
        finished_at=Now(),
    )
    jobs.update(status=JobStatus.QUEUED, losses=F("losses") + 1)


def requeue_expired() -> None:
    expired = Job.objects.filter(status=JobStatus.RUNNING, lease_until__lt=Now())
    if expired.exists():
        requeue_lost(expired)


def cancel_all(jobs: QuerySet[Job]) -> int:
    return jobs.filter(status__in=ACTIVE).update(status=JobStatus.CANCELLED, finished_at=Now())


def cancel(job: Job) -> None:
    if not cancel_all(Job.objects.filter(pk=job.pk)):
        raise InputError("This job has already ended.")


@transaction.atomic
def retry(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, status__in=STOPPED)
    if not stopped.update(status=JobStatus.QUEUED, losses=0, error="", finished_at=None):
        raise InputError("Only a failed or cancelled job can be retried.")
    LogLine.objects.create(job=job, text="Retrying.")
    transaction.on_commit(lambda: send(startable().filter(pk=job.pk)))


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - WORKER_SILENCE)


def waiting_reason(job: Job) -> str:
    if job.status != JobStatus.QUEUED:
        return ""
    if earlier := job.needs.exclude(status=JobStatus.DONE).order_by("pk").first():
        if earlier.active:
            return f"Waiting for “{earlier.title}”."
        return f"Waiting for “{earlier.title}” ({earlier.status}). Retry it to go on."
    if not live_workers().exists():
        return "No worker is running. The job starts when one appears; start one with `groundhog worker`."
    return "Waiting for a free worker."
