"""The serializers of the requests that start jobs, made from each workflow's options."""

from typing import Any

from rest_framework import serializers

from groundhog_common.web.api import Upload
from modelzoo.workflows import annotate, experiment, generate, import_corpus, train, train_parser
from modelzoo.workflows.options import (
    Choice,
    Choices,
    Files,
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

LARGEST_INTEGER = 2**31 - 1


def finished_row(table: Any, **shared: Any) -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", queryset=table.objects.filter(ready=True), **shared)


def field_for(option: Option) -> serializers.Field:
    kind = option.kind
    shared: dict[str, Any] = {"help_text": kind.help or None}
    if not option.required:
        shared["default"] = list if option.default == () else option.default
    match kind:
        case Text() | LongText() | ModelSource():
            return serializers.CharField(allow_blank=option.default == "", **shared)
        case Integer() if kind.nullable or option.default is None:
            return serializers.IntegerField(allow_null=True, min_value=0, max_value=LARGEST_INTEGER, **shared)
        case Integer():
            return serializers.IntegerField(**shared)
        case Number():
            return serializers.FloatField(allow_null=not option.required, **shared)
        case Choice():
            return serializers.ChoiceField(list(kind.choices), allow_blank=option.default == "", **shared)
        case Choices():
            child = serializers.ChoiceField(list(kind.choices))
            return serializers.ListField(child=child, min_length=1 if option.required else None, **shared)
        case Lines():
            shared["help_text"] = None  # the page's speaks of lines, and this is a list
            return serializers.ListField(child=serializers.CharField(), **shared)
        case Files():
            return serializers.ListField(child=Upload(), **shared)
        case Row():
            return finished_row(kind.table, **shared)
        case Rows():
            return serializers.ListField(child=finished_row(kind.table), **shared)
    raise TypeError(f"No API field for {kind}")


def serializer_for(name: str, options: type[JobOptions], in_address: str = "") -> type[serializers.Serializer]:
    """`name` is the request's in the schema. `in_address` is an option that the route itself gives."""
    fields = {
        option.name: field_for(option)
        for option in options.declared()
        if option.kind.on_web and option.kind.in_api and option.name != in_address
    }
    return type(f"{name}Serializer", (serializers.Serializer,), fields)


ImportRequest = serializer_for("Import", import_corpus.Options)
AnnotateRequest = serializer_for("Annotate", annotate.Options, in_address="corpus")
TrainParserRequest = serializer_for("TrainParser", train_parser.Options)
TrainRequest = serializer_for("Train", train.Options)
GenerateRequest = serializer_for("Generate", generate.Options)
ExperimentRequest = serializer_for("StartExperiment", experiment.Options)
