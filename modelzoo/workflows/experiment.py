"""Starts an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from django.db import transaction

from groundhog_common.errors import InputError
from modelzoo.jobs import groups, queue
from modelzoo.models import STOPPED, Corpus, Experiment, Job, Parser, Run, TrainedModel
from modelzoo.nn.options import SETTINGS, Decoding, Recipe
from modelzoo.workflows import annotate, artifacts, generate, train
from modelzoo.workflows.experiment_replies import runs_of

ANALYSED = ("sentiment", "discourse")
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
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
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
        groups.retry(stopped.jobs.all())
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
            job = train.start_training(corpus, label, SETTINGS[setting], recipe, **options)
            assert job.model is not None
            (replying,) = generate.start_generation(
                job.model, corpus, label, Decoding(), limit=limit or recipe.test_examples, precision=precision
            )
            experiment.jobs.add(job, replying)
            generation.append(replying)
            pks += [replying.run_id] if replying.run_id else []
        systems.append((setting, pks))
    systems += [(run.name, [run.pk]) for run in dict.fromkeys(runs)]
    experiment.spec |= {"systems": systems, "recipe": asdict(recipe) if settings else None}
    experiment.spec |= labelling(corpus, sources or {})
    experiment.save()
    scoring = queue.enqueue("score", f"Score {name}", needs=generation, corpus=corpus, experiment=experiment)
    if experiment.spec["annotators"]:
        queue.enqueue(
            "label_replies", f"Label the replies of {name}", needs=[scoring], corpus=corpus, experiment=experiment
        )
    return experiment


def labelling(corpus: Corpus, sources: Mapping[str, str | None]) -> dict[str, Any]:
    """By default, replies are labelled by the annotators that labelled the corpus, where those are still there."""
    annotators = {layer: corpus.annotators[layer] for layer in ANALYSED if layer in corpus.annotators}
    annotators |= {layer: annotate.annotator_for(layer, source) for layer, source in sources.items() if source}
    parser = annotators.get("discourse")
    if parser and not Parser.objects.filter(ready=True, name=parser["source"]).exists():
        del annotators["discourse"]
        return {"annotators": annotators, "deleted_parser": parser["name"]}
    return {"annotators": annotators}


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
