"""Replies that are refused, fail or are cut off, and runs that stop and go on."""

import json
import time

import pytest

from groundhog_common.errors import InputError
from modelzoo import stored
from modelzoo.dialogue import sample_examples
from modelzoo.jobs import queue
from modelzoo.models import Job, Reply, Run
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.workflows import generate, train
from tests.experiments.conftest import FILTERED, FINE, KEY, TOO_LONG
from tests.support.jobs import run_queued, run_until_failure, sample_corpus
from tests.support.mock_server import completion
from tests.support.studies import read_outputs

pytestmark = pytest.mark.usefixtures("no_waiting")
GONE = (404, {}, b"gone")
MODERATED = (403, {}, {"error": {"code": 403, "message": "Moderated.", "metadata": {"flagged_input": "Hated it."}}})


def twice(*answers):
    """The endpoint answers a trial prompt in between."""
    return [*answers, FINE, *answers]


@pytest.mark.parametrize(
    ("answers", "outcome", "reason"),
    [
        ([{"choices": [{"message": {"content": None, "refusal": "I will not."}}]}], "refused", "I will not."),
        ([completion("Well, the", "content_filter")], "refused", "filter"),
        ([FILTERED], "refused", "The prompt was filtered."),
        ([(400, {}, b"Too long for the context")], "failed", "Too long for the context"),
        (twice(completion("", "error")), "failed", "error"),
        (twice({"error": {"message": "Bad input."}}), "failed", "Bad input."),
        ([completion(None, "tool_calls")], "failed", "no text"),
        ([completion("<think>Let me", "length")], "failed", "higher max_tokens"),
        ([completion(None, "length")], "failed", "higher max_tokens"),
        ([(400, {}, b"temperature does not support 0")], "failed", "strategy `sample`"),
        ([(400, {}, f"Bad request for {KEY}".encode())], "failed", "Bad request for [key]"),
        ([completion("<think>Let me")], "failed", "nothing but reasoning"),
        (twice(*[(500, {}, b"Out of memory")] * 6), "failed", "Out of memory"),
        ([MODERATED], "refused", "Moderated."),
        ([(400, {}, {"error": {"message": "Too long: it was flagged by a content filter"}})], "failed", "Too long"),
        ([completion("", "refusal")], "refused", "filter"),
        ([completion("<think>abc</think>\n")], "failed", "nothing but reasoning"),
        ([completion("abc</think>")], "failed", "nothing but reasoning"),
        ([{"choices": [{"message": {"content": "", "reasoning_content": "abc"}}]}], "failed", "nothing but reasoning"),
    ],
)
def test_a_prompt_with_no_reply_is_recorded_and_missing_and_the_run_goes_on(admin, endpoint, answers, outcome, reason):
    endpoint.script += answers
    run = endpoint.run()
    assert [text for _, text in stored.replies_of(run)] == ["Fine."] * 4
    assert len(stored.raw_replies_of(run)) == len(list(stored.run_lines(run))) == run.facts["replies"] == 4
    assert run.reported_settings[outcome] == 1
    page = admin.get("/runs/r/").text
    assert f"1 {outcome}" in page and reason in page


def test_an_empty_reply_that_the_model_chose_is_a_reply(endpoint):
    endpoint.script += [completion("")]
    assert sorted(text for _, text in stored.replies_of(endpoint.run(limit=2))) == ["", "Fine."]


@pytest.mark.parametrize("text", ["I talk about the <think> tag.", "Put it between <think> and </think>"])
def test_a_reply_that_mentions_the_tag_of_reasoning_is_whole(endpoint, text):
    endpoint.usual = completion(text)
    ((_, scored),) = stored.replies_of(endpoint.run(limit=1))
    assert scored.startswith(text[:10])


def test_the_api_counts_zeros_for_a_run_with_no_faults_and_nothing_for_an_older_one(api, endpoint):
    endpoint.run(limit=1)
    assert api.get("/api/runs/r/").json()["outcomes"] == {"refused": 0, "failed": 0, "cut_off": 0}
    Reply.objects.update(raw=None)
    assert api.get("/api/runs/r/").json()["outcomes"] == {}


@pytest.mark.parametrize("ending", ["length", "max_tokens"])
def test_a_reply_that_is_cut_off_is_kept_and_marked(admin, api, endpoint, ending):
    endpoint.script += [completion("It was the best of", ending)]
    run = endpoint.run()
    assert api.get("/api/runs/r/").json()["outcomes"] == {"refused": 0, "failed": 0, "cut_off": 1}
    lines = [json.loads(line) for line in stored.run_lines(run)]
    assert [line["response"] for line in lines if line["cut_off"]] == ["It was the best of"]
    as_file = read_outputs("".join(stored.run_lines(run)), "r.jsonl")
    assert {system for entry in as_file.entries.values() for system in entry.replies} == {"r"}
    assert admin.get("/runs/r/").text.count(">cut off</span>") == 1


