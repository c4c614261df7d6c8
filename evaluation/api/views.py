from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from evaluation.api import rubrics
from evaluation.api import serializers as shapes
from evaluation.api.further import FurtherRoutes
from evaluation.api.practice import PracticeSerializer, expected_answers
from evaluation.api.serializers import in_the_apis_words
from evaluation.collecting import changes
from evaluation.export import downloads, reports
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_OUTPUTS, FOR_RATINGS, parse_choices
from evaluation.importing.overview import Overview
from evaluation.importing.ratings.understand import understand_ratings
from evaluation.models import Rater, Study
from evaluation.questions.presets import DEFAULT, PRESETS, preset
from evaluation.raters import erasure, exclusion, invitations, quality, roster
from evaluation.results.files import file_results, ratings_and_judges
from evaluation.studies import create, deleting, drafts, lifecycle, practice, sources
from evaluation.studies.copy import copy_study
from evaluation.studies.rubrics import change_rubric
from groundhog_common.web.api import FILE_RESPONSE, validated
from groundhog_common.web.api_policy import BoundedJSONParser
from groundhog_common.web.forms import read_upload

ASKED_OF_RESULTS = [
    OpenApiParameter("by", many=True, description="A tag, `context_length` or `reply_length`, to slice by."),
    OpenApiParameter("epsilon", float, description="For the alternative annotator test."),
]


