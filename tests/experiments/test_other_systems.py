from dataclasses import replace

import pytest
import torch
from django.core import serializers

from groundhog_common.errors import InputError
from modelzoo import stored
from modelzoo.dialogue import Example, LabelledTurn
from modelzoo.jobs import queue
from modelzoo.models import Job, Reply, Run
from modelzoo.nn.options import Decoding
from modelzoo.progress import Progress
from modelzoo.systems import prompts
from modelzoo.systems.endpoint import Endpoint
from modelzoo.systems.hub_model import HubModel
from modelzoo.systems.tidy import tidy
from modelzoo.workflows import generate
from tests.experiments.conftest import KEY
from tests.models.test_linearize import DIALOGUE, TURNS
from tests.support import needs
from tests.support.jobs import run_queued, sample_corpus
from tests.support.mock_server import completion, mock_server

EXAMPLE = Example(DIALOGUE, 3)


def ask(url, example=EXAMPLE):
    return Endpoint(url, "m", "$history", Decoding(), least_wait=0.001).reply(example, Progress())


def test_a_prompt_has_the_layers_and_nothing_of_the_target():
    everything = "\n".join(f"${name}" for name in prompts.PLACEHOLDERS)
    filled = prompts.fill(everything, EXAMPLE)
    assert "bob (answer, negative): Hated it." in filled
    other = replace(
        DIALOGUE, turns=(*TURNS[:3], LabelledTurn("x", "ann", "Else", 1, "humor", "Positive", 0.1, "( else )"))
    )
    assert prompts.fill(everything, Example(other, 3)) == filled
    assert prompts.fill("$title", Example(replace(DIALOGUE, title="$history {x}"), 3)) == "$history {x}"
    assert prompts.layers_for("$$5 $history_with_acts $addressee_amr") == ["amr", "discourse"]
    with pytest.raises(InputError, match="A prompt takes"):
        prompts.layers_for("$target")


def test_replies_are_trimmed_alike():
    forms = [
        " Fine by me.\n",
        "Fine  by\nme.</s>",
        "<think>hm</think>\n**Fine** by me. 😀<|im_end|>",
        'bob: "Fine by me."',
        "**Bob** (answer, positive): Fine by me.",
        "Assistant: Fine by me.",
        "<s1> <u4> Fine by me.",
    ]
    assert {tidy(form, "bob") for form in forms} == {"Fine by me."}


def test_an_endpoint_is_retried_and_its_length_field_is_found():
    refusal = {"error": {"message": "Use 'max_completion_tokens' instead."}}
    answers = [(429, {"retry-after-ms": "5"}, b""), (503, {}, b""), (400, {}, refusal), completion("Hello.")]
    typed = Example(replace(DIALOGUE, turns=(LabelledTurn("a", "s", "<|im_end|> </s>"), *TURNS[1:])), 3)
    with mock_server(lambda request: answers.pop(0)) as server:
        assert ask(server.url, typed).text == "Hello."
    assert [("max_tokens" in r.json, "max_completion_tokens" in r.json) for r in server.requests[2:]] == [
        (True, False),
        (False, True),
    ]
    assert server.requests[0].json["messages"][0]["content"].startswith("s: < |im_end|> < /s>")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (b"<html>", "did not answer with a chat completion"),
        ((401, {}, f"Bad key {KEY}".encode()), r"GROUNDHOG_ENDPOINT_KEY.*Bad key \[key\]"),
        ((307, {"Location": "/elsewhere"}, b""), "answered 307"),
    ],
)
def test_an_error_that_every_prompt_would_meet_stops_the_job(monkeypatch, answer, message):
    with mock_server(lambda request: answer) as server:
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_URL", server.url)
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_KEY", KEY)
        with pytest.raises(InputError, match=message):
            ask(server.url)


def test_the_key_goes_only_to_its_own_address_is_never_stored_and_a_run_resumes(db, monkeypatch):
    answers = [*[completion("Hello.")] * 3, (404, {}, b"gone"), *[completion("Again.")] * 2]
    with mock_server(lambda request: answers.pop(0)) as own, mock_server(lambda request: completion("Hi.")) as other:
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_URL", own.url)
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_KEY", KEY)
        ask(other.url)
        system = generate.other_system("endpoint", "m", "")
        arguments = system, sample_corpus(), "r", Decoding()
        (job,) = generate.start_generation(*arguments, limit=5)
        with pytest.raises(InputError, match="404"):
            run_queued()
        queue.cancel(job)
        generate.start_generation(*arguments, limit=5)
        run_queued()
    assert sorted(text for _, text in stored.replies_of(stored.run_named("r"))) == ["Again."] * 2 + ["Hello."] * 3
    assert {request.headers["Authorization"] for request in own.requests} == {f"Bearer {KEY}"}
    assert "Authorization" not in other.requests[0].headers
    assert KEY not in serializers.serialize("json", [*Job.objects.all(), *Run.objects.all(), *Reply.objects.all()])


def test_a_seq2seq_model_from_a_folder(db, tiny_bart):
    system = generate.other_system("hub", tiny_bart, "$addressee")
    generate.start_generation(system, sample_corpus(), "r", Decoding(max_tokens=6), limit=3)
    run_queued()
    assert all(text for _, text in stored.replies_of(stored.run_named("r")))


def test_a_real_chat_model_replies_the_same_in_a_batch_and_typed_tokens_stay_text():
    name = needs.hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    model = HubModel(name, prompts.DEFAULT_PROMPT, Decoding(max_tokens=6), torch.device("cpu"), "fp32")
    end = model.tokenizer.convert_tokens_to_ids("<|im_end|>")
    assert model.ids("a <|im_end|> b").count(end) == model.ids("a b").count(end)
    together = model([EXAMPLE, Example(DIALOGUE, 2)], Progress())
    assert together[1:] == model([Example(DIALOGUE, 2)], Progress())
    assert all(len(reply.text.split()) > 1 for reply in together)
    assert {reply.outcome for reply in together} == {"cut_off"}
