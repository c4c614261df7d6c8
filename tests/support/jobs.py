from importlib import import_module

import pytest

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.jobs.attempt import Attempt
from modelzoo.models import Job
from modelzoo.progress import Progress
from modelzoo.workflows import import_corpus
from tests.support.tiny import SAMPLE


def sample_corpus(name="films", path=SAMPLE):
    return import_corpus.import_corpus(name, [path], Progress())


def run_queued():
    """Runs the jobs in this process, which spares each the start of a child."""
    while job := queue.startable().first():
        attempt = Attempt(queue.claim(job.pk))
        attempt.folder.mkdir(parents=True)
        import_module(f"modelzoo.runners.{job.kind}").run(attempt)


def run_until_failure():
    """Returns the job that failed, as a worker would leave it."""
    with pytest.raises(InputError) as raised:
        run_queued()
    job = Job.objects.get(status="running")
    queue.fail(job, str(raised.value))
    job.refresh_from_db()
    return job
