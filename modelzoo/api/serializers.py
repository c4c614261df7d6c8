from typing import Any

from rest_framework import serializers

from groundhog_web.core.api import Upload
from modelzoo.corpora.jsonl import turn_records
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, LogLine, Run, StoredDialogue, TrainedModel
from modelzoo.nn.options import INPUTS, PRECISIONS, RECIPES, SETTINGS, STRATEGIES


def ready(table: Any, **options: Any) -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", queryset=table.objects.filter(ready=True), **options)


def name_of() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)


def optional_number() -> serializers.IntegerField:
    return serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=2**31 - 1)


class CorpusSerializer(serializers.ModelSerializer):
    class Meta:
        model = Corpus
        fields = ("name", "counts", "report", "created_at")


class DialogueSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="key")
    turns = serializers.SerializerMethodField()

    class Meta:
        model = StoredDialogue
        fields = ("id", "thread", "split", "title", "grounding", "turns")

    def get_turns(self, row: StoredDialogue) -> list[dict]:
        return turn_records(row.as_dialogue().turns)


class TrainedModelSerializer(serializers.ModelSerializer):
    class Meta:
        model = TrainedModel
        fields = ("name", "spec", "facts", "created_at")


class RunSerializer(serializers.ModelSerializer):
    corpus = name_of()

    class Meta:
        model = Run
        fields = ("name", "corpus", "spec", "facts", "created_at")


class JobSerializer(serializers.ModelSerializer):
    corpus = name_of()
    model = name_of()
    run = name_of()
    waiting = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = (
            *("id", "kind", "title", "status", "waiting", "stage", "done", "total", "seconds_left", "curve", "error"),
            *("result", "corpus", "model", "run", "created_at", "started_at", "finished_at"),
        )

    def get_waiting(self, job: Job) -> str:
        return queue.waiting_reason(job)


class LogLineSerializer(serializers.ModelSerializer):
    class Meta:
        model = LogLine
        fields = ("text",)


class ImportSerializer(serializers.Serializer):
    name = serializers.CharField()
    files = serializers.ListField(child=Upload(), min_length=1)


class RecipeSerializer(serializers.Serializer):
    corpus = ready(Corpus)
    recipe = serializers.ChoiceField(list(RECIPES), default="quick")
    steps = optional_number()
    base_model = serializers.CharField(default="", allow_blank=True)
    precision = serializers.ChoiceField(PRECISIONS, default="auto")


class TrainSerializer(RecipeSerializer):
    name = serializers.CharField()
    setting = serializers.ChoiceField([*SETTINGS, "custom"])
    inputs = serializers.ListField(child=serializers.ChoiceField(INPUTS), default=list, help_text="For `custom`.")
    seed = serializers.IntegerField(default=0)


class GenerateSerializer(serializers.Serializer):
    name = serializers.CharField()
    model = ready(TrainedModel)
    corpus = ready(Corpus)
    limit = optional_number()
    strategy = serializers.ChoiceField(STRATEGIES, default="greedy")
    beams = optional_number()
    top_k = optional_number()
    temperature = serializers.FloatField(default=None, allow_null=True)
    seed = optional_number()
    no_repeat_ngram = optional_number()
    max_tokens = optional_number()
    precision = serializers.ChoiceField(PRECISIONS, default="auto")
