"""Starts an experiment, and gathers its replies for scoring."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from django.db import transaction

from groundhog_common import tables
from groundhog_common.errors import InputError
from groundhog_common.text import counted, listed
from modelzoo.dialogue import Example, sample_examples
from modelzoo.jobs import groups, queue
from modelzoo.jobs.attempt import still_there
from modelzoo.models import STOPPED, Corpus, Experiment, Job, Parser, Run, TrainedModel
from modelzoo.nn.options import SETTINGS, Decoding, Recipe
from modelzoo.scoring.tables import experiment_tables
from modelzoo.stored import dialogues_of, replies_of
from modelzoo.systems.answers import MISSING
from modelzoo.workflows import annotate, artifacts, generate, train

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


def runs_of(experiment: Experiment) -> dict[str, list[Run | None]]:
    """None stands for a run that has been deleted."""
    runs = Run.objects.in_bulk([pk for _, pks in experiment.spec["systems"] for pk in pks])
    return {system: [runs.get(pk) for pk in pks] for system, pks in experiment.spec["systems"]}


def remaining_runs(experiment: Experiment) -> list[Run]:
    return [run for seeds in runs_of(experiment).values() for run in seeds if run]


def failed_targets(experiment: Experiment) -> list[tuple[str, int]]:
    """A run may gain replies to these, so scoring notes them, and every table of the experiment leaves them out."""
    runs = remaining_runs(experiment)
    return sorted({target for run in runs for target in run.failed.values_list("dialogue__key", "position")})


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
    failed = {tuple(target) for target in experiment.spec.get("failed_targets", [])}
    examples = {key: e for key, e in examples.items() if (e.dialogue.id, e.position) not in failed}
    keys = sorted(key for key in examples if all(key in seed for seeds in replies.values() for seed in seeds))
    if limit := experiment.spec["request"]["limit"]:
        sample = sample_examples(dialogues_of(still_there(experiment.corpus, "corpus"), "test"), limit)
        keys = sorted({example.key for example in sample}.intersection(keys))
    if not keys:
        raise InputError("No target has a reply from every run, so there is nothing to compare.")
    texts = {system: [[seed[key] for key in keys] for seed in seeds] for system, seeds in replies.items()}
    return [examples[key] for key in keys], texts


def coverage_of(experiment: Experiment) -> list[dict[str, Any]]:
    """How many targets each run answered."""
    runs = remaining_runs(experiment)
    return [
        {"run": run.name, "replies": run.answered.count(), "missing": run.replies.filter(outcome__in=MISSING).count()}
        for run in runs
    ]


def narrowing(experiment: Experiment) -> str:
    """Why the scores cover fewer targets than some run could give; empty where they do not."""
    if not experiment.ready:
        return ""
    coverage = experiment.results.get("coverage") or coverage_of(experiment)  # earlier versions did not store it
    scored = sum(found["targets"] for found in experiment.results["scores"]["sets"])
    most = max((run["replies"] + run["missing"] for run in coverage), default=0)
    if scored >= min(most, experiment.spec["request"]["limit"] or most):
        return ""
    counts = [
        f"{run['run']} {run['replies']:,}" + (f" ({run['missing']:,} refused or failed)" if run["missing"] else "")
        for run in coverage
    ]
    then = {run["run"]: run["replies"] for run in coverage}
    gained = [run["run"] for run in coverage_of(experiment) if run["replies"] > then[run["run"]]]
    since = f" {listed(gained)} gained replies since; a new experiment would score them." if gained else ""
    return (
        f"Systems are compared on the same targets, so these tables cover only the {counted(scored, 'target')} that "
        f"every run answered. Replies: {', '.join(counts)}.{since}"
    )


def notes(experiment: Experiment) -> list[str]:
    spec = experiment.spec
    recipe = f", {spec['recipe']['name']} recipe" if spec["recipe"] else ""
    lines = [f"Experiment {experiment.name} on {experiment.corpus_name}{recipe}."]
    unlabelled = [layer for layer in ANALYSED if layer not in spec["annotators"]]
    if parser := spec.get("deleted_parser"):
        unlabelled.remove("discourse")
        lines.append(
            f"The replies are not labelled with discourse: the parser {parser}, which labelled the corpus, has been "
            "deleted. Name another in a new experiment."
        )
    if unlabelled:
        lines.append(f"The replies are not labelled with {' or '.join(unlabelled)}: no annotator was used or named.")
    return lines


def render(experiment: Experiment, form: str) -> str:
    if form == "json":
        return json.dumps(experiment.results, indent=2, ensure_ascii=False) + "\n"
    lines = [line for line in (*notes(experiment), narrowing(experiment)) if line]
    return tables.FORMATS[form](experiment_tables(experiment.results), lines)
