"""Starts training."""

from dataclasses import asdict

from django.conf import settings
from django.db import transaction

from groundhog_common.errors import InputError
from modelzoo import coverage
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, TrainedModel
from modelzoo.nn.options import MAX_SEED, Recipe, Setting
from modelzoo.workflows import artifacts, sources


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
    processes: int = 1,
) -> Job:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED:,}.")
    if not corpus.counts["train"]["targets"]:
        raise InputError(f"{corpus.name} has nothing to train on: no dialogue in its train split has three turns.")
    coverage.require(corpus, setting.layers, f"The setting {setting.name}")
    if not 1 <= processes <= recipe.batch_size:
        raise InputError(
            f"A batch of {recipe.batch_size} can be shared by 1 to {recipe.batch_size} processes. Raise the batch size."
        )
    spec = {
        "corpus": corpus.name,
        "setting": asdict(setting),
        "recipe": asdict(recipe),
        "seed": seed,
        "base_model": base_model or sources.from_web(settings.BASE_MODEL),
        "precision": precision,
    }
    model = artifacts.reserve(TrainedModel, name, corpus=corpus, spec=spec)
    params = {"processes": processes}
    # A stopped training goes on with any number of processes, since it holds the progress and others wait for it.
    model.jobs.filter(kind="train").update(params=params)
    return queue.enqueue("train", f"Train {name}", corpus=corpus, model=model, params=params)
