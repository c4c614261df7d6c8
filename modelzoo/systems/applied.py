"""Which decoding settings a system really used. A run's spec holds all of them, whatever its kind and strategy."""

from collections.abc import Mapping
from typing import Any, TypedDict

from groundhog_common.errors import InputError
from modelzoo.nn.options import REPLY_TOKENS, Decoding

TRAINED, HUB, ENDPOINT = "trained", "hub", "endpoint"
USED_BY_STRATEGY = {"greedy": set(), "beam": {"beams"}, "sample": {"top_k", "temperature", "seed"}}


class RunFacts(TypedDict, total=False):
    """What a run's jobs have found out. Which of these it has depends on its kind."""

    device: str
    precision: str
    training: dict[str, Any]  # a copy of the model's spec, which outlives the model
    seq2seq: bool
    url: str
    seed_refused: bool
    replies: int


def as_applied(source: Mapping[str, Any]) -> dict[str, Any]:
    """`source` has a run's spec and facts in one. The record of a file or a corpus comes back as it is."""
    if "decoding" not in source:
        return dict(source)
    kind, strategy = source["kind"], source["decoding"]["strategy"]
    used = used_settings(kind, strategy, seq2seq=source.get("seq2seq", False))
    if source.get("seed_refused"):
        used.discard("seed")
    decoding = {name: value for name, value in source["decoding"].items() if name in used}
    return {**source, "decoding": decoding | {"max_tokens": token_limit(source)}}


def used_settings(kind: str, strategy: str, *, seq2seq: bool) -> set[str]:
    used = {"strategy", "no_repeat_ngram", *USED_BY_STRATEGY[strategy]}
    if kind == ENDPOINT:
        used -= {"top_k", "no_repeat_ngram"}
    if kind == HUB and strategy == "beam" and not seq2seq:
        used.remove("no_repeat_ngram")  # for a chat model, the stock ban would also forbid the prompt's n-grams
    return used


def token_limit(source: Mapping[str, Any]) -> int | None:
    """None while a trained model's run has not begun."""
    if chosen := source["decoding"].get("max_tokens"):
        return chosen
    if source["kind"] != TRAINED:
        return REPLY_TOKENS
    return source["training"]["recipe"]["caps"]["target"] if "training" in source else None


def check_all_used(kind: str, decoding: Decoding) -> None:
    """Refuses a setting that someone changed and that would have no effect."""
    used = used_settings(kind, decoding.strategy, seq2seq=True)  # of a hub model, that is known only once it is loaded
    for name in ("beams", "top_k", "temperature", "no_repeat_ngram"):
        changed = getattr(decoding, name) not in (getattr(Decoding, name), 0)  # 0 turns the ban on repeats off
        if changed and name not in used:
            if kind == ENDPOINT and name != "temperature":
                raise InputError(f"An endpoint has no {name} setting. Leave it at its default.")
            needed = "beam" if name == "beams" else "sample"
            raise InputError(f"{name} needs the strategy {needed}. Choose that, or leave {name} at its default.")
