from datetime import timedelta

import pytest
from django.utils import timezone

from evaluation.studies import create, sources
from groundhog_common.errors import InputError
from modelzoo import stored
from modelzoo.jobs import queue
from modelzoo.jobs.attempt import Attempt, Superseded
from modelzoo.models import Job, TrainedModel
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.workflows import artifacts, generate, train
from tests.support.jobs import run_queued, sample_corpus
from tests.support.studies import exported, join, read_outputs

pytestmark = pytest.mark.django_db


def expire():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    queue.requeue_expired()


def status(job):
    job.refresh_from_db()
    return job.status


def test_a_job_is_claimed_once():
    job = queue.enqueue("train", "A job")
    assert (queue.claim(job.pk).attempt, queue.claim(job.pk)) == (1, None)


def test_an_attempt_that_lost_its_lease_cannot_publish():
    job = queue.enqueue("train", "A job")
    stale = Attempt(queue.claim(job.pk))
    queue.requeue_expired()
    assert status(job) == "running"
    expire()
    fresh = Attempt(queue.claim(job.pk))
    with pytest.raises(Superseded), stale.finishing(by="stale"):
        pass
    with fresh.finishing(by="fresh"):
        pass
    assert (status(job), job.result) == ("done", {"by": "fresh"})


def test_a_job_that_keeps_losing_its_worker_fails():
    job = queue.enqueue("train", "A job")
    for expected in ("queued", "queued", "failed"):
        queue.claim(job.pk)
        expire()
        assert status(job) == expected
    queue.retry(job)
    assert (status(job), job.losses) == ("queued", 0)


def test_a_job_waits_for_what_it_needs_and_says_so(admin):
    first = queue.enqueue("train", "First")
    second = queue.enqueue("generate", "Second", needs=[first])
    assert "No worker is running" in admin.get(f"/jobs/{first.pk}/").text
    queue.cancel(first)
    assert queue.claim(second.pk) is None
    assert "“First” (cancelled). Retry it" in admin.get(f"/jobs/{second.pk}/").text


def test_a_name_is_held_while_its_job_is_active():
    arguments = sample_corpus(), "m", SETTINGS["B"], RECIPES["quick"]
    job = train.start_training(*arguments)
    with pytest.raises(InputError, match="already a model"):
        train.start_training(*arguments)
    with pytest.raises(InputError, match="Cancel that job first"):
        artifacts.delete(arguments[0])
    queue.cancel(job)
    assert train.start_training(*arguments).model == TrainedModel.objects.get()


def test_asking_again_keeps_a_stopped_jobs_progress_unless_the_options_differ():
    arguments = sample_corpus(), "m", SETTINGS["B"], RECIPES["quick"]
    job = train.start_training(*arguments)
    queue.cancel(job)
    again = train.start_training(*arguments)
    assert (again, again.model, again.status) == (job, job.model, "queued")
    queue.cancel(job)
    other = train.start_training(*arguments, seed=1)
    assert other != job and TrainedModel.objects.get().spec["seed"] == 1


def test_runs_become_a_study_that_outlives_them(admin, tiny_bart, django_capture_on_commit_callbacks):
    corpus = sample_corpus()
    model = train.start_training(corpus, "m", SETTINGS["G1"], RECIPES["quick"].changed(2), base_model=tiny_bart).model
    for name, decoding in (("one", Decoding(max_tokens=8)), ("two", Decoding("sample", seed=5, max_tokens=8))):
        generate.start_generation(model, corpus, name, decoding, limit=6)
    run_queued()
    for page in ("/models/", "/models/m/", "/runs/one/", "/jobs/"):
        assert admin.get(page).status_code == 200
    assert admin.get("/models/m/download/").getvalue().startswith(b"PK")

    outputs = sources.gather(sources.Files(), ["one", "two"], True)
    from_file = read_outputs("".join(stored.run_lines(stored.run_named("one"))), "one.jsonl")
    assert {k: e.context for k, e in from_file.entries.items()} == {k: e.context for k, e in outputs.entries.items()}
    study = create.create_study("s", outputs)
    assert (study.task_count, study.systems.get(name="two").source["decoding"]["seed"]) == (18, 5)
    rater = join(study).rate()
    before = exported(study)
    with django_capture_on_commit_callbacks(execute=True):
        for address in ("/runs/one/delete/", "/models/m/delete/", "/corpora/films/delete/"):
            assert admin.post(address).status_code == 302
    assert not model.folder.exists()
    assert exported(study) == before
    assert rater.rate_all(lambda _: "equal") == 17
