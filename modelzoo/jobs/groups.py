"""Jobs that make one result between them: an experiment's, or those that one action started."""

from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.models import STOPPED, Job, JobStatus


def started_together(jobs: list[Job]) -> list[Job]:
    group = earlier_group(jobs) or (uuid4() if len(jobs) > 1 else None)
    for job in jobs:
        job.group = group
    Job.objects.bulk_update(jobs, ["group"])
    return jobs


def earlier_group(jobs: list[Job]) -> UUID | None:
    """Work that is started again keeps its page, unless that would also wait for jobs that were not asked for."""
    unfinished = Job.objects.exclude(status=JobStatus.DONE).exclude(pk__in=[job.pk for job in jobs])
    return next((job.group for job in jobs if job.group and not unfinished.filter(group=job.group).exists()), None)


def status_of(jobs: QuerySet[Job]) -> str:
    """Done only when all are. A job that waits for a stopped one does not make them queued."""
    statuses = set(jobs.values_list("status", flat=True))
    if JobStatus.RUNNING in statuses:
        return JobStatus.RUNNING
    if queue.startable().filter(pk__in=jobs).exists():
        return JobStatus.QUEUED
    return next((status for status in (*STOPPED, JobStatus.QUEUED) if status in statuses), JobStatus.DONE)


def cancel(jobs: QuerySet[Job]) -> None:
    if not queue.cancel_all(jobs):
        raise InputError("These jobs have already ended.")


@transaction.atomic
def retry(jobs: QuerySet[Job]) -> None:
    stopped = list(jobs.filter(status__in=STOPPED).order_by("pk"))
    if not stopped:
        raise InputError("None of these jobs has failed or been cancelled.")
    for job in stopped:
        queue.retry(job)
