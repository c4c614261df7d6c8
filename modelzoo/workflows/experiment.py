"""Starts an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated

from django.db import transaction

from groundhog_common.errors import InputError
from modelzoo.jobs import groups, queue
from modelzoo.models import STOPPED, Corpus, Experiment, Job, Parser, Run, TrainedModel
from modelzoo.nn.options import SETTINGS, Decoding
from modelzoo.specs import AnnotatorChoice, ExperimentRequest, ExperimentSpec
from modelzoo.workflows import annotate, artifacts, generate, train
from modelzoo.workflows.experiment_replies import runs_of
from modelzoo.workflows.options import Choices, Integer, Rows, Text

ANALYSED = ("sentiment", "discourse")
MOST_SEEDS = 10


@dataclass(frozen=True, kw_only=True)
class Options(annotate.AnnotatorOptions, train.RecipeOptions):
    name: Annotated[str, Text(help="Empty for the corpus's name and a number.")] = ""
    settings: Annotated[
        Sequence[str], Choices(choices=train.SETTING_LABELS, initial=["B", "G5"], usage="such as B,G2,G5")
    ] = ()
    runs: Annotated[
        Sequence[Run], Rows(table=Run, label="Other runs to score beside them", usage="other runs to score beside them")
    ] = ()
    seeds: Annotated[int, Integer(help="The paper has 3.")] = 1
    limit: Annotated[
        int | None,
        Integer(
            label="Test targets",
            help="Empty for the recipe's own: 250 for quick, 600 for laptop, else all.",
            usage="test targets (250 with the quick recipe, 600 with laptop, else all)",
        ),
    ] = None


@transaction.atomic
def start(options: Options) -> Experiment:
    """Nothing is queued unless all of it can be."""
    corpus, request = options.corpus, checked_request(options)
    if stopped := stopped_experiment(corpus, options.name, request):
        groups.retry(stopped.jobs.all())
        queue.put_on(options.device, stopped.jobs.all())
        return stopped
    name = options.name or unused_name(corpus)
    experiment = artifacts.reserve(Experiment, name, corpus=corpus, spec=ExperimentSpec(request).as_dict())
    systems: dict[str, list[int]] = {}
    generation: list[Job] = []
    for setting in SETTINGS:
        if setting in request.settings:
            jobs = [train_and_generate(experiment, corpus, request, setting, seed) for seed in range(request.seeds)]
            systems[setting] = [job.run_id for job in jobs if job.run_id]
            generation += jobs
    systems |= {run.name: [run.pk] for run in options.runs}
    annotators, deleted_parser = labelling(corpus, request.sources)
    experiment.spec = ExperimentSpec(request, systems, annotators, deleted_parser).as_dict()
    experiment.save()
    scoring = queue.enqueue("score", f"Score {name}", needs=generation, corpus=corpus, experiment=experiment)
    if annotators:
        queue.enqueue(
            "label_replies", f"Label the replies of {name}", needs=[scoring], corpus=corpus, experiment=experiment
        )
    queue.put_on(options.device, experiment.jobs.all())
    return experiment


def checked_request(options: Options) -> ExperimentRequest:
    settings, runs, recipe = options.settings, options.runs, options.chosen_recipe
    if set(settings) - set(SETTINGS) or not (settings or runs) or not 1 <= options.seeds <= MOST_SEEDS:
        raise InputError(f"Choose settings from {', '.join(SETTINGS)}, or runs, and from 1 to {MOST_SEEDS} seeds.")
    if options.limit is not None and options.limit < 1:
        raise InputError("The limit must be at least 1.")
    if strangers := [run.name for run in runs if run.corpus_id != options.corpus.pk or run.name in settings]:
        raise InputError(f"The run {strangers[0]} answers another corpus, or has the name of a chosen setting.")
    return ExperimentRequest(
        settings=sorted(settings),
        seeds=options.seeds,
        recipe=recipe,
        runs=[run.pk for run in runs],
        limit=options.limit,
        sources=options.sources,
        base_model=options.base_model or train.default_base_model(),
        precision=options.precision,
    )


def train_and_generate(
    experiment: Experiment, corpus: Corpus, request: ExperimentRequest, setting: str, seed: int
) -> Job:
    """Queues both, and returns the job that generates."""
    name = f"{experiment.name}-{setting}-seed{seed}" if request.seeds > 1 else f"{experiment.name}-{setting}"
    recipe, precision = request.recipe, request.precision
    training = train.start_training(
        corpus, name, SETTINGS[setting], recipe, seed=seed, base_model=request.base_model, precision=precision
    )
    assert training.model is not None
    (replying,) = generate.start_generation(
        training.model, corpus, name, Decoding(), limit=request.limit or recipe.test_examples, precision=precision
    )
    experiment.jobs.add(training, replying)
    return replying


def labelling(corpus: Corpus, sources: Mapping[str, str | None]) -> tuple[dict[str, AnnotatorChoice], str | None]:
    """The replies' annotators, by default those of the corpus; and its parser's name, if that has been deleted."""
    earlier = corpus.last_annotators
    annotators = {layer: earlier[layer] for layer in ANALYSED if layer in earlier}
    annotators |= {layer: annotate.annotator_for(layer, source) for layer, source in sources.items() if source}
    parser = annotators.get("discourse")
    if parser and not Parser.objects.filter(ready=True, name=parser.source).exists():
        del annotators["discourse"]
        return annotators, parser.name
    return annotators, None


def stopped_experiment(corpus: Corpus, name: str, request: ExperimentRequest) -> Experiment | None:
    """One that was asked for in the same words, and whose runs are all still there."""
    for found in corpus.experiments.filter(jobs__status__in=STOPPED).order_by("-pk"):
        earlier = found.asked.request
        # 0.1.0's command stored no base model where it took the default.
        base_model = earlier.base_model or train.default_base_model()
        same = replace(earlier, base_model=base_model, recipe=request.recipe) == request
        whole = all(run for runs in runs_of(found).values() for run in runs)
        if name in ("", found.name) and same and earlier.recipe.is_asked_like(request.recipe) and whole:
            return found
    return None


def unused_name(corpus: Corpus) -> str:
    """A deleted experiment's models and runs keep its name."""
    taken = [name for table in (Experiment, TrainedModel, Run) for name in table.objects.values_list("name", flat=True)]
    names = (f"{corpus.name[:70]}-{number}" for number in count(1))
    return next(name for name in names if not any(f"{other}-".startswith(f"{name}-") for other in taken))
