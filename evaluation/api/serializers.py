from rest_framework import serializers

from evaluation.api.rubrics import ChosenRubric, ShortRubricSerializer
from evaluation.importing.roles import ROLES
from evaluation.models import Study, StudyState
from evaluation.models.reasons import ExclusionCategory
from evaluation.studies.options import OPTIONS
from groundhog_common.web.api import Upload


def words_to_hide() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text="Further words to hide.")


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
            *(*OPTIONS, "seed", "hide", "rubric", "report", "created_at"),
        )


class NewStudySerializer(serializers.ModelSerializer):
    name = serializers.CharField()
    files = serializers.ListField(child=Upload(), default=list, help_text="Outputs files; send as multipart.")
    runs = serializers.ListField(child=serializers.CharField(), default=list)
    true_reply = serializers.BooleanField(default=False)
    columns = serializers.ListField(
        child=serializers.CharField(), default=list, help_text=f"Each is NAME=ROLE. Roles: {', '.join(ROLES)}."
    )
    rubric = ChosenRubric(required=False)
    size = serializers.IntegerField(min_value=1, default=None, allow_null=True)
    hide = words_to_hide()

    class Meta:
        model = Study
        fields = ("name", "files", "runs", "true_reply", "columns", "rubric", "size", "hide", *OPTIONS, "seed")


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
    skipped = serializers.IntegerField()
    checks = serializers.IntegerField()
    checks_passed = serializers.IntegerField()
    median_seconds = serializers.FloatField(allow_null=True)
    left_share = serializers.FloatField(source="sides.share", allow_null=True)
    left_share_p = serializers.FloatField(source="sides.p", allow_null=True)


class RatingsFileSerializer(serializers.Serializer):
    file = Upload()
    primary = serializers.CharField(default="", allow_blank=True, max_length=200)
