"""Rubrics in the API. The question types check their own fields, and describe them for the schema."""

from typing import Any, get_args

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from evaluation.models import Study
from evaluation.questions.base import Question
from evaluation.questions.files import read_rubric_file, rubric_from
from evaluation.questions.presets import PRESETS, preset
from evaluation.questions.rubric import MOST_QUESTIONS, AnyQuestion, Rubric, is_short, scales_of
from evaluation.questions.scale import MOST_POINTS
from evaluation.studies.rubrics import versions
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.web.api import validated
from groundhog_common.web.forms import read_upload

FIELD_HELP = {
    "key": "Its name in exports and JSON. By default made from `name`.",
    "name": "Its name in tables.",
    "text": "What raters are asked.",
    "about": "Asked of each output, or once of the two.",
    "labels": "One for each point, or for the two ends. Without `last`, a scale has a point for each.",
    "grades": "For a graded preference, weakest first.",
    "not_applicable": "Whether raters may answer that it does not apply.",
}


def question_schema(kind: type[Question]) -> dict[str, Any]:
    schema = kind.model_json_schema()
    for name, field in schema["properties"].items():
        # OpenAPI 3.0 has no `const`, and drf-spectacular would merge the bare enums of fields with one name.
        values = [field.pop("const")] if "const" in field else field.pop("enum", None)
        if values:
            field["allOf"] = [{"enum": values}]
        if name in FIELD_HELP:
            field["description"] = FIELD_HELP[name]
    schema.pop("description", None)
    # A scale works out its own ends.
    return schema | {"required": ["type", *(name for name in schema["required"] if name not in ("first", "last"))]}


@extend_schema_field({"oneOf": [question_schema(kind) for kind in get_args(get_args(AnyQuestion)[0])]}, "Question")
class QuestionField(serializers.JSONField):
    pass


class WholeRubricSerializer(serializers.Serializer):
    outputs = serializers.IntegerField(min_value=1, max_value=2, default=2, help_text="Shown at a time.")
    instructions = serializers.CharField(max_length=20_000, allow_blank=True, default="", help_text="Markdown.")
    questions = serializers.ListField(child=QuestionField(), min_length=1, max_length=MOST_QUESTIONS)
    primary = serializers.CharField(allow_blank=True, default="", help_text="The key of the headline's question.")
    show = serializers.ListField(
        child=serializers.ChoiceField(["reference", "grounding"]), default=list, help_text="Open beside the outputs."
    )
    based_on = serializers.CharField(allow_blank=True, default="", help_text="The published design that it follows.")


class RubricChangeSerializer(WholeRubricSerializer):
    version = serializers.IntegerField(required=False, help_text="If given, refused unless it is the present one.")


class CriterionSerializer(serializers.Serializer):
    key = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=60)
    definition = serializers.CharField(max_length=1000, allow_blank=True, default="")
    labels = serializers.ListField(
        child=serializers.CharField(max_length=1000, allow_blank=True), min_length=2, max_length=MOST_POINTS
    )
    first = serializers.IntegerField(min_value=-1000, max_value=1000, default=0)


class ShortRubricSerializer(serializers.Serializer):
    """The instructions and the scales. A change in this form leaves a study's other questions as they are."""

    instructions = serializers.CharField(max_length=20_000, allow_blank=True)
    criteria = CriterionSerializer(many=True, max_length=MOST_QUESTIONS)  # type: ignore[call-arg]

    def to_representation(self, instance: Rubric) -> dict[str, Any]:
        keyed = zip(scales_of(instance), instance.criteria(), strict=True)
        return {"instructions": instance.instructions, "criteria": [{"key": s.key, **fields} for s, fields in keyed]}


class EarlierVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    since = serializers.DateTimeField()
    replaced_at = serializers.DateTimeField()
    ratings = serializers.IntegerField(help_text="Given under this version.")
    rubric = WholeRubricSerializer()


class RubricHistorySerializer(WholeRubricSerializer):
    version = serializers.IntegerField()
    ratings = serializers.IntegerField(help_text="Given under this version.")
    earlier_versions = EarlierVersionSerializer(many=True)


class PresetSerializer(serializers.Serializer):
    name = serializers.CharField()
    summary = serializers.CharField()
    rubric = WholeRubricSerializer()


EITHER_FORM = PolymorphicProxySerializer("AnyRubric", [RubricChangeSerializer, ShortRubricSerializer], None)


@extend_schema_field(
    {
        "anyOf": [
            {"type": "string", "enum": list(PRESETS)},
            {"$ref": "#/components/schemas/WholeRubric"},
            {"type": "string", "format": "binary"},
        ],
        "description": "A preset's name, or a rubric. In a multipart form the rubric is a file, or JSON text.",
    }
)
class ChosenRubric(serializers.Field):
    def to_internal_value(self, data: Any) -> Rubric:
        try:
            if isinstance(data, UploadedFile):
                return read_rubric_file(read_upload(data))
            if isinstance(data, str) and data.lstrip().startswith("{"):
                return read_rubric_file(File("rubric", data.encode(errors="replace")))
            return preset(data) if isinstance(data, str) else rubric_from(data)
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error


def history(study: Study) -> dict[str, Any]:
    *earlier, present = versions(study)
    rows = [old._asdict() | {"rubric": old.rubric.as_dict()} for old in earlier]
    return study.rubric.as_dict() | {"version": present.version, "ratings": present.ratings, "earlier_versions": rows}


def replacement(request: Request, study: Study) -> tuple[Rubric, int | None]:
    """The rubric in a PUT, and the version that it was made from, if that is known."""
    fields = request.data
    if isinstance(fields, dict) and is_short(fields):
        return rubric_from(validated(ShortRubricSerializer, request), study.rubric), study.rubric_version
    return rubric_from(fields), validated(RubricChangeSerializer, request).get("version")
