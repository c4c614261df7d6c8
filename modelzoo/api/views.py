from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from groundhog_common.web.api import FILE_RESPONSE, NamedViewSet, validated
from groundhog_common.web.api_policy import BoundedJSONParser
from groundhog_common.web.downloads import download, zipped_folder
from modelzoo import stored
from modelzoo.api import serializers as shapes
from modelzoo.corpora import jsonl
from modelzoo.corpora.threads import Filters
from modelzoo.dialogue import SPLITS
from modelzoo.jobs import groups, queue
from modelzoo.models import Corpus, Experiment, Job, Parser, Run, TrainedModel
from modelzoo.views import forms
from modelzoo.views.experiments import experiment_file
from modelzoo.workflows import annotate as annotating
from modelzoo.workflows import (
    artifacts,
    experiment,
    experiment_report,
    generate,
    import_corpus,
    sources,
    train,
    train_parser,
)

STARTS_A_JOB = {202: shapes.JobSerializer}
STARTS_JOBS = {202: shapes.JobSerializer(many=True)}


def all_accepted(jobs: list[Job]) -> Response:
    return Response(shapes.JobSerializer(jobs, many=True).data, 202)


def accepted(job: Job) -> Response:
    job.refresh_from_db()
    return Response(shapes.JobSerializer(job).data, 202)


class Artifacts(NamedViewSet):
    def destroy(self, request: Request, name: str) -> Response:
        """Studies made from it stay whole."""
        artifacts.delete(self.get_object())
        return Response(status=204)


class Corpora(Artifacts):
    queryset = Corpus.objects.filter(ready=True).order_by("pk")
    serializer_class = shapes.CorpusSerializer
    parser_classes = [BoundedJSONParser, MultiPartParser]

    @extend_schema(request=shapes.ImportSerializer, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts an import."""
        fields = validated(shapes.ImportSerializer, request)
        filters = Filters(fields["subreddits"], fields["phrases"])
        return accepted(import_corpus.start_import(fields["name"], fields["files"], fields["public"], filters))

    @extend_schema(request=shapes.AnnotateSerializer, responses=STARTS_JOBS)
    @action(["post"], detail=True, pagination_class=None)
    def annotate(self, request: Request, name: str) -> Response:
        """Starts a job for each layer and shard."""
        fields = {"corpus": self.get_object(), **validated(shapes.AnnotateSerializer, request)}
        return all_accepted(annotating.start_annotation(**forms.annotation_arguments(fields)))

    @extend_schema(
        parameters=[OpenApiParameter("q", description="Words to find."), OpenApiParameter("split", enum=SPLITS)],
        responses=shapes.DialogueSerializer(many=True),
    )
    @action(["get"], detail=True)
    def dialogues(self, request: Request, name: str) -> Response:
        query = request.query_params
        found = stored.search(self.get_object(), query.get("q", ""), query.get("split", ""))
        return self.paged(found, shapes.DialogueSerializer)

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """Dialogue JSONL."""
        return download(jsonl.lines(stored.dialogues_of(self.get_object())), f"{name}.jsonl")


class Models(Artifacts):
    queryset = TrainedModel.objects.filter(ready=True).order_by("pk")
    serializer_class = shapes.TrainedModelSerializer

    @extend_schema(request=shapes.TrainSerializer, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts training."""
        return accepted(train.start_training(**forms.training_arguments(validated(shapes.TrainSerializer, request))))

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """The checkpoint as a zip."""
        return download(zipped_folder(self.get_object().folder, name), f"{name}.zip")


class Runs(Artifacts):
    queryset = Run.objects.filter(ready=True).select_related("corpus").order_by("pk")
    serializer_class = shapes.RunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        """An unfinished run holds its name until it is deleted."""
        return Run.objects.all() if self.action == "destroy" else super().get_queryset()

    @extend_schema(request=shapes.GenerateSerializer, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts generation. With several shards this is the first job, and `started_with` has the others."""
        fields = validated(shapes.GenerateSerializer, request)
        return accepted(generate.start_generation(**forms.generation_arguments(fields))[0])

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """The replies as an outputs file."""
        return download(stored.run_lines(self.get_object()), f"{name}.jsonl")


class Parsers(Artifacts):
    queryset = Parser.objects.filter(ready=True).order_by("pk")
    serializer_class = shapes.ParserSerializer

    @extend_schema(request=shapes.TrainParserSerializer, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts training a discourse parser."""
        fields = validated(shapes.TrainParserSerializer, request)
        encoder = sources.from_web(fields["encoder"])
        return accepted(train_parser.start_parser_training(fields["corpus"], fields["name"], encoder))


class Experiments(Artifacts):
    queryset = Experiment.objects.select_related("corpus").prefetch_related("jobs").order_by("pk")
    serializer_class = shapes.ExperimentSerializer

    @extend_schema(request=shapes.StartExperimentSerializer, responses={202: shapes.ExperimentSerializer})
    def create(self, request: Request) -> Response:
        """Starts training, generation and scoring for each setting and seed."""
        fields = forms.experiment_arguments(validated(shapes.StartExperimentSerializer, request))
        return Response(shapes.ExperimentSerializer(experiment.start_experiment(**fields)).data, 202)

    @extend_schema(request=None, responses={202: shapes.ExperimentSerializer})
    @action(["post"], detail=True)
    def cancel(self, request: Request, name: str) -> Response:
        """Cancels each of its jobs that has not ended."""
        groups.cancel(self.get_object().jobs.all())
        return Response(shapes.ExperimentSerializer(self.get_object()).data, 202)

    @extend_schema(request=None, responses={202: shapes.ExperimentSerializer})
    @action(["post"], detail=True)
    def retry(self, request: Request, name: str) -> Response:
        """Retries each of its jobs that failed or was cancelled."""
        groups.retry(self.get_object().jobs.all())
        return Response(shapes.ExperimentSerializer(self.get_object()).data, 202)

    @extend_schema(
        parameters=[OpenApiParameter("file", str, "path", enum=list(experiment_report.FORMATS.values()))],
        responses=FILE_RESPONSE,
    )
    @action(["get"], detail=True, url_path=r"exports/(?P<file>[^/]+)")
    def exports(self, request: Request, name: str, file: str) -> HttpResponseBase:
        """The tables."""
        return experiment_file(request._request, name, file)


class Jobs(NamedViewSet):
    queryset = Job.objects.select_related("corpus", "model", "run").order_by("-pk")
    serializer_class = shapes.JobSerializer
    lookup_field = "pk"
    lookup_value_regex = r"\d+"

    @extend_schema(responses=shapes.LogLineSerializer(many=True))
    @action(["get"], detail=True)
    def log(self, request: Request, pk: str) -> Response:
        return self.paged(self.get_object().log.order_by("pk"), shapes.LogLineSerializer)

    @extend_schema(request=None, responses=STARTS_A_JOB)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        queue.cancel(self.get_object())
        return accepted(self.get_object())

    @extend_schema(request=None, responses=STARTS_A_JOB)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        queue.retry(self.get_object())
        return accepted(self.get_object())
