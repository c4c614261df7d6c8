"""What is refused before a job starts, and what the pages say of jobs."""

import io
import re
from collections import deque
from html import unescape

import pytest
from django.core.management import call_command

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.jobs.supervisor import read_lines
from modelzoo.models import Job, TrainedModel
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.workflows import generate, train
from tests.support.jobs import run_queued, sample_corpus
from tests.support.tiny import unlabelled_sample

pytestmark = pytest.mark.django_db
TRAIN = {"name": "m", "corpus": "films", "recipe": "quick", "base_model": "a/b", "precision": "auto"}
TRAIN |= {"seed": 0, "processes": 1}
ANNOTATE = {"corpus": "films", "amr_depth": 2, "shards": 1}


@pytest.mark.parametrize("choice", [{"setting": "B", "inputs": ["history"]}, {"setting": "custom"}])
def test_inputs_and_a_setting_that_disagree_train_nothing(admin, api, choice):
    sample_corpus()
    assert "inputs" in admin.post("/train/", TRAIN | choice).context["form"].non_field_errors()[0]
    assert api.post("/api/models/", TRAIN | choice, content_type="application/json").status_code == 400
    assert not TrainedModel.objects.exists()


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"kind": "hub", "temperature": 0.7}, "temperature"),
        ({"kind": "hub", "strategy": "sample", "beams": 8}, "beams"),
        ({"kind": "endpoint", "strategy": "sample", "top_k": 5}, "top_k"),
        ({"kind": "endpoint", "no_repeat_ngram": 2}, "no_repeat_ngram"),
        ({"kind": "trained", "prompt": "$history"}, "prompt"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(api, fields, named):
    train.start(train.Options(corpus=sample_corpus(), name="m", setting="B")).delete()
    TrainedModel.objects.update(ready=True)
    answer = api.post("/api/runs/", {"name": "r", "model": "m", "corpus": "films", **fields}, "application/json")
    assert answer.status_code == 400 and named in answer.json()["detail"]
    assert not Job.objects.exists()


def test_the_command_refuses_an_address_for_what_is_no_endpoint(monkeypatch):
    sample_corpus()
    monkeypatch.setattr("modelzoo.management.commands.generate.follow", lambda jobs: pytest.fail("It started."))
    with pytest.raises(InputError, match="--url"):
        call_command("generate", "hub:a/b", corpus="films", name="r", url="http://127.0.0.1:1/v1")


def test_an_annotator_for_a_layer_that_is_not_chosen_is_refused(admin):
    sample_corpus()
    page = admin.post("/annotate/", ANNOTATE | {"layers": "grounding", "sentiment_model": "a/b"})
    assert "sentiment" in page.context["form"].non_field_errors()[0]


def follow_the_refusals_link(admin, page):
    (refusal,) = re.findall(r'<p class="notice bad" role="alert">(.*?)</p>', page.text)
    assert "groundhog " not in refusal
    return admin.get(unescape(re.search(r'href="(.*?)"', refusal)[1]))


def test_a_missing_layer_links_to_each_step_that_makes_it(admin, tmp_path):
    sample_corpus(path=unlabelled_sample(tmp_path / "bare.jsonl"))
    experiment = admin.post("/new-experiment/", TRAIN | {"settings": "G4", "seeds": 1})
    for refused in (admin.post("/train/", TRAIN | {"setting": "G4"}), experiment):
        form = follow_the_refusals_link(admin, refused).context["form"]
        assert (form["corpus"].value(), form["layers"].value()) == ("films", ["discourse", "amr"])
    page = follow_the_refusals_link(admin, admin.post("/annotate/", ANNOTATE | {"layers": "discourse"}))
    assert page.context["title"] == "Train a discourse parser"
    page = follow_the_refusals_link(
        admin, admin.post("/train-parser/", {"name": "p", "corpus": "films", "encoder": "e"})
    )
    assert page.context["form"]["public"].value() == "coarse-discourse"


def test_jobs_started_together_are_done_only_when_all_are(admin, api):
    sample_corpus()
    address = admin.post("/annotate/", ANNOTATE | {"layers": ["sentiment", "amr"]}).url
    first, second = Job.objects.order_by("pk")
    Job.objects.filter(pk=first.pk).update(status="done")

    def state():
        return re.search(r'<h1>.*?<span class="badge (\w+)"', admin.get(address).text, re.S)[1]

    assert state() == "queued"
    assert address in admin.get(f"/jobs/{first.pk}/").text
    assert api.get(f"/api/jobs/{first.pk}/").json()["started_with"] == [second.pk]
    admin.post(f"{address}cancel/")
    assert state() == "cancelled"
    admin.post(f"{address}retry/")
    assert state() == "queued"
    Job.objects.update(status="done")
    assert state() == "done"


def test_work_that_is_started_again_keeps_its_page(admin):
    sample_corpus()

    def start(*layers):
        return admin.post("/annotate/", ANNOTATE | {"layers": layers}).url

    address = start("sentiment", "amr")
    admin.post(f"{address}cancel/")
    assert start("sentiment", "amr") == address
    admin.post(f"{address}cancel/")
    assert start("sentiment") != address  # or it would wait for a job that nobody asked for
    assert start("amr") == address


def test_generation_does_not_wait_for_a_training_that_another_took_over(tiny_bart):
    corpus = sample_corpus()
    arguments = corpus, "m", SETTINGS["B"], RECIPES["quick"].changed(1)
    first = train.start_training(*arguments, base_model=tiny_bart, processes=2)
    (early,) = generate.start_generation(first.model, corpus, "early", Decoding(max_tokens=3), limit=1)
    queue.cancel(first)
    queue.cancel(early)
    train.start_training(*arguments, base_model=tiny_bart)
    run_queued()
    queue.retry(early)
    (late,) = generate.start_generation(TrainedModel.objects.get(), corpus, "late", Decoding(), limit=1)
    assert list(queue.startable()) == [early, late]


def test_a_leftover_training_neither_holds_up_nor_overwrites_its_finished_model():
    corpus = sample_corpus()
    leftover = train.start_training(corpus, "m", SETTINGS["B"], RECIPES["quick"], base_model="/no/such/folder")
    queue.cancel(leftover)
    TrainedModel.objects.update(ready=True, facts={"steps": 7})
    (job,) = generate.start_generation(TrainedModel.objects.get(), corpus, "r", Decoding())
    assert list(queue.startable()) == [job]
    queue.cancel(job)
    queue.retry(leftover)
    run_queued()
    assert TrainedModel.objects.get().facts == {"steps": 7}


def test_a_log_holds_no_terminal_codes():
    lines = deque()
    output = (
        b"\x1b[1mLOAD REPORT\x1b[0m\n\x1b[A\n 5%\r\x1b[2K\x1b[38;5;208m100%\x1b[m\r\x1b[A\n\x1b]8;;x\x1b\\a[0]\x07\n"
    )
    read_lines(io.BytesIO(output), lines)
    assert list(lines) == ["LOAD REPORT", "100%", "a[0]"]
