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
from modelzoo.api import options, serializers
from modelzoo.corpora import jsonl
from modelzoo.dialogue import SPLITS
from modelzoo.jobs import groups, queue
from modelzoo.models import Corpus, Experiment, Job, Parser, Run, TrainedModel
from modelzoo.views.experiments import experiment_file
from modelzoo.workflows import (
    annotate,
    artifacts,
    experiment,
    experiment_report,
    generate,
    import_corpus,
    train,
    train_parser,
)

STARTS_A_JOB = {202: serializers.JobSerializer}
STARTS_JOBS = {202: serializers.JobSerializer(many=True)}


def all_accepted(jobs: list[Job]) -> Response:
    return Response(serializers.JobSerializer(jobs, many=True).data, 202)


def accepted(job: Job) -> Response:
    job.refresh_from_db()
    return Response(serializers.JobSerializer(job).data, 202)


class Artifacts(NamedViewSet):
    def destroy(self, request: Request, name: str) -> Response:
        """Studies made from it stay whole."""
        artifacts.delete(self.get_object())
        return Response(status=204)


class Corpora(Artifacts):
    queryset = Corpus.objects.filter(ready=True).order_by("pk")
    serializer_class = serializers.CorpusSerializer
    parser_classes = [BoundedJSONParser, MultiPartParser]

    @extend_schema(request=options.ImportRequest, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts an import."""
        fields = validated(options.ImportRequest, request)
        return accepted(import_corpus.start(import_corpus.Options.read(fields)))

    @extend_schema(request=options.AnnotateRequest, responses=STARTS_JOBS)
    @action(["post"], detail=True, pagination_class=None)
    def annotate(self, request: Request, name: str) -> Response:
        """Starts a job for each layer and shard."""
        fields = {"corpus": self.get_object(), **validated(options.AnnotateRequest, request)}
        return all_accepted(annotate.start(annotate.Options.read(fields)))

    @extend_schema(
        parameters=[OpenApiParameter("q", description="Words to find."), OpenApiParameter("split", enum=SPLITS)],
        responses=serializers.DialogueSerializer(many=True),
    )
    @action(["get"], detail=True)
    def dialogues(self, request: Request, name: str) -> Response:
        query = request.query_params
        found = stored.search(self.get_object(), query.get("q", ""), query.get("split", ""))
        return self.paged(found, serializers.DialogueSerializer)

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """Dialogue JSONL."""
        return download(jsonl.lines(stored.dialogues_of(self.get_object())), f"{name}.jsonl")


class Models(Artifacts):
    queryset = TrainedModel.objects.filter(ready=True).order_by("pk")
    serializer_class = serializers.TrainedModelSerializer

    @extend_schema(request=options.TrainRequest, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts training."""
        fields = validated(options.TrainRequest, request)
        return accepted(train.start(train.Options.read(fields)))

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """The checkpoint as a zip."""
        return download(zipped_folder(self.get_object().folder, name), f"{name}.zip")


class Runs(Artifacts):
    queryset = Run.objects.filter(ready=True).select_related("corpus").order_by("pk")
    serializer_class = serializers.RunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        """An unfinished run holds its name until it is deleted."""
        return Run.objects.all() if self.action == "destroy" else super().get_queryset()

    @extend_schema(request=options.GenerateRequest, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts generation. With several shards this is the first job, and `started_with` has the others."""
        fields = validated(options.GenerateRequest, request)
        return accepted(generate.start(generate.Options.read(fields))[0])

    @extend_schema(responses=FILE_RESPONSE)
    @action(["get"], detail=True)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """The replies as an outputs file."""
        return download(stored.run_lines(self.get_object()), f"{name}.jsonl")


class Parsers(Artifacts):
    queryset = Parser.objects.filter(ready=True).order_by("pk")
    serializer_class = serializers.ParserSerializer

    @extend_schema(request=options.TrainParserRequest, responses=STARTS_A_JOB)
    def create(self, request: Request) -> Response:
        """Starts training a discourse parser."""
        fields = validated(options.TrainParserRequest, request)
        return accepted(train_parser.start(train_parser.Options.read(fields)))


class Experiments(Artifacts):
    queryset = Experiment.objects.select_related("corpus").prefetch_related("jobs").order_by("pk")
    serializer_class = serializers.ExperimentSerializer

    @extend_schema(request=options.ExperimentRequest, responses={202: serializers.ExperimentSerializer})
    def create(self, request: Request) -> Response:
        """Starts training, generation and scoring for each setting and seed."""
        started = experiment.start(experiment.Options.read(validated(options.ExperimentRequest, request)))
        return Response(serializers.ExperimentSerializer(started).data, 202)

    @extend_schema(request=None, responses={202: serializers.ExperimentSerializer})
    @action(["post"], detail=True)
    def cancel(self, request: Request, name: str) -> Response:
        """Cancels each of its jobs that has not ended."""
        groups.cancel(self.get_object().jobs.all())
        return Response(serializers.ExperimentSerializer(self.get_object()).data, 202)

    @extend_schema(request=None, responses={202: serializers.ExperimentSerializer})
    @action(["post"], detail=True)
    def retry(self, request: Request, name: str) -> Response:
        """Retries each of its jobs that failed or was cancelled."""
        groups.retry(self.get_object().jobs.all())
        return Response(serializers.ExperimentSerializer(self.get_object()).data, 202)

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
    serializer_class = serializers.JobSerializer
    lookup_field = "pk"
    lookup_value_regex = r"\d+"

    @extend_schema(responses=serializers.LogLineSerializer(many=True))
    @action(["get"], detail=True)
    def log(self, request: Request, pk: str) -> Response:
        return self.paged(self.get_object().log.order_by("pk"), serializers.LogLineSerializer)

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
