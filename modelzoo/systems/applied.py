"""Which decoding settings a system really used. A run's spec holds all of them, whatever its kind and strategy."""

from collections.abc import Mapping
from typing import Any

from groundhog_common.errors import InputError
from modelzoo.nn.options import REPLY_TOKENS, Decoding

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


def check_all_used(spec: Mapping[str, Any]) -> None:
    """Refuses a setting that someone changed and that would have no effect."""
    decoding = spec["decoding"]
    used = used_settings({**spec, "seq2seq": True})  # the kind of a hub model is known only once it is loaded
    for name in ("beams", "top_k", "temperature", "no_repeat_ngram"):
        if name not in used and decoding[name] not in (getattr(Decoding, name), 0):
            if spec["kind"] == ENDPOINT and name != "temperature":
                raise InputError(f"An endpoint has no {name} setting. Leave it at its default.")
            needed = "beam" if name == "beams" else "sample"
            raise InputError(f"{name} needs the strategy {needed}. Choose that, or leave {name} at its default.")
