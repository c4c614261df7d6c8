"""A practice task in the API."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evaluation.questions.answers import Answers
from evaluation.questions.base import EACH
from evaluation.questions.rubric import Rubric
from evaluation.stats.records import EQUAL, A, B
from evaluation.studies.practice import written_conversation
from groundhog_common.errors import InputError

PREFERENCES = {"a": A, "equal": EQUAL, "b": B}


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "object"}}]})
class Thread(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        return data if isinstance(data, list) else serializers.CharField(allow_blank=True).run_validation(data)


@extend_schema_field({"oneOf": [{"type": "string", "enum": list(PREFERENCES)}, {"type": "object"}]})
class Expected(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        if (isinstance(data, dict) and data) or (isinstance(data, str) and data in PREFERENCES):
            return data
        raise serializers.ValidationError("Give `a`, `b` or `equal`, or an object of answers by question key.")


class PracticeSerializer(serializers.Serializer):
    context = Thread(default="", help_text="Lines of `Name: text`, turns or chat messages.")  # type: ignore[assignment]
    replies = serializers.ListField(child=serializers.CharField(), default=list, max_length=2, help_text="One or two.")
    reply_a = serializers.CharField(required=False, help_text="With `reply_b`, in place of `replies`.")
    reply_b = serializers.CharField(required=False)
    conversations = serializers.ListField(child=Thread(), default=list, max_length=2, help_text="In place of replies.")
    speaker = serializers.CharField(default="", allow_blank=True, help_text="Who is judged in the conversations.")
    reference = serializers.CharField(default="", allow_blank=True)
    grounding = serializers.CharField(default="", allow_blank=True)
    expected = Expected(help_text="The preference, or answers by key. For each of two outputs, a list of two.")
    feedback = serializers.CharField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        named = [attrs[field] for field in ("reply_a", "reply_b") if field in attrs]
        conversations = [written_conversation(one, attrs["speaker"]) for one in attrs["conversations"]]
        given = [contents for contents in (named, attrs["replies"], conversations) if contents]
        if len(given) != 1:
            raise InputError("Give one of these: `replies`, `reply_a` and `reply_b`, or `conversations`.")
        return attrs | {"contents": given[0]}


def expected_answers(given: str | dict[str, Any], rubric: Rubric) -> Answers:
    """As they are stored, where a preference is a number and an answer about one output is in a list."""
    if isinstance(given, str):
        if rubric.lead_preference is None:
            key = rubric.primary_question.key
            raise InputError(f'This study asks for no preference. Give `expected` by key, as in {{"{key}": ANSWER}}.')
        return {rubric.lead_preference.key: PREFERENCES[given]}
    answers = dict(given)
    for question in rubric.questions:
        answer = given.get(question.key)
        if question in rubric.preferences and isinstance(answer, str):
            answers[question.key] = PREFERENCES.get(answer, answer)
        elif question.key in given and question.about == EACH and rubric.outputs == 1:
            answers[question.key] = [answer]
    return answers
