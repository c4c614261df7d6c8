"""A study's rounds, disagreements and judges."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.links import LinkRoutes
from evaluation.api.serializers import in_the_apis_words, reading_option, take_reading_options
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_JUDGES, FOR_OUTPUTS, parse_choices
from evaluation.importing.outputs.roles import ROLES
from evaluation.importing.ratings.understand import one_file
from evaluation.judges import jobs, uploading
from evaluation.results import disagreements
from evaluation.results.loading import questions_of
from evaluation.studies import adding, rounds, sources, storing_rounds
from groundhog_common.errors import InputError
from groundhog_common.judging import METRICS
from groundhog_common.web.api import Upload, validated
from groundhog_common.web.api_policy import BoundedJSONParser
from groundhog_common.web.forms import read_upload


class RoundSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    kind = serializers.CharField(help_text="first, systems, items or disagreements.")
    size = serializers.IntegerField(help_text="Tasks.")
    systems = serializers.ListField(child=serializers.CharField(), help_text="Those that it added.")
    status = serializers.CharField(allow_blank=True, help_text="Empty for disagreements, which have no test.")


class AdditionSerializer(serializers.Serializer):
    files = serializers.ListField(child=Upload(), default=list, help_text="Outputs files; multipart.")
    runs = serializers.ListField(child=serializers.CharField(), default=list)
    true_reply = serializers.BooleanField(default=False)
    size = serializers.IntegerField(min_value=1, default=None, allow_null=True, help_text="Tasks in each new round.")
    columns = reading_option("column", ROLES)
    encoding = reading_option("encoding")
    header = reading_option("header")
    part = reading_option("part")
    skip = reading_option("skip")
    dry_run = serializers.BooleanField(default=False)


class SaidSerializer(serializers.Serializer):
    detail = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField())


class AgainSerializer(serializers.Serializer):
    extra = serializers.IntegerField(default=1, help_text="More ratings of each.")


class RulingSerializer(serializers.Serializer):
    answer = serializers.JSONField(help_text="The winner's name or `equal`; or else a list, with each output's answer.")


class JudgeSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="judge.pk")
    name = serializers.CharField(source="judge.name")
    source = serializers.JSONField(source="judge.source")  # type: ignore[assignment]
    answers = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Requests, which the next run repeats.")
    outdated = serializers.BooleanField(help_text="Whether the study's questions have changed since.")
    job = serializers.IntegerField(source="judge.job", allow_null=True)


class NewJudgeSerializer(serializers.Serializer):
    file = Upload(default=None, help_text="Verdicts or scores; multipart.")
    model = serializers.CharField(default="", max_length=250, help_text="hub:NAME or endpoint:NAME.")
    metric = serializers.ChoiceField(list(METRICS), default="")
    name = serializers.CharField(default="")
    limit = serializers.IntegerField(min_value=1, max_value=10**6, default=None, allow_null=True, help_text="Tasks.")
    dry_run = serializers.BooleanField(default=False, help_text="For a model or a metric: only counts the requests.")
    columns = reading_option("column")
    encoding = reading_option("encoding")
    header = reading_option("header")
    part = reading_option("part")
    winner = reading_option("winner")


class StartedSerializer(serializers.Serializer):
    detail = serializers.CharField()
    requests = serializers.IntegerField(allow_null=True, help_text="Or replies to score.")
    job = serializers.IntegerField(allow_null=True)


class FurtherRoutes(LinkRoutes):
    @extend_schema(responses=RoundSerializer(many=True))
    @action(["get"], detail=True)
    def rounds(self, request: Request, name: str) -> Response:
        return self.paged(rounds.overview(self.get_object()), RoundSerializer)

    @extend_schema(request=AdditionSerializer, responses={200: SaidSerializer, 201: SaidSerializer})
    @action(["post"], detail=True)
    def add(self, request: Request, name: str) -> Response:
        """Adds systems or items as a new round. With a size alone, they come from the study's unused items."""
        study, fields = self.get_object(), validated(AdditionSerializer, request)
        batch, options = Batch.of(map(read_upload, fields["files"])), take_reading_options(fields, FOR_OUTPUTS)
        files = sources.read_files(batch, options, sources.purpose_of_adding(study.rubric))
        with in_the_apis_words():
            outputs = sources.gather(files, fields["runs"], fields["true_reply"], study.rubric.outputs)
        addition = adding.draft_addition(study, outputs, fields["size"])
        if not fields["dry_run"]:
            storing_rounds.store(addition)
        said = {"detail": " ".join(addition.summary()), "notes": addition.notes}
        return Response(said, 200 if fields["dry_run"] else 201)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True, parser_classes=[BoundedJSONParser])
    def disagreements(self, request: Request, name: str) -> Response:
        """The tasks that raters disagreed on, with their answers to the primary question."""
        study = self.get_object()
        page = self.paginate_queryset(disagreements.disputes(study)) or []
        return self.get_paginated_response([disagreements.as_json(one, study.rubric) for one in page])

    @extend_schema(request=AgainSerializer, responses={201: SaidSerializer})
    @disagreements.mapping.post
    def send_again(self, request: Request, name: str) -> Response:
        """Sends them out for more ratings, which enter no test."""
        study = self.get_object()
        begun = disagreements.send_again(study.pk, validated(AgainSerializer, request)["extra"])
        return Response({"detail": disagreements.sent_sentence(begun, study.rubric), "notes": []}, 201)

    @extend_schema(
        request=RulingSerializer, responses={204: None}, parameters=[OpenApiParameter("number", int, "path")]
    )
    @action(["put"], detail=True, url_path=r"disagreements/(?P<number>\d{1,9})", parser_classes=[BoundedJSONParser])
    def ruling(self, request: Request, name: str, number: str) -> Response:
        """Settles one. It enters no test."""
        study, given = self.get_object(), validated(RulingSerializer, request)["answer"]
        answer = disagreements.answer_from(given, disagreements.task_numbered(study, int(number)), study.rubric)
        disagreements.settle(study, int(number), answer, str(request.user))
        return Response(status=204)

    @extend_schema(operation_id="studies_ruling_destroy", parameters=[OpenApiParameter("number", int, "path")])
    @ruling.mapping.delete
    def unsettle(self, request: Request, name: str, number: str) -> Response:
        disagreements.unsettle(self.get_object(), int(number))
        return Response(status=204)

    @extend_schema(responses=JudgeSerializer(many=True))
    @action(["get"], detail=True)
    def judges(self, request: Request, name: str) -> Response:
        """How well each agrees with the raters is under `results/`."""
        return self.paged(jobs.standings(self.get_object()), JudgeSerializer)

    @extend_schema(request=NewJudgeSerializer, responses=dict.fromkeys((200, 201, 202), StartedSerializer))
    @judges.mapping.post
    def add_judge(self, request: Request, name: str) -> Response:
        """Stores a file's verdicts or scores, or starts a model or a metric as a job."""
        study, fields = self.get_object(), validated(NewJudgeSerializer, request)
        if sum(bool(fields[one]) for one in ("file", "model", "metric")) != 1:
            raise InputError("Give one of `file`, `model` and `metric`.")
        if fields["file"]:
            return Response({"detail": " ".join(self.uploaded(fields)), "requests": None, "job": None}, 201)
        plan = jobs.plan_for(study, fields["model"], fields["metric"], fields["name"], fields["limit"])
        job = None if fields["dry_run"] else jobs.start(study, plan).pk
        return Response({"detail": plan.sentence(study), "requests": plan.requests, "job": job}, 202 if job else 200)

    def uploaded(self, fields: dict[str, Any]) -> list[str]:
        if fields["dry_run"] or fields["limit"]:
            raise InputError("`dry_run` and `limit` are for a model or a metric.")
        study, file = self.get_object(), one_file(Batch.of([read_upload(fields["file"])]))
        choices = parse_choices(take_reading_options(fields, FOR_JUDGES), [file])
        with in_the_apis_words():
            return uploading.upload(study, questions_of(study), file, choices, fields["name"])

    @extend_schema(parameters=[OpenApiParameter("pk", int, "path")])
    @action(["delete"], detail=True, url_path=r"judges/(?P<pk>\d{1,18})")
    def judge(self, request: Request, name: str, pk: str) -> Response:
        """Removes it, with its answers."""
        jobs.remove(get_object_or_404(self.get_object().judges, pk=pk))
        return Response(status=204)
