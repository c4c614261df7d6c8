"""The forms that start jobs, made from each workflow's options."""

from collections.abc import Sequence
from typing import Any

from django import forms

from groundhog_common.web.folders import FolderField
from groundhog_common.web.forms import FilesField, lines_of
from modelzoo.models import TrainedModel
from modelzoo.systems.applied import TRAINED
from modelzoo.workflows import annotate, experiment, generate, import_corpus, train, train_parser
from modelzoo.workflows.options import (
    Choice,
    Choices,
    Files,
    Folder,
    Integer,
    JobOptions,
    Lines,
    LongText,
    ModelSource,
    Number,
    Option,
    Row,
    Rows,
    Text,
)

NO_CHOICE = {"": "–"}
UPLOADS = "uploads"  # the field for a workflow's `files`, since a form has `files` of its own


class LinesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return lines_of(super().clean(value))


def finished(table: Any) -> Any:
    return table.objects.filter(ready=True).order_by("name")


def field_for(option: Option) -> forms.Field:
    kind = option.kind
    # The page fills in a default that has a value, so that field may not be left empty either.
    may_be_empty = option.default in (None, "", ())
    default = None if option.required or may_be_empty else option.default
    shared: dict[str, Any] = {
        "label": kind.label,
        "help_text": kind.help,
        "required": kind.required_on_page or not may_be_empty,
        "initial": kind.initial or default,
    }
    boxes = forms.CheckboxSelectMultiple
    match kind:
        case Text() | ModelSource():
            return forms.CharField(**shared)
        case LongText():
            return forms.CharField(widget=forms.Textarea({"rows": kind.rows}), **shared)
        case Lines():
            return LinesField(widget=forms.Textarea({"rows": 2}), **shared)
        case Integer():
            return forms.IntegerField(min_value=kind.minimum, **shared)
        case Number():
            return forms.FloatField(**shared)
        case Choice():
            return forms.ChoiceField(choices={**NO_CHOICE, **kind.choices} if may_be_empty else kind.choices, **shared)
        case Choices():
            return forms.MultipleChoiceField(choices=kind.choices, widget=boxes, **shared)
        case Files():
            return FilesField(**shared)
        case Folder():
            return FolderField(**shared)
        case Row():
            return forms.ModelChoiceField(finished(kind.table), to_field_name="name", empty_label=None, **shared)
        case Rows():
            return forms.ModelMultipleChoiceField(finished(kind.table), to_field_name="name", widget=boxes, **shared)
    raise TypeError(f"No form field for {kind}")


class JobForm(forms.Form):
    options_class: type[JobOptions]

    def options(self) -> Any:
        """Of a valid form."""
        return self.options_class.read(self.cleaned_data | {"files": self.cleaned_data.get(UPLOADS)})


def form_for(options: type[JobOptions], first: Sequence[str] = (), **changed: forms.Field | None) -> type[JobForm]:
    """The fields in `first` lead. `changed` gives an option another field, or with None leaves it out."""
    fields = {
        UPLOADS if isinstance(option.kind, Files) else option.name: changed.get(option.name, field_for(option))
        for option in options.declared()
        if option.kind.on_web
    }
    return type("Form", (JobForm,), {**fields, "options_class": options, "field_order": first})


def trained_model_field() -> forms.Field:
    def names() -> list[tuple[str, str]]:
        return [(model.name, model.name) for model in finished(TrainedModel)]

    return forms.ChoiceField(choices=names)


def other_kind_field() -> forms.Field:
    field: Any = next(field_for(option) for option in generate.Options.declared() if option.name == "kind")
    field.choices = {kind: label for kind, label in generate.KIND_LABELS.items() if kind != TRAINED}
    return field


ImportForm = form_for(import_corpus.Options)
AnnotateForm = form_for(annotate.Options, ["corpus", "layers"])
ParserForm = form_for(train_parser.Options)
TrainForm = form_for(train.Options, ["name", "corpus", "setting", "inputs"])
ExperimentForm = form_for(experiment.Options, ["name", "corpus", "recipe", "seeds", "settings", "runs", "limit"])
GenerateForm = form_for(generate.Options, model=trained_model_field(), kind=None, prompt=None)
OtherSystemForm = form_for(generate.Options, ["name", "corpus"], kind=other_kind_field())
