"""Stopping, retrying and deleting experiments, and what they are scored on."""

import json

import pytest

from groundhog_common.errors import InputError
from modelzoo.jobs import queue
from modelzoo.models import Experiment, Job, Parser, Run
from modelzoo.nn.answers import Answer, Outcome
from modelzoo.nn.options import RECIPES, SETTINGS
from modelzoo.runners import annotators, playground
from modelzoo.workflows import annotate, artifacts, experiment, experiment_report, train
from tests.support.jobs import run_queued, sample_corpus
from tests.support.mock_server import completion

pytestmark = pytest.mark.django_db
QUICK = RECIPES["quick"]


def started(corpus, **options):
    return experiment.start(experiment.Options(corpus=corpus, name="e", **options))


def scored(corpus, runs, **options):
    made = started(corpus, runs=runs, **options)
    run_queued()
    return Experiment.objects.get(pk=made.pk)


def statuses():
    return set(Job.objects.values_list("status", flat=True))


def test_an_experiments_tables_outlive_its_corpus(admin, api, endpoint):
    scored(endpoint.corpus, [endpoint.run("one"), endpoint.run("two")])
    before = admin.get("/experiments/e/results.md").getvalue()
    assert "its 2 runs (one, two)" in admin.get("/corpora/films/").text
    admin.post("/corpora/films/delete/")
    assert not Run.objects.exists()
    assert admin.get("/experiments/e/results.md").getvalue() == before
    assert "ROUGE-L" in admin.get("/experiments/e/").text
    assert "films" in admin.get("/models/").text
    assert api.get("/api/experiments/e/").json()["corpus"] == "films"


def test_the_tables_say_which_run_narrowed_the_targets(admin, endpoint):
    runs = [endpoint.run("one", 9), endpoint.run("two", 9)]
    endpoint.script += [completion(None, "content_filter")]
    scored(endpoint.corpus, [*runs, endpoint.run("few", 4)])
    why = "only the 3 targets that every run answered. Replies: one 9, two 9, few 3 (1 refused or failed)."
    assert why in admin.get("/experiments/e/").text
    assert why in admin.get("/experiments/e/results.md").getvalue().decode()
    assert json.loads(admin.get("/experiments/e/results.json").getvalue())["coverage"][2]["replies"] == 3


def test_an_experiments_limit_holds_for_other_runs_too(admin, endpoint):
    made = scored(endpoint.corpus, [endpoint.run("one", 9), endpoint.run("two", 9)], limit=4)
    assert sum(found["targets"] for found in made.results["scores"]["sets"]) == 4
    assert "every run answered" not in admin.get("/experiments/e/").text


def test_a_true_reply_loses_its_speakers_label_as_a_runs_reply_does(endpoint, monkeypatch):
    for row in endpoint.corpus.dialogues.filter(split="test"):
        row.turns = [turn | {"speaker": "bob", "text": "bob: It was fine"} for turn in row.turns]
        row.save()
    labelled = []

    class Recorder:
        def annotate(self, dialogues):
            labelled.extend(dialogue.turns[-1].text for dialogue in dialogues)
            return dialogues

    monkeypatch.setattr(annotators, "load", lambda *arguments: Recorder())
    endpoint.usual = completion("bob: It was fine")
    made = scored(endpoint.corpus, [endpoint.run()], sentiment_model="any")
    assert made.results["scores"]["sets"][0]["systems"][0]["means"][0] == pytest.approx(100)
    assert set(labelled) == {"It was fine"}


def test_the_playground_drops_the_speakers_label_and_marks_a_cut(admin, tiny_bart, monkeypatch):
    train.start_training(sample_corpus(), "m", SETTINGS["B"], QUICK.changed(1), base_model=tiny_bart)
    run_queued()
    monkeypatch.setattr(
        playground, "generate_answers", lambda *arguments: [Answer("bob: It was fine", Outcome.CUT_OFF)]
    )
    form = {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 0, "form-0-speaker": "ann", "form-0-text": "Seen it?"}
    address = admin.post("/playground/", form | {"speaker": "bob", "models": "m"}).url
    run_queued()
    page = admin.get(address).text
    assert ">It was fine<" in page and ">cut off<" in page


@pytest.mark.parametrize(("client", "prefix"), [("admin", ""), ("api", "/api")])
def test_an_experiment_is_cancelled_and_retried_as_a_whole(request, client, prefix):
    client = request.getfixturevalue(client)
    started(sample_corpus(), settings=["B", "G1"])
    for action, status in (("cancel", "cancelled"), ("retry", "queued")):
        assert client.post(f"{prefix}/experiments/e/{action}/").status_code < 400
        assert statuses() == {status}
        assert client.post(f"{prefix}/experiments/e/{action}/").status_code == 400


def test_an_experiment_with_one_cancelled_job_can_be_retried_or_deleted(admin):
    made = started(sample_corpus(), settings=["B", "G1"])
    queue.cancel(made.jobs.earliest("pk"))
    page = admin.get("/experiments/e/").text
    assert all(f"/experiments/e/{action}/" in page for action in ("cancel", "retry", "delete"))
    admin.post("/experiments/e/delete/")
    assert not Experiment.objects.exists()
    assert statuses() == {"cancelled"}


def test_an_experiment_does_not_default_to_a_deleted_parser(endpoint):
    endpoint.corpus.annotators = {"discourse": {"name": "gone", "source": "gone"}}
    made = scored(endpoint.corpus, [endpoint.run()])
    assert statuses() == {"done"}
    assert "the parser gone, which labelled the corpus, has been deleted" in " ".join(experiment_report.notes(made))


def test_what_a_waiting_job_will_read_cannot_be_deleted(endpoint):
    run, parser = endpoint.run(), Parser.objects.create(name="p", ready=True, spec={})
    made = started(endpoint.corpus, runs=[run], parser="p")
    for row in (run, parser):
        with pytest.raises(InputError, match="Cancel that job first"):
            artifacts.delete(row)
    artifacts.delete(made)
    artifacts.delete(run)
    annotate.start(annotate.Options(corpus=endpoint.corpus, layers=["discourse"]))
    with pytest.raises(InputError, match="Annotate films: discourse"):
        artifacts.delete(parser)
