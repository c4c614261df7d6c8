"""Starts training."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated

from django.conf import settings
from django.db import transaction

from groundhog_common.errors import InputError
from modelzoo import coverage
from modelzoo.jobs import queue
from modelzoo.jobs.params import TrainParams
from modelzoo.models import STOPPED, Corpus, Job, TrainedModel
from modelzoo.nn.options import INPUTS, MAX_SEED, PRECISIONS, RECIPES, SETTINGS, Recipe, Setting
from modelzoo.specs import TrainingSpec
from modelzoo.workflows import artifacts, sources
from modelzoo.workflows.options import Choice, Choices, Device, Integer, JobOptions, ModelSource, Row, Text, unlabelled

CUSTOM = "custom"
SETTING_LABELS = {
    "B": "B: BART",
    "G1": "G1: GroundHog with history and title",
    "G2": "G2: with grounding too",
    "G3": "G3: with discourse too",
    "G4": "G4: with AMR too",
    "G5": "G5: with sentiment too",
}
RECIPE_LABELS = {
    "quick": "Quick: minutes on a laptop",
    "laptop": "Laptop: about an hour on 2 cores",
    "paper": "The paper's: 5 epochs at full length, for a GPU",
    "authors": "The authors' notebooks: 4 epochs on long targets, for a GPU",
}


@dataclass(frozen=True, kw_only=True)
class RecipeOptions(JobOptions):
    """Those that an experiment has too."""

    corpus: Annotated[Corpus, Row(table=Corpus, positional=True)]  # type: ignore[valid-type]
    recipe: Annotated[str, Choice(choices=RECIPE_LABELS)] = "quick"
    steps: Annotated[
        int | None,
        Integer(minimum=1, help="Empty for the recipe's own number.", usage="in place of the recipe's own number"),
    ] = None
    batch_size: Annotated[
        int | None, Integer(minimum=1, help="Empty for the recipe's own.", usage="in place of the recipe's own")
    ] = None
    base_model: Annotated[
        str,
        ModelSource(
            initial=lambda: settings.BASE_MODEL,
            required_on_page=True,
            help="A BART on the Hugging Face hub.",
            usage="a BART, by hub name or folder",
        ),
    ] = ""
    precision: Annotated[
        str, Choice(choices=unlabelled(PRECISIONS), help="auto is bf16 where the hardware has it.")
    ] = "auto"
    device: Device = ""

    @property
    def chosen_recipe(self) -> Recipe:
        return RECIPES[self.recipe].changed(self.steps, self.batch_size)


@dataclass(frozen=True, kw_only=True)
class Options(RecipeOptions):
    name: Annotated[str, Text()]
    setting: Annotated[str, Choice(choices=SETTING_LABELS | {CUSTOM: "Custom: the inputs ticked below"})]
    inputs: Annotated[
        Sequence[str],
        Choices(
            choices=unlabelled(INPUTS),
            label="Inputs of a custom setting",
            usage=f"your own choice, from: {','.join(INPUTS)}",
        ),
    ] = ()
    seed: Annotated[int, Integer(minimum=0)] = 0
    processes: Annotated[
        int,
        Integer(
            minimum=1, label="GPUs", help="Also 1 where there is none.", usage="GPUs to train on, through torchrun"
        ),
    ] = 1

    @property
    def chosen_setting(self) -> Setting:
        if self.setting == CUSTOM:
            if not self.inputs:
                raise InputError("A custom setting needs one or more inputs. For plain BART, choose B.")
            return Setting.of(self.inputs)
        if self.inputs:
            raise InputError(
                f"The setting {self.setting} has inputs of its own. To train with yours, choose the custom setting."
            )
        return SETTINGS[self.setting]


@transaction.atomic
def start(options: Options) -> Job:
    if options.processes > 1 and ":" in options.device:
        raise InputError(f"{options.device} is one GPU. For {options.processes}, give the device as cuda.")
    job = start_training(
        options.corpus,
        options.name,
        options.chosen_setting,
        options.chosen_recipe,
        seed=options.seed,
        base_model=options.base_model,
        precision=options.precision,
        processes=options.processes,
    )
    queue.put_on(options.device, [job])
    return job


@transaction.atomic
def measure_inputs(model: TrainedModel) -> Job:
    """A second request gets the job of the first."""
    if model.corpus is None:
        raise InputError(f"The corpus of {model.name} has been deleted, so there is nothing to measure it on.")
    begun = model.jobs.filter(kind="measure_inputs").exclude(status__in=STOPPED).first()
    title = f"Measure the inputs of {model.name}"
    return begun or queue.enqueue("measure_inputs", title, corpus=model.corpus, model=model)


def default_base_model() -> str:
    return sources.from_web(settings.BASE_MODEL)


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
    """Also for an experiment and the demo, which have the setting and the recipe in hand."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED:,}.")
    if not corpus.counts["train"]["targets"]:
        raise InputError(f"{corpus.name} has nothing to train on: no dialogue in its train split has three turns.")
    coverage.require(corpus, setting.layers, f"The setting {setting.name}")
    if not 1 <= processes <= recipe.batch_size:
        raise InputError(
            f"A batch of {recipe.batch_size} can be shared by 1 to {recipe.batch_size} processes. Raise the batch size."
        )
    spec = TrainingSpec(corpus.name, setting, recipe, seed, base_model or default_base_model(), precision)
    begun = TrainedModel.objects.filter(name=name, corpus=corpus, ready=False).first()
    if begun and begun.asked.recipe.is_asked_like(recipe) and replace(begun.asked, recipe=recipe) == spec:
        spec = begun.asked
    model = artifacts.reserve(TrainedModel, name, corpus=corpus, spec=asdict(spec))
    params = asdict(TrainParams(processes))
    # A stopped training goes on with any number of processes, since it holds the progress and others wait for it.
    model.jobs.filter(kind="train").update(params=params)
    return queue.enqueue("train", f"Train {name}", corpus=corpus, model=model, params=params)