@pytest.mark.parametrize("strategy", ["greedy", "beam"])
def test_a_local_models_reply_that_reaches_the_limit_is_marked(db, tiny_bart, strategy):
    corpus = sample_corpus()
    job = train.start_training(corpus, "m", SETTINGS["B"], RECIPES["quick"].changed(1), base_model=tiny_bart)
    for name, system in (("trained", job.model), ("hub", generate.other_system("hub", tiny_bart, "$addressee"))):
        generate.start_generation(system, corpus, name, Decoding(strategy, max_tokens=4), limit=2)
    run_queued()
    assert [run.reported_settings["cut_off"] for run in Run.objects.all()] == [2, 2]


def test_a_streak_of_failures_stops_the_run_and_those_prompts_are_asked_again(endpoint):
    endpoint.script += [TOO_LONG, FINE] * 5
    endpoint.start(limit=20)
    job = run_until_failure()
    assert "5 prompts in a row" in job.error and "Too long" in job.error
    assert len(stored.replies_of(endpoint.run(limit=20))) == 20


def test_prompts_that_keep_failing_do_not_block_the_rest(endpoint):
    too_long = [TOO_LONG, FINE] * 5
    endpoint.script += [*too_long, FINE, FINE, *too_long]
    endpoint.start(limit=7)
    queue.retry(run_until_failure())
    run_queued()
    assert stored.run_named("r").reported_settings["failed"] == 5


def test_a_run_with_no_reply_at_all_is_not_published(endpoint):
    endpoint.script += [FILTERED, FINE] * 2
    endpoint.start(limit=2)
    assert "The prompt was filtered." in run_until_failure().error
    assert not Run.objects.get().ready


def test_an_endpoint_that_refuses_a_seed_is_asked_without_one_and_none_is_reported(endpoint):
    endpoint.script += [(422, {}, b"Unknown field: seed")]
    run = endpoint.run(limit=2, strategy="sample")
    assert ["seed" in request.json for request in endpoint.requests] == [True, False, False]
    assert run.reported_settings["decoding"] == {"strategy": "sample", "temperature": 1, "max_tokens": 160}


def test_the_page_and_the_api_report_no_setting_that_an_endpoint_never_got(admin, api, endpoint):
    endpoint.run(limit=1, strategy="sample")
    assert "top-50" not in admin.get("/runs/r/").text
    assert set(api.get("/api/runs/r/").json()["spec"]["decoding"]) == {"strategy", "temperature", "seed", "max_tokens"}


@pytest.mark.parametrize(("limit", "replies"), [(8, 8), (4, 4), (2, 3)])
def test_starting_again_with_another_limit_keeps_the_replies_so_far(endpoint, limit, replies):
    endpoint.script += [*[completion("Paid for.")] * 3, GONE]
    endpoint.start(limit=6)
    run_until_failure()
    found = stored.replies_of(endpoint.run(limit=limit))
    assert [text for _, text in found].count("Paid for.") == 3
    sample = sample_examples(stored.dialogues_of(endpoint.corpus, "test"), replies)
    assert {example.key for example, _ in found} == {example.key for example in sample}


def test_other_settings_never_replace_stored_replies_until_the_run_is_deleted(admin, api, endpoint):
    endpoint.script += [FINE, FINE, GONE]
    endpoint.start()
    run_until_failure()
    with pytest.raises(InputError, match="holds 2 replies"):
        endpoint.start(max_tokens=500)
    assert Reply.objects.count() == 2
    assert "/runs/r/delete/" in admin.get("/models/").text
    assert api.delete("/api/runs/r/").status_code == 204
    assert endpoint.run(max_tokens=500).ready


def test_a_run_says_why_it_waits_for_a_busy_endpoint(admin, endpoint, monkeypatch):
    pages = []
    endpoint.script += [FINE, (429, {"Retry-After": "40"}, b""), (529, {}, b"")]
    job = endpoint.start(limit=2)
    monkeypatch.setattr(time, "sleep", lambda seconds: pages.append(admin.get(f"/jobs/{job.pk}/").text))
    run_queued()
    assert "answered 429" in pages[0] and "40 s" in pages[0] and "1 of 2" in pages[0]
    assert "answered 529" in pages[1]
    assert Job.objects.get().stage == "Generating"
