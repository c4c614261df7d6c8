from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rest_framework import serializers

from evaluation.api.rubrics import ChosenRubric, ShortRubricSerializer
from evaluation.importing import choices
from evaluation.importing.doubts import Unsure
from evaluation.importing.outputs.roles import ROLES
from evaluation.importing.ratings.roles import ROLES as RATING_ROLES
from evaluation.models import Study, StudyState
from evaluation.models.reasons import ExclusionCategory
from evaluation.studies.options import OPTIONS
from groundhog_common.errors import InputError
from groundhog_common.web.api import Upload


@contextmanager
def in_the_apis_words() -> Iterator[None]:
    try:
        yield
    except Unsure as unsure:
        how = "Send each argument in the field of its option's name; for --column it is `columns`."
        raise InputError(f"{unsure}\n{how}") from unsure


def words_to_hide() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text="Further words to hide.")


def reading_option(name: str, roles: Iterable[str] = ()) -> serializers.ListField:
    option = choices.OPTIONS[name]
    said = f"Each is {option.shape}: {option.help}." + (f" Roles: {', '.join(roles)}." if roles else "")
    return serializers.ListField(child=serializers.CharField(), default=list, help_text=said)


def take_reading_options(fields: dict[str, Any], names: Iterable[str]) -> dict[str, list[str]]:
    return {name: fields.pop(choices.OPTIONS[name].field) for name in names}


class StudySerializer(serializers.ModelSerializer):
    systems: serializers.Field = serializers.SlugRelatedField(slug_field="name", many=True, read_only=True)
    rubric = ShortRubricSerializer(read_only=True, help_text="Its instructions and scales. `rubric/` has all of it.")
    report = serializers.ListField(child=serializers.CharField(), read_only=True)
    hide = serializers.ListField(child=serializers.CharField(), read_only=True)
    pair_count = serializers.IntegerField(
        source="task_count", read_only=True, help_text="Tasks: pairs, or single outputs."
    )
    complete = serializers.BooleanField(read_only=True)

    class Meta:
        model = Study
        fields = (
            *("name", "state", "complete", "systems", "pair_count", "places", "places_filled", "practice_count"),
            *("round_count", *OPTIONS, "find_best", "seed", "hide", "rubric", "report", "created_at"),
        )


class NewStudySerializer(serializers.ModelSerializer):
    name = serializers.CharField()
    files = serializers.ListField(
        child=Upload(), default=list, help_text="Outputs files, or a folder as a zip; multipart."
    )
    runs = serializers.ListField(child=serializers.CharField(), default=list)
    true_reply = serializers.BooleanField(default=False)
    columns = reading_option("column", ROLES)
    encoding = reading_option("encoding")
    header = reading_option("header")
    part = reading_option("part")
    skip = reading_option("skip")
    dry_run = serializers.BooleanField(default=False, help_text="Answers with how the files are read; stores nothing.")
    rubric = ChosenRubric(required=False)
    size = serializers.IntegerField(min_value=1, default=None, allow_null=True)
    hide = words_to_hide()

    class Meta:
        model = Study
        fields = (
            *("name", "files", "runs", "true_reply", "columns", "encoding", "header", "part", "skip", "dry_run"),
            *("rubric", "size", "hide", *OPTIONS, "find_best", "seed"),
        )


class FileRolesSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    roles = serializers.DictField(child=serializers.CharField())


class DryRunSerializer(serializers.Serializer):
    files = FileRolesSerializer(many=True)
    systems = serializers.ListField(child=serializers.CharField())
    pair_count = serializers.IntegerField()
    report = serializers.ListField(child=serializers.CharField())
    first_task = serializers.CharField()


class StudyChangeSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField([StudyState.OPEN, StudyState.PAUSED, StudyState.CLOSED], required=False)

    class Meta:
        model = Study
        fields = ("state", *OPTIONS)


class CopySerializer(serializers.Serializer):
    name = serializers.CharField()
    size = serializers.IntegerField(min_value=1, max_value=1_000_000, default=None, allow_null=True)
    hide = words_to_hide()


class InvitationSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField(), min_length=1)


class ExclusionSerializer(serializers.Serializer):
    category = serializers.ChoiceField(
        ExclusionCategory.choices, default=ExclusionCategory.OTHER, help_text="Published."
    )
    reason = serializers.CharField(default="", help_text="Never published. Needed where the category is `other`.")


class RenameSerializer(serializers.Serializer):
    name = serializers.CharField()


class RaterSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="rater.pk")
    name = serializers.CharField(source="rater.name")
    link = serializers.CharField(allow_null=True)
    revoked = serializers.BooleanField(source="rater.revoked")
    exclusion = serializers.CharField(source="rater.exclusion", allow_blank=True)
    rated = serializers.IntegerField(source="rater.rated")
    skipped = serializers.IntegerField(source="tally.skipped")
    checks = serializers.IntegerField(source="tally.checks")
    checks_passed = serializers.IntegerField(source="tally.checks_passed")
    median_seconds = serializers.FloatField(source="tally.median_seconds", allow_null=True)
    left_share = serializers.FloatField(source="sides.share", allow_null=True)
    left_share_p = serializers.FloatField(source="sides.p", allow_null=True)
    outcome = serializers.CharField(help_text="invited, at work, left, finished or screened out.")
    platform_id = serializers.CharField(source="rater.platform_id", allow_blank=True)
    consented_at = serializers.DateTimeField(source="rater.consented_at", allow_null=True)
    share = serializers.IntegerField(source="rater.share", allow_null=True)
    minutes = serializers.FloatField(allow_null=True, help_text="From their first page to their last.")


class NoticeSerializer(serializers.Serializer):
    detail = serializers.CharField()


class RatingsFileSerializer(serializers.Serializer):
    file = Upload()
    primary = serializers.CharField(default="", allow_blank=True, max_length=200)
    by = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=20, help_text="Columns to slice by."
    )
    judges = serializers.ListField(child=Upload(), default=list, max_length=20, help_text="Verdicts or scores.")
    epsilon = serializers.FloatField(default=None, allow_null=True, help_text="For the alternative annotator test.")
    columns = reading_option("column", RATING_ROLES)
    encoding = reading_option("encoding")
    header = reading_option("header")
    part = reading_option("part")
    winner = reading_option("winner")
    rater_case = reading_option("rater-case")
