"""Starts an experiment, and gathers its replies for scoring."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from django.db import transaction

from groundhog_web.core import tables
from groundhog_web.core.errors import InputError
from modelzoo import annotating, artifacts, generating, training
from modelzoo.dialogue import Example
from modelzoo.jobs import queue
from modelzoo.models import STOPPED, Corpus, Experiment, Job, Run, TrainedModel
from modelzoo.nn.options import SETTINGS, Decoding, Recipe
from modelzoo.scoring.tables import experiment_tables
from modelzoo.stored import replies_of

ANALYSED = ("sentiment", "discourse")
FORMATS = {
    "text": "results.txt",
    "json": "results.json",
    "csv": "results.csv",
    "md": "results.md",
    "tex": "results.tex",
}
MOST_SEEDS = 10


@transaction.atomic
def start_experiment(
    corpus: Corpus,
    settings: Sequence[str],
    recipe: Recipe,
    *,
    name: str = "",
    seeds: int = 1,
    runs: Sequence[Run] = (),
    limit: int | None = None,
    sources: Mapping[str, str | None] | None = None,
    base_model: str | None = None,
    precision: str = "auto",
) -> Experiment:
    """`runs` are scored beside the settings. Nothing is queued unless all of it can be."""
    if set(settings) - set(SETTINGS) or not (settings or runs) or not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"Choose settings from {', '.join(SETTINGS)}, or runs, and from 1 to {MOST_SEEDS} seeds.")
    if strangers := [run.name for run in runs if run.corpus_id != corpus.pk or run.name in settings]:
        raise InputError(f"The run {strangers[0]} answers another corpus, or has the name of a chosen setting.")
    request = {
        "settings": sorted(settings),
        "seeds": seeds,
        "recipe": asdict(recipe),
        "runs": [run.pk for run in runs],
        "limit": limit,
        "sources": dict(sources or {}),
        "base_model": base_model,
        "precision": precision,
    }
    if stopped := stopped_experiment(corpus, name, request):
        for job in stopped.jobs.filter(status__in=STOPPED).order_by("pk"):
            queue.retry(job)
        return stopped
    name = name or unused_name(corpus)
    systems: list[tuple[str, list[int]]] = []
    generation: list[Job] = []
    experiment = artifacts.reserve(Experiment, name, corpus=corpus, spec={"request": request})
    for setting in (setting for setting in SETTINGS if setting in settings):
        pks = []
        for seed in range(seeds):
            label = f"{name}-{setting}" + (f"-seed{seed}" if seeds > 1 else "")
            options: dict[str, Any] = {"seed": seed, "base_model": base_model, "precision": precision}
            job = training.start_training(corpus, label, SETTINGS[setting], recipe, **options)
            assert job.model is not None
            (replying,) = generating.start_generation(
                job.model, corpus, label, Decoding(), limit=limit or recipe.test_examples, precision=precision
            )
            experiment.jobs.add(job, replying)
            generation.append(replying)
            pks += [replying.run_id] if replying.run_id else []
        systems.append((setting, pks))
    systems += [(run.name, [run.pk]) for run in dict.fromkeys(runs)]
    # By default, replies are labelled by the annotators that labelled the corpus.
    annotators = {layer: corpus.annotators[layer] for layer in ANALYSED if layer in corpus.annotators}
    annotators |= {
        layer: annotating.annotator_for(layer, source) for layer, source in (sources or {}).items() if source
    }
    experiment.spec |= {"systems": systems, "recipe": asdict(recipe) if settings else None, "annotators": annotators}
    experiment.save()
    scoring = queue.enqueue("score", f"Score {name}", needs=generation, corpus=corpus, experiment=experiment)
    if annotators:
        queue.enqueue(
            "label_replies", f"Label the replies of {name}", needs=[scoring], corpus=corpus, experiment=experiment
        )
    return experiment


def stopped_experiment(corpus: Corpus, name: str, request: dict[str, Any]) -> Experiment | None:
    """One that was asked for in the same words, and whose runs are all still there."""
    for found in corpus.experiments.filter(jobs__status__in=STOPPED).order_by("-pk"):
        whole = all(run for runs in runs_of(found).values() for run in runs)
        if name in ("", found.name) and found.spec["request"] == request and whole:
            return found
    return None


def unused_name(corpus: Corpus) -> str:
    """A deleted experiment's models and runs keep its name."""
    taken = [name for table in (Experiment, TrainedModel, Run) for name in table.objects.values_list("name", flat=True)]
    names = (f"{corpus.name[:70]}-{number}" for number in count(1))
    return next(name for name in names if not any(f"{other}-".startswith(f"{name}-") for other in taken))


def runs_of(experiment: Experiment) -> dict[str, list[Run | None]]:
    """None stands for a run that has been deleted."""
    runs = Run.objects.in_bulk([pk for _, pks in experiment.spec["systems"] for pk in pks])
    return {system: [runs.get(pk) for pk in pks] for system, pks in experiment.spec["systems"]}


def shared_replies(experiment: Experiment) -> tuple[list[Example], dict[str, list[list[str]]]]:
    """The targets that every run answered; and for each system, each seed's replies to them."""
    examples: dict[str, Example] = {}
    replies = {}
    for system, runs in runs_of(experiment).items():
        if not all(runs):
            raise InputError(f"A run of {system} has been deleted. Start a new experiment.")
        found = [replies_of(run) for run in runs if run]
        examples |= {example.key: example for example, _ in found[0]}
        replies[system] = [{example.key: text for example, text in seed} for seed in found]
    keys = sorted(key for key in examples if all(key in seed for seeds in replies.values() for seed in seeds))
    texts = {system: [[seed[key] for key in keys] for seed in seeds] for system, seeds in replies.items()}
    return [examples[key] for key in keys], texts


def notes(experiment: Experiment) -> list[str]:
    recipe, unlabelled = (
        experiment.spec["recipe"],
        [layer for layer in ANALYSED if layer not in experiment.spec["annotators"]],
    )
    lines = [
        f"Experiment {experiment.name} on {experiment.corpus.name}" + (f", {recipe['name']} recipe." if recipe else ".")
    ]
    if unlabelled:
        lines.append(f"The replies are not labelled with {' or '.join(unlabelled)}: no annotator was used or named.")
    return lines


def render(experiment: Experiment, form: str) -> str:
    if form == "json":
        return json.dumps(experiment.results, indent=2, ensure_ascii=False) + "\n"
    return tables.FORMATS[form](experiment_tables(experiment.results), notes(experiment))