class Studies(FurtherRoutes):
    queryset = Study.objects.listed().order_by("pk").prefetch_related("systems")
    serializer_class = shapes.StudySerializer
    parser_classes = [BoundedJSONParser, MultiPartParser]

    def get_object(self) -> Study:
        return changes.whole(super().get_object())

    def shown(self, study: Study, status: int = 200) -> Response:
        return Response(shapes.StudySerializer(changes.whole(Study.objects.get(pk=study.pk))).data, status)

    @extend_schema(
        request=shapes.NewStudySerializer, responses={200: shapes.DryRunSerializer, 201: shapes.StudySerializer}
    )
    def create(self, request: Request) -> Response:
        """Opens a study from outputs files, runs or both."""
        fields = validated(shapes.NewStudySerializer, request)
        rubric = fields.pop("rubric", preset(DEFAULT))
        batch, runs = Batch.of(map(read_upload, fields.pop("files"))), fields.pop("runs")
        options = shapes.take_reading_options(fields, FOR_OUTPUTS)
        files = sources.read_files(batch, options, sources.purpose_of(rubric, runs))
        with in_the_apis_words():
            outputs = sources.gather(files, runs, fields.pop("true_reply"), rubric.outputs)
        if not fields.pop("dry_run"):
            return self.shown(create.create_study(outputs=outputs, rubric=rubric, **fields), 201)
        drafts.check_name_is_free(fields["name"])
        draft = create.draft_study(outputs=outputs, rubric=rubric, **fields)
        found = {
            "files": [Overview.of(reading) for reading in files.readings],
            "systems": [system.name for system in draft.systems],
            "pair_count": len(draft.tasks),
            "report": draft.study.report,
            "first_task": "\n".join(draft.first_task_lines()),
        }
        return Response(shapes.DryRunSerializer(found).data)

    @extend_schema(request=shapes.StudyChangeSerializer)
    def partial_update(self, request: Request, name: str) -> Response:
        """Changes settings, or pauses, closes or opens the study."""
        study, fields = self.get_object(), validated(shapes.StudyChangeSerializer, request, partial=True)
        return self.shown(lifecycle.change_options(study.pk, **fields))

    @extend_schema(parameters=[OpenApiParameter("confirm", description="The study's name, if it has ratings.")])
    def destroy(self, request: Request, name: str) -> Response:
        deleting.delete_study(self.get_object().pk, request.query_params.get("confirm", ""))
        return Response(status=204)

    @extend_schema(responses=rubrics.RubricHistorySerializer)
    @action(["get"], detail=True, parser_classes=[BoundedJSONParser])
    def rubric(self, request: Request, name: str) -> Response:
        """The whole rubric, and its earlier versions."""
        return Response(rubrics.history(self.get_object()))

    @extend_schema(request=rubrics.EITHER_FORM)
    @rubric.mapping.put
    def replace_rubric(self, request: Request, name: str) -> Response:
        """Replaces the rubric. Once there is a rating, only the instructions and the questions' text may differ."""
        study = self.get_object()
        return self.shown(change_rubric(study.pk, *rubrics.replacement(request, study)))

    @extend_schema(request=shapes.CopySerializer, responses={201: shapes.StudySerializer})
    @action(["post"], detail=True)
    def copy(self, request: Request, name: str) -> Response:
        return self.shown(copy_study(self.get_object(), **validated(shapes.CopySerializer, request)), 201)

    @extend_schema(request=PracticeSerializer, responses={201: shapes.StudySerializer})
    @action(["post"], detail=True)
    def practice(self, request: Request, name: str) -> Response:
        """Adds a practice task."""
        study, fields = self.get_object(), validated(PracticeSerializer, request)
        scene = practice.written_scene(fields["context"], fields["reference"], fields["grounding"])
        expected = expected_answers(fields["expected"], study.rubric)
        practice.add_practice(study, scene, fields["contents"], expected, fields["feedback"])
        return self.shown(study, 201)

    @extend_schema(parameters=ASKED_OF_RESULTS, responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def results(self, request: Request, name: str) -> Response:
        """The results JSON that docs/formats.md describes."""
        return Response(reports.as_json(downloads.results_asked_for(self.get_object(), request.query_params)))

    @extend_schema(
        parameters=[
            OpenApiParameter("file", str, "path", enum=downloads.STUDY_FILES),
            OpenApiParameter("amount", description="For bonus.txt, such as 1.50."),
            *ASKED_OF_RESULTS,
        ],
        responses=FILE_RESPONSE,
    )
    @action(["get"], detail=True, url_path=r"exports/(?P<file>[^/]+)")
    def exports(self, request: Request, name: str, file: str) -> HttpResponseBase:
        """Ratings, training data, judges' answers, tables, a figure, raters, the reporting sheets, or the zip."""
        return downloads.study_file(self.get_object(), file, request.query_params)


@extend_schema(parameters=[OpenApiParameter("name", str, "path")])
class Raters(GenericViewSet):
    queryset = Rater.objects.none()
    serializer_class = shapes.RaterSerializer
    lookup_value_regex = r"\d+"

    def study(self) -> Study:
        return changes.whole(get_object_or_404(Study.objects.listed(), name=self.kwargs["name"]))

    def rater(self) -> Rater:
        return get_object_or_404(self.study().raters, pk=self.kwargs["pk"])

    def rows(self, wanted: list[Rater]) -> Any:
        return shapes.RaterSerializer(quality.rater_reports(self.study(), wanted), many=True).data

    @extend_schema(
        parameters=[
            OpenApiParameter("show", enum=list(roster.SHOWS)),
            OpenApiParameter("search", description="A part of a name, or several ids."),
            OpenApiParameter("sort", description=f"{', '.join(roster.BY_FIELD | roster.BY_TALLY)}; with `-` reversed."),
        ]
    )
    def list(self, request: Request, name: str) -> Response:
        study, asked = self.study(), request.query_params.dict()
        page = self.paginate_queryset(roster.in_order(study, roster.matching(study, asked), asked.get("sort", "")))
        return self.get_paginated_response(self.rows(list(page or [])))

    @extend_schema(request=shapes.RenameSerializer)
    def partial_update(self, request: Request, name: str, pk: str) -> Response:
        """Renames the rater. Their link and ratings stay."""
        invitations.rename(self.rater(), validated(shapes.RenameSerializer, request)["name"])
        return Response(self.rows([self.rater()])[0])

    def destroy(self, request: Request, name: str, pk: str) -> Response:
        """Removes a rater who has answered no task."""
        invitations.remove(self.rater())
        return Response(status=204)

    @extend_schema(request=shapes.InvitationSerializer, responses=shapes.RaterSerializer(many=True))
    @action(["post"], detail=False, pagination_class=None)
    def invite(self, request: Request, name: str) -> Response:
        """Gives each name a link. A revoked rater gets a new one."""
        return Response(self.rows(invitations.invite(self.study(), **validated(shapes.InvitationSerializer, request))))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def revoke(self, request: Request, name: str, pk: str) -> Response:
        """Ends the link. The ratings still count."""
        invitations.revoke(self.rater())
        return Response(self.rows([self.rater()])[0])

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="let-in")
    def let_in(self, request: Request, name: str, pk: str) -> Response:
        """Gives a revoked rater a new link, also one who joined by the open link."""
        invitations.let_back_in(self.rater())
        return Response(self.rows([self.rater()])[0])

    @extend_schema(request=shapes.ExclusionSerializer)
    @action(["post"], detail=True)
    def exclude(self, request: Request, name: str, pk: str) -> Response:
        """Takes the rater's ratings out of the results, and returns their tasks to the queue."""
        exclusion.exclude(self.rater(), by=str(request.user), **validated(shapes.ExclusionSerializer, request))
        return Response(self.rows([self.rater()])[0])

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def restore(self, request: Request, name: str, pk: str) -> Response:
        """Undoes an exclusion."""
        exclusion.set_exclusion(self.rater(), "", str(request.user))
        return Response(self.rows([self.rater()])[0])

    @extend_schema(request=None, responses=shapes.NoticeSerializer)
    @action(["post"], detail=True)
    def erase(self, request: Request, name: str, pk: str) -> Response:
        """Deletes the rater's id, questionnaire, comments and ratings for good, and leaves a count."""
        return Response({"detail": erasure.erase(self.rater())})


class Presets(GenericAPIView):
    serializer_class = rubrics.PresetSerializer

    @extend_schema(operation_id="presets_list", responses=rubrics.PresetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The rubrics that come with GroundHog. They follow the published designs in our own words."""
        rows = [{"name": name, "summary": text, "rubric": preset(name).as_dict()} for name, text in PRESETS.items()]
        return self.get_paginated_response(self.paginate_queryset(rows))


class Analyze(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.RatingsFileSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> Response:
        """The results JSON for a ratings file. Nothing is stored."""
        fields = validated(shapes.RatingsFileSerializer, request)
        file, *judges = ratings_and_judges([read_upload(one) for one in (fields["file"], *fields["judges"])])
        choices = parse_choices(shapes.take_reading_options(fields, FOR_RATINGS), [file, *judges])
        with in_the_apis_words():
            reading = understand_ratings(file, choices)
            results = file_results(reading, choices, fields["primary"], fields["by"], judges, fields["epsilon"])
        return Response(reports.as_json(results))
