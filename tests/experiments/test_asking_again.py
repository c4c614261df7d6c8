"""Faults of the endpoint leave no holes in a run, and a finished run's failed prompts can be asked again."""

import pytest
from django.core.management import call_command

from groundhog_common.errors import InputError
from modelzoo.jobs import groups, queue
from modelzoo.models import Job, Reply, Run
from modelzoo.nn.options import Decoding
from modelzoo.workflows import experiment, experiment_replies, experiment_report, generate
from tests.experiments.conftest import FILTERED, FINE, TOO_LONG
from tests.support.jobs import run_queued, run_until_failure
from tests.support.mock_server import completion

pytestmark = pytest.mark.usefixtures("no_waiting")
PAID = completion("Paid for.")
DOWN = (500, {}, b"down")


def error(status, message):
    return status, {}, {"error": {"message": message}}


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (error(400, "Your credit balance is too low"), "credit balance"),
        (DOWN, "answered 500"),
        ({"error": {"message": "The provider is down."}}, "provider is down"),
        (error(403, "Your account has been flagged for violating our usage policies"), "GROUNDHOG_ENDPOINT_KEY"),
        (error(403, "This key is flagged as leaked"), "GROUNDHOG_ENDPOINT_KEY"),
        (FILTERED, "was filtered"),
    ],
)
def test_a_fault_that_every_prompt_meets_is_never_stored_however_often_it_is_retried(endpoint, fault, advice):
    endpoint.script, endpoint.usual = [PAID] * 3, fault
    for _ in range(2):
        endpoint.start(limit=4)
        assert advice in run_until_failure().error
    assert Reply.objects.count() == 3
    endpoint.usual = FINE
    endpoint.requests.clear()
    assert (endpoint.run(limit=4).summary, len(endpoint.requests)) == ("4 replies", 1)


def test_an_outage_that_ends_after_the_last_try_leaves_no_hole(endpoint):
    endpoint.script += [DOWN] * 6
    assert endpoint.run(limit=2).summary == "2 replies"


def test_no_shard_is_done_after_an_outage(endpoint):
    endpoint.script, endpoint.usual = [PAID], DOWN
    system = generate.other_system("endpoint", "m", "")
    generate.start_generation(system, endpoint.corpus, "r", Decoding(), limit=6, shards=2)
    while queue.startable().exists():
        run_until_failure()
    endpoint.usual = FINE
    groups.retry(Job.objects.all())
    run_queued()
    assert Run.objects.get(ready=True).summary == "6 replies"


def test_a_last_prompt_that_alone_is_rejected_does_not_block_the_run(endpoint):
    endpoint.script += [FINE, TOO_LONG]
    assert endpoint.run(limit=2).summary == "1 reply; missing: 1 failed"


def test_a_streak_of_filtered_prompts_stops_the_job_and_with_no_reply_all_are_asked_again(endpoint):
    endpoint.script += [FILTERED, FINE] * 5
    endpoint.start(limit=7)
    assert "5 prompts in a row" in run_until_failure().error
    assert endpoint.run(limit=7).summary == "7 replies"


def test_a_models_own_refusals_do_not_stop_the_job(endpoint):
    endpoint.script += [completion("", "content_filter")] * 5
    assert endpoint.run(limit=6).summary == "1 reply; missing: 5 refused"


@pytest.fixture
def holed(endpoint):
    endpoint.script += [PAID, completion("", "content_filter"), TOO_LONG, FINE, TOO_LONG, FINE]
    run = endpoint.run(limit=4)
    endpoint.requests.clear()
    return run


@pytest.mark.parametrize("way", ["command", "api", "button"])
def test_a_finished_run_asks_only_its_failed_prompts_again(admin, api, endpoint, holed, monkeypatch, way):
    assert "/runs/r/ask-again/" in admin.get("/runs/r/").text
    if way == "command":
        monkeypatch.setattr("modelzoo.management.commands.generate.follow", lambda jobs: None)
        call_command("generate", "endpoint:m", corpus="films", name="r", limit=4)
    elif way == "api":
        fields = {"name": "r", "kind": "endpoint", "model": "m", "corpus": "films", "limit": 4}
        assert api.post("/api/runs/", fields, "application/json").status_code == 202
    else:
        assert admin.post("/runs/r/ask-again/").url.startswith("/jobs/")
    admin.post("/runs/r/ask-again/")
    assert queue.startable().count() == 1
    run_queued()
    holed.refresh_from_db()
    assert sorted(holed.answered.values_list("raw", flat=True)) == ["Fine.", "Fine.", "Paid for."]
    assert (len(endpoint.requests), holed.facts["replies"]) == (2, 3)
    assert "/runs/r/ask-again/" not in admin.get("/runs/r/").text
    with pytest.raises(InputError, match="already a run"):
        endpoint.start(limit=4)


@pytest.mark.parametrize("other", [{"limit": 5}, {"limit": 4, "max_tokens": 500}])
def test_a_finished_run_is_asked_again_only_with_its_own_settings(endpoint, holed, other):
    with pytest.raises(InputError, match="same settings and limit"):
        endpoint.start(**other)


def test_a_run_stays_finished_and_counted_when_asking_again_stops(endpoint, holed):
    endpoint.script, endpoint.usual = [FINE], DOWN
    endpoint.start(limit=4)
    run_until_failure()
    holed.refresh_from_db()
    assert (holed.ready, holed.facts["replies"]) == (True, 2)


def test_a_lower_limit_leaves_no_failure_that_cannot_be_asked_again(endpoint):
    endpoint.script += [FINE, *[TOO_LONG, FINE] * 5]
    endpoint.start(limit=9)
    run_until_failure()
    assert endpoint.run(limit=2).summary == "2 replies"


def test_an_experiment_keeps_to_the_targets_that_it_scored(endpoint, holed):
    scored = experiment.start(experiment.Options(corpus=endpoint.corpus, runs=[holed]))
    run_queued()
    endpoint.run(limit=4)
    scored.refresh_from_db()
    assert experiment_replies.shared_replies(scored)[1] == {"r": [["Paid for."]]}
    note = experiment_report.narrowing(scored)
    assert "r 1 (3 refused or failed)" in note and "gained replies since" in note
