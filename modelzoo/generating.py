"""Starts generation: by a model trained here, a model from the hub, or an endpoint."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from groundhog_web.core.errors import InputError
from modelzoo import artifacts, coverage
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, Run, TrainedModel
from modelzoo.nn.options import Decoding, Setting
from modelzoo.systems import prompts
from modelzoo.systems.applied import ENDPOINT, TRAINED


def other_system(kind: str, model: str, prompt: str, url: str | None = None) -> dict[str, Any]:
    """With no address, an endpoint is the one that the worker's environment names."""
    if not model.strip():
        raise InputError("Give the model's name.")
    return {"kind": kind, "model": model.strip(), "prompt": prompt or prompts.DEFAULT_PROMPT, "url": url}


@transaction.atomic
def start_generation(
    model: TrainedModel | dict[str, Any],
    corpus: Corpus,
    name: str,
    decoding: Decoding,
    *,
    limit: int | None = None,
    precision: str = "auto",
    shards: int = 1,
) -> list[Job]:
    """A job for each shard. A model may still be in training; the jobs then wait for it."""
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    targets = corpus.counts["test"]["targets"]
    if not targets:
        raise InputError(f"{corpus.name} has nothing to reply to: no dialogue in its test split has three turns.")
    needs: Sequence[Job] = []
    if isinstance(model, TrainedModel):
        system, trained, needs = {"kind": TRAINED, "model": model.name}, model, list(model.jobs.filter(kind="train"))
        coverage.require(corpus, Setting.from_dict(model.spec["setting"]).layers, model.name, ["test"])
    else:
        system, trained = model, None
        coverage.require(corpus, prompts.layers_for(model["prompt"]), "This prompt", ["test"])
        if model["kind"] == ENDPOINT and decoding.strategy == "beam":
            raise InputError("An endpoint decodes greedily or by sampling, not by beam search.")
    spec = {**system, "decoding": asdict(decoding), "limit": limit, "precision": precision}
    run = artifacts.reserve(Run, name, corpus=corpus, model=trained, spec=spec)
    return queue.enqueue_shards(
        "generate", f"Generate {name}", shards, needs=needs, corpus=corpus, model=trained, run=run
    )
