"""Which decoding settings a system really used. A run's spec holds all of them, whatever its kind and strategy."""

from collections.abc import Mapping
from typing import Any

from modelzoo.nn.options import REPLY_TOKENS

TRAINED, HUB, ENDPOINT = "trained", "hub", "endpoint"
USED_BY_STRATEGY = {"greedy": set(), "beam": {"beams"}, "sample": {"top_k", "temperature", "seed"}}


def as_applied(source: Mapping[str, Any]) -> dict[str, Any]:
    """`source` has a run's spec and facts in one. The record of a file or a corpus comes back as it is."""
    if "decoding" not in source:
        return dict(source)
    used = used_settings(source)
    decoding = {name: value for name, value in source["decoding"].items() if name in used}
    return {**source, "decoding": decoding | {"max_tokens": token_limit(source)}}


def used_settings(source: Mapping[str, Any]) -> set[str]:
    strategy = source["decoding"]["strategy"]
    used = {"strategy", "no_repeat_ngram", *USED_BY_STRATEGY[strategy]}
    if source["kind"] == ENDPOINT:
        used -= {"top_k", "no_repeat_ngram"}
    if source["kind"] == HUB and strategy == "beam" and not source.get("seq2seq"):
        used.remove("no_repeat_ngram")  # for a chat model, the stock ban would also forbid the prompt's n-grams
    if source.get("seed_refused"):
        used.discard("seed")
    return used


def token_limit(source: Mapping[str, Any]) -> int | None:
    """None while a trained model's run has not begun."""
    if chosen := source["decoding"].get("max_tokens"):
        return chosen
    if source["kind"] != TRAINED:
        return REPLY_TOKENS
    return source["training"]["recipe"]["caps"]["target"] if "training" in source else None
