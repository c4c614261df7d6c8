from typing import Any

from django import forms
from django.conf import settings

from groundhog_web.core.forms import FilesField
from modelzoo import sources
from modelzoo.models import Corpus, TrainedModel
from modelzoo.nn.options import INPUTS, PRECISIONS, RECIPES, SETTINGS, STRATEGIES, Decoding, Setting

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
    uploads = FilesField(label="Files", help_text="Dialogue JSONL, or CMU DoG as a zip.")


class RecipeForm(forms.Form):
    corpus = ready(Corpus)
    recipe = forms.ChoiceField(
        choices=[("quick", "Quick: minutes on a laptop"), ("paper", "The paper's: 5 epochs at full length, for a GPU")]
    )
    steps = forms.IntegerField(required=False, min_value=1, help_text="Empty for the recipe's own number.")
    base_model = forms.CharField(initial=lambda: settings.BASE_MODEL, help_text="A BART on the Hugging Face hub.")
    precision = forms.ChoiceField(choices=choices(PRECISIONS), help_text="auto is bf16 where the hardware has it.")


class TrainForm(RecipeForm):
    name = forms.CharField()
    setting = forms.ChoiceField(choices=[*SETTING_LABELS.items(), ("custom", "Your own choice, below")])
    inputs = forms.MultipleChoiceField(
        label="Your own choice of inputs", required=False, choices=choices(INPUTS), widget=forms.CheckboxSelectMultiple
    )
    seed = forms.IntegerField(initial=0, min_value=0)
    field_order = ["name", "corpus", "setting", "inputs"]


def recipe_arguments(values: dict[str, Any]) -> dict[str, Any]:
    """From a form or an API request."""
    return {
        "corpus": values["corpus"],
        "recipe": RECIPES[values["recipe"]].with_steps(values["steps"]),
        "base_model": sources.from_web(values["base_model"] or settings.BASE_MODEL),
        "precision": values["precision"],
    }


def training_arguments(values: dict[str, Any]) -> dict[str, Any]:
    setting = SETTINGS.get(values["setting"]) or Setting.of(values["inputs"])
    return {"name": values["name"], "setting": setting, "seed": values["seed"], **recipe_arguments(values)}


class GenerateForm(forms.Form):
    name = forms.CharField(help_text="In a study, this is the system's name.")
    model = ready(TrainedModel)
    corpus = ready(Corpus)
    limit = forms.IntegerField(
        required=False, min_value=1, initial=250, help_text="The same sample for every model. Empty for every target."
    )
    strategy = forms.ChoiceField(choices=choices(STRATEGIES))
    beams = forms.IntegerField(initial=Decoding.beams, help_text="For beam search.")
    top_k = forms.IntegerField(initial=Decoding.top_k, help_text="For sampling.")
    temperature = forms.FloatField(initial=Decoding.temperature, help_text="For sampling.")
    seed = forms.IntegerField(initial=Decoding.seed, help_text="For sampling.")
    no_repeat_ngram = forms.IntegerField(initial=Decoding.no_repeat_ngram, help_text="0 allows any repetition.")
    max_tokens = forms.IntegerField(required=False, help_text="Empty for the model's own cap.")
    precision = forms.ChoiceField(choices=choices(PRECISIONS))


def generation_arguments(values: dict[str, Any]) -> dict[str, Any]:
    return {key: values[key] for key in ("model", "corpus", "name", "limit", "precision")} | {
        "decoding": Decoding.of(values)
    }
