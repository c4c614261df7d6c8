import json

import pytest

from modelzoo import stored
from modelzoo.systems.applied import as_applied
from modelzoo.systems.tidy import without_markers
from tests.experiments.conftest import KEY
from tests.support.mock_server import completion

ASKED = {"beams": 4, "top_k": 50, "temperature": 0.7, "no_repeat_ngram": 3, "max_tokens": 20, "seed": 5}


@pytest.fixture
def run(endpoint):
    endpoint.usual = completion(f"<think>hm</think>\r\n**Fine** 😀\n\n- {KEY}\x00")
    return endpoint.run(limit=3)


def test_a_run_keeps_the_text_as_it_was_given_beside_the_tidied_one(run):
    given = "<think>hm</think>\n**Fine** 😀\n\n- [key]\ufffd"
    assert [text for _, text in stored.raw_replies_of(run)] == [given] * 3
    assert [json.loads(line)["response"] for line in stored.run_lines(run)] == [given] * 3
    assert [text for _, text in stored.replies_of(run)] == ["Fine - [key]\ufffd"] * 3
    assert run.has_raw_text
    assert run.reported_settings.items() >= {"refused": 0, "failed": 0, "cut_off": 0}.items()


def test_an_older_run_gives_its_tidied_text_and_claims_no_counts(run):
    run.replies.update(raw=None)
    assert stored.raw_replies_of(run) == stored.replies_of(run)
    assert not run.has_raw_text
    assert "cut_off" not in run.reported_settings


def test_a_trained_models_markers_are_no_part_of_its_text():
    assert without_markers("<s1> <u4> <answer> Fine <3\n<b>so</b> <to:u2>") == "Fine <3\n<b>so</b>"


@pytest.mark.parametrize(
    ("facts", "strategy", "applied"),
    [
        ({"kind": "trained"}, "greedy", "no_repeat_ngram"),
        ({"kind": "trained"}, "beam", "beams no_repeat_ngram"),
        ({"kind": "hub"}, "sample", "top_k temperature seed no_repeat_ngram"),
        ({"kind": "hub", "seq2seq": False}, "beam", "beams"),
        ({"kind": "hub", "seq2seq": True}, "beam", "beams no_repeat_ngram"),
        ({"kind": "endpoint"}, "greedy", ""),
        ({"kind": "endpoint"}, "sample", "temperature seed"),
        ({"kind": "endpoint", "seed_refused": True}, "sample", "temperature"),
    ],
)
def test_only_the_decoding_settings_that_were_applied_are_reported(facts, strategy, applied):
    source = {"source": "run", "corpus": "films", "decoding": {"strategy": strategy, **ASKED}, **facts}
    expected = {"strategy": strategy, "max_tokens": 20} | {name: ASKED[name] for name in applied.split()}
    assert as_applied(source) == source | {"decoding": expected}
    assert as_applied({"source": "corpus"}) == {"source": "corpus"}
