"""Starts generation."""

from dataclasses import asdict

from django.db import transaction

from groundhog_web.core.errors import InputError
from modelzoo import artifacts
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, Run, TrainedModel
from modelzoo.nn.options import Decoding


@transaction.atomic
def start_generation(
    model: TrainedModel,
    corpus: Corpus,
    name: str,
    decoding: Decoding,
    *,
    limit: int | None = None,
    precision: str = "auto",
) -> Job:
    """The model may still be in training; the job then waits for it."""
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    if not corpus.counts["test"]["targets"]:
        raise InputError(f"{corpus.name} has nothing to reply to: no dialogue in its test split has three turns.")
    spec = {"model": model.name, "decoding": asdict(decoding), "limit": limit, "precision": precision}
    run = artifacts.reserve(Run, name, corpus=corpus, model=model, spec=spec)
    needs = model.jobs.filter(kind="train")
    return queue.enqueue("generate", f"Generate {name}", needs=needs, corpus=corpus, model=model, run=run)
