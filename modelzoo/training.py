"""Starts training."""

from dataclasses import asdict

from django.conf import settings
from django.db import transaction

from groundhog_web.core.errors import InputError
from modelzoo import artifacts, sources
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, TrainedModel
from modelzoo.nn.options import MAX_SEED, Recipe, Setting


@transaction.atomic
def start_training(
    corpus: Corpus,
    name: str,
    setting: Setting,
    recipe: Recipe,
    *,
    seed: int = 0,
    base_model: str | None = None,
    precision: str = "auto",
) -> Job:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED:,}.")
    if not corpus.counts["train"]["targets"]:
        raise InputError(f"{corpus.name} has nothing to train on: no dialogue in its train split has three turns.")
    spec = {
        "corpus": corpus.name,
        "setting": asdict(setting),
        "recipe": asdict(recipe),
        "seed": seed,
        "base_model": base_model or sources.from_web(settings.BASE_MODEL),
        "precision": precision,
    }
    model = artifacts.reserve(TrainedModel, name, corpus=corpus, spec=spec)
    return queue.enqueue("train", f"Train {name}", corpus=corpus, model=model)
