from typing import Any

from rest_framework import serializers

from evaluation.importing.roles import ROLES
from evaluation.models import Study, StudyState
from evaluation.models.reasons import ExclusionCategory
from evaluation.questions.base import key_for
from evaluation.questions.rubric import MOST_QUESTIONS, Rubric, read_rubric
from evaluation.stats.records import EQUAL, A, B
from evaluation.studies.options import OPTIONS
from groundhog_common.web.api import Upload

PREFERENCES = {"a": A, "equal": EQUAL, "b": B}


def words_to_hide() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text="Further words to hide.")


class CriterionSerializer(serializers.Serializer):
    key = serializers.SerializerMethodField()
    name = serializers.CharField(max_length=60)
    definition = serializers.CharField(max_length=1000, allow_blank=True, default="")
    labels = serializers.ListField(child=serializers.CharField(max_length=200), min_length=2, max_length=10)
    first = serializers.IntegerField(min_value=0, max_value=1, default=0)

    def get_key(self, criterion: dict[str, Any]) -> str:
        return key_for(criterion["name"])


class RubricSerializer(serializers.Serializer):
    instructions = serializers.CharField(max_length=20_000, allow_blank=True)
    criteria = CriterionSerializer(many=True, max_length=MOST_QUESTIONS)  # type: ignore[call-arg]

    def validate(self, attrs: dict[str, Any]) -> Rubric:
        return read_rubric(attrs)


class StudySerializer(serializers.ModelSerializer):
    systems: serializers.Field = serializers.SlugRelatedField(slug_field="name", many=True, read_only=True)
    rubric = RubricSerializer(read_only=True)
    report = serializers.ListField(child=serializers.CharField(), read_only=True)
    hide = serializers.ListField(child=serializers.CharField(), read_only=True)
    pair_count = serializers.IntegerField(source="task_count", read_only=True)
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
    size = serializers.IntegerField(min_value=1, default=None, allow_null=True)
    hide = words_to_hide()

    class Meta:
        model = Study
        fields = ("name", "files", "runs", "true_reply", "columns", "size", "hide", *OPTIONS, "seed")


class StudyChangeSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField([StudyState.OPEN, StudyState.PAUSED, StudyState.CLOSED], required=False)

    class Meta:
        model = Study
        fields = ("state", *OPTIONS)


class CopySerializer(serializers.Serializer):
    name = serializers.CharField()
    size = serializers.IntegerField(min_value=1, max_value=1_000_000, default=None, allow_null=True)
    hide = words_to_hide()


class PracticeSerializer(serializers.Serializer):
    context = serializers.CharField()  # type: ignore[assignment]
    reply_a = serializers.CharField()
    reply_b = serializers.CharField()
    expected = serializers.ChoiceField(list(PREFERENCES))
    feedback = serializers.CharField()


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
