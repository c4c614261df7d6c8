from typing import Any

from django import forms
from django.conf import settings

from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web.forms import FilesField
from modelzoo import stored
from modelzoo.annotation.layers import DEFAULT_ENCODER, LAYERS
from modelzoo.corpora.public import PUBLIC
from modelzoo.models import Corpus, Run, TrainedModel
from modelzoo.nn.options import INPUTS, PRECISIONS, RECIPES, SETTINGS, STRATEGIES, Decoding, Setting
from modelzoo.systems import prompts
from modelzoo.systems.applied import ENDPOINT, HUB
from modelzoo.text import amr
from modelzoo.workflows import generate, sources

SETTING_LABELS = {
    "B": "B: BART",
    "G1": "G1: GroundHog with history and title",
    "G2": "G2: with grounding too",
    "G3": "G3: with discourse too",
    "G4": "G4: with AMR too",
    "G5": "G5: with sentiment too",
}


def choices(names: Any) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def ready(table: Any, **options: Any) -> forms.ModelChoiceField:
    rows = table.objects.filter(ready=True).order_by("name")
    return forms.ModelChoiceField(rows, to_field_name="name", empty_label=None, **options)


class ImportForm(forms.Form):
    name = forms.CharField()
    uploads = FilesField(
        label="Files",
        required=False,
        help_text="Dialogue JSONL, Reddit dumps or listings, a ConvoKit or CMU DoG zip, or the authors' records.",
    )
    public = forms.ChoiceField(label="Or a public corpus", required=False, choices=[("", "–"), *choices(PUBLIC)])
    subreddits = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 2}), help_text="Optional; one on each line."
    )
    phrases = forms.CharField(
        label="Key phrases",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Optional; one on each line. A thread is kept if it has any of them.",
    )


class AnnotatorsForm(forms.Form):
    sentiment_model = forms.CharField(
        required=False, help_text="A three-class classifier on the hub. Empty for the default."
    )
    parser = forms.CharField(
        label="Discourse parser", required=False, help_text="One trained here. Empty for the default."
    )


class AnnotateForm(AnnotatorsForm):
    corpus = ready(Corpus)
    layers = forms.MultipleChoiceField(choices=choices(LAYERS), widget=forms.CheckboxSelectMultiple)
    amr_model = forms.CharField(
        label="AMR model", required=False, help_text="A folder in `pretrained`. Empty to download amrlib's."
    )
    amr_depth = forms.IntegerField(label="AMR depth", initial=amr.DEPTH, help_text="Levels kept below a graph's root.")
    shards = forms.IntegerField(initial=1, help_text="Jobs for each layer, for several workers.")
    field_order = ["corpus", "layers"]


def annotation_arguments(values: dict[str, Any]) -> dict[str, Any]:
    chosen = sources.annotators(values, sources.from_web)
    return {key: values[key] for key in ("corpus", "layers", "amr_depth", "shards")} | {"sources": chosen}


class ParserForm(forms.Form):
    name = forms.CharField()
    corpus = ready(Corpus, help_text="One with acts, such as coarse-discourse.")
    encoder = forms.CharField(initial=DEFAULT_ENCODER, help_text="A text encoder on the hub.")


class RecipeForm(forms.Form):
    corpus = ready(Corpus)
    recipe = forms.ChoiceField(
        choices=[("quick", "Quick: minutes on a laptop"), ("paper", "The paper's: 5 epochs at full length, for a GPU")]
    )
    steps = forms.IntegerField(required=False, min_value=1, help_text="Empty for the recipe's own number.")
    batch_size = forms.IntegerField(required=False, min_value=1, help_text="Empty for the recipe's own.")
    base_model = forms.CharField(initial=lambda: settings.BASE_MODEL, help_text="A BART on the Hugging Face hub.")
    precision = forms.ChoiceField(choices=choices(PRECISIONS), help_text="auto is bf16 where the hardware has it.")


class TrainForm(RecipeForm):
    name = forms.CharField()
    setting = forms.ChoiceField(choices=[*SETTING_LABELS.items(), ("custom", "Custom: the inputs ticked below")])
    inputs = forms.MultipleChoiceField(
        label="Inputs of a custom setting", required=False, choices=choices(INPUTS), widget=forms.CheckboxSelectMultiple
    )
    seed = forms.IntegerField(initial=0, min_value=0)
    processes = forms.IntegerField(label="GPUs", initial=1, min_value=1, help_text="Also 1 where there is none.")
    field_order = ["name", "corpus", "setting", "inputs"]


