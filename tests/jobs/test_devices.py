"""Which GPU a job gets, and what a worker says of its own."""

import threading

import pytest
import torch

from groundhog_common import free_memory
from groundhog_common.errors import InputError
from modelzoo.jobs import placement, queue, supervisor
from modelzoo.models import Job, TrainedModel
from tests.support.commands import command
from tests.support.jobs import sample_corpus
from tests.support.nvidia import H100, V100, with_gpus
from tests.support.services import wait_for


def taken(device="auto", processes=1):
    return placement.reserved(device, processes)


def gpus_in(variables):
    return variables.get("CUDA_VISIBLE_DEVICES")


def test_each_job_gets_a_free_gpu_the_idlest_first_and_shares_only_when_all_are_taken(monkeypatch, tmp_path):
    with_gpus(monkeypatch, tmp_path, H100 | {"memory.used": "70000"}, H100, H100 | {"memory.used": "[N/A]"})
    with taken() as first, taken() as second, taken() as third, taken() as fourth:
        assert list(map(gpus_in, (first, second, third, fourth))) == ["GPU-1", "GPU-2", "GPU-0", "GPU-1"]
    with taken() as again, taken(processes=2) as two, taken(processes=3) as three:
        assert list(map(gpus_in, (again, two, three))) == ["GPU-1", "GPU-2,GPU-0", "GPU-1,GPU-2,GPU-0"]


@pytest.mark.parametrize(
    ("visible", "device", "expected"),
    [
        ("2,1", "auto", "2"),
        ("2,1", "cuda:1", "1"),
        ("GPU-2", "cuda", "GPU-2"),
        ("MIG-7", "auto", "MIG-7"),
        ("", "auto", None),
        ("-1", "auto", None),
        ("1", "cpu", ""),
    ],
)
def test_a_job_keeps_to_the_gpus_that_its_worker_was_allotted(monkeypatch, tmp_path, visible, device, expected):
    with_gpus(monkeypatch, tmp_path, H100, H100, H100)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    with taken(device) as variables:
        assert gpus_in(variables) == expected


def test_an_old_card_beside_a_new_one_comes_last(monkeypatch, tmp_path):
    with_gpus(monkeypatch, tmp_path, V100, H100 | {"memory.used": "500"})
    with taken() as variables:
        assert gpus_in(variables) == "GPU-1"


def test_a_server_with_a_misspelt_device_does_not_start(site):
    site.env["GROUNDHOG_DEVICE"] = "gpu"
    assert "GROUNDHOG_DEVICE must be auto" in site.attempt("serve", "--port", site.port).stderr


def test_a_jobs_device_wins_over_its_workers(monkeypatch):
    monkeypatch.setenv("GROUNDHOG_DEVICE", "cuda:1")
    asked = ("auto", "cuda", "cuda:0", "cpu")
    assert list(map(placement.device_for, asked)) == ["cuda:1", "cuda:1", "cuda:0", "cpu"]


def test_a_worker_refuses_a_gpu_that_is_not_there(db, monkeypatch, tmp_path):
    with_gpus(monkeypatch, tmp_path, H100)
    monkeypatch.setenv("GROUNDHOG_DEVICE", "auto")  # so that the command's own value is undone
    with pytest.raises(InputError, match="no device cuda:1: the worker has 1 GPU,"):
        command("worker", "--device", "cuda:1")


def test_the_device_reaches_every_job_and_a_bad_one_stores_nothing(api, tiny_bart, settings):
    settings.BASE_MODEL = tiny_bart
    sample_corpus()

    def start(device):
        options = {"corpus": "films", "settings": ["B"], "name": "e", "device": device}
        return api.post("/api/experiments/", options, "application/json")

    assert "must be auto, cpu" in start("gpu").text
    assert not Job.objects.exists() and not TrainedModel.objects.exists()
    start("CUDA:1")
    assert list(Job.objects.values_list("device", flat=True)) == ["cuda:1"] * 3
    queue.cancel_all(Job.objects.all())
    start("")
    assert list(Job.objects.values_list("device", flat=True)) == ["auto"] * 3


@pytest.mark.skipif(torch.version.cuda is not None, reason="The stand-in's GPU must be one that torch cannot use")
def test_a_worker_tries_its_gpu_and_status_says_what_to_install(site, monkeypatch, tmp_path):
    with_gpus(monkeypatch, tmp_path, V100)
    site.env["PATH"] = f"{tmp_path}:{site.env['PATH']}"
    site.start("worker")
    code = "from modelzoo.models import Worker; print(list(Worker.objects.values_list('devices', flat=True)))"
    wait_for(lambda: "/whl/cu126" in site.log.read_text())
    wait_for(lambda: "CPU cores. Tesla V100: torch" in site.run("shell", "-c", code))


def test_a_job_is_stopped_before_it_takes_the_last_memory(db, monkeypatch):
    job = queue.enqueue("score", "Wait")
    monkeypatch.setattr(supervisor, "command", lambda job, processes: ["code"])  # waits for its input
    monkeypatch.setattr(free_memory, "free_bytes", lambda: 10**6)
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.1)
    monkeypatch.setattr(free_memory, "SMALL_JOB_BYTES", 10**6)
    supervisor.run_attempt(queue.claim(job.pk), threading.Event())
    job.refresh_from_db()
    assert (job.status, "had run out of memory" in job.error) == ("failed", True)