def recipe_arguments(values: dict[str, Any]) -> dict[str, Any]:
    """From a form or an API request."""
    return {
        "corpus": values["corpus"],
        "recipe": RECIPES[values["recipe"]].changed(values["steps"], values["batch_size"]),
        "base_model": sources.from_web(values["base_model"] or settings.BASE_MODEL),
        "precision": values["precision"],
    }


def chosen_setting(name: str, inputs: list[str]) -> Setting:
    if name in SETTINGS and inputs:
        raise InputError(f"The setting {name} has inputs of its own. To train with yours, choose the custom setting.")
    if name not in SETTINGS and not inputs:
        raise InputError("A custom setting needs one or more inputs. For plain BART, choose B.")
    return SETTINGS.get(name) or Setting.of(inputs)


def training_arguments(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": values["name"],
        "setting": chosen_setting(values["setting"], values["inputs"]),
        "seed": values["seed"],
        "processes": values["processes"],
        **recipe_arguments(values),
    }


class ExperimentForm(RecipeForm, AnnotatorsForm):
    name = forms.CharField(required=False, help_text="Empty for the corpus's name and a number.")
    settings = forms.MultipleChoiceField(
        required=False, choices=SETTING_LABELS, initial=["B", "G5"], widget=forms.CheckboxSelectMultiple
    )
    runs = forms.ModelMultipleChoiceField(
        Run.objects.filter(ready=True).order_by("name"),
        label="Other runs to score beside them",
        to_field_name="name",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    seeds = forms.IntegerField(initial=1, help_text="The paper has 3.")
    limit = forms.IntegerField(
        label="Test targets", required=False, help_text="Empty for 250, or all with the paper's recipe."
    )
    field_order = [
        "name",
        "corpus",
        "recipe",
        "seeds",
        "settings",
        "runs",
        "limit",
        "steps",
        "batch_size",
        "base_model",
        "precision",
    ]


def experiment_arguments(values: dict[str, Any]) -> dict[str, Any]:
    chosen = {key: values[key] for key in ("name", "settings", "seeds", "limit")}
    return chosen | {
        "runs": list(values["runs"]),
        "sources": sources.annotators(values, sources.from_web),
        **recipe_arguments(values),
    }


class GenerateForm(forms.Form):
    name = forms.CharField(help_text="In a study, this is the system's name.")
    model: forms.Field = ready(TrainedModel)
    corpus = ready(Corpus)
    limit = forms.IntegerField(
        required=False, min_value=1, initial=250, help_text="The same sample for every model. Empty for every target."
    )
    strategy = forms.ChoiceField(choices=choices(STRATEGIES))
    beams = forms.IntegerField(initial=Decoding.beams, help_text="For beam search.")
    top_k = forms.IntegerField(initial=Decoding.top_k, help_text="For sampling; not for an endpoint.")
    temperature = forms.FloatField(initial=Decoding.temperature, help_text="For sampling.")
    seed = forms.IntegerField(initial=Decoding.seed, help_text="For sampling.")
    no_repeat_ngram = forms.IntegerField(
        initial=Decoding.no_repeat_ngram, help_text="0 allows any repetition, as an endpoint always does."
    )
    max_tokens = forms.IntegerField(required=False, help_text="Empty for the model's own cap.")
    precision = forms.ChoiceField(choices=choices(PRECISIONS))
    shards = forms.IntegerField(initial=1, help_text="Jobs to split it into, for several workers.")


class OtherSystemForm(GenerateForm):
    kind = forms.ChoiceField(
        label="Where the model is",
        choices=[(HUB, "The Hugging Face hub"), (ENDPOINT, "The worker's chat endpoint")],
        help_text="GROUNDHOG_ENDPOINT_URL and GROUNDHOG_ENDPOINT_KEY set the endpoint.",
    )
    model = forms.CharField(help_text="Such as HuggingFaceTB/SmolLM2-135M-Instruct.")
    prompt = forms.CharField(
        initial=prompts.DEFAULT_PROMPT,
        widget=forms.Textarea({"rows": 11}),
        help_text="It may use $" + ", $".join(prompts.PLACEHOLDERS) + ".",
    )
    field_order = ["name", "corpus", "kind", "model", "prompt"]


def generation_arguments(values: dict[str, Any]) -> dict[str, Any]:
    model, kind = values["model"], values.get("kind")
    if kind in (HUB, ENDPOINT):
        name = sources.from_web(model) if kind == HUB else model
        model = generate.other_system(kind, name, storable(values["prompt"]))
    elif values.get("prompt"):
        raise InputError("A model trained here takes no prompt. Leave it out, or give the kind hub or endpoint.")
    elif isinstance(model, str):
        model = stored.model_named(model)
    chosen = {key: values[key] for key in ("corpus", "name", "limit", "precision", "shards")}
    return chosen | {"model": model, "decoding": Decoding.of(values)}
