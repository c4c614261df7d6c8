from typing import Any

from rest_framework import serializers

from groundhog_common.web.api import Upload
from modelzoo.annotation.layers import DEFAULT_ENCODER, LAYERS
from modelzoo.corpora.jsonl import turn_records
from modelzoo.corpora.public import PUBLIC
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Experiment, Job, LogLine, Parser, Run, StoredDialogue, TrainedModel
from modelzoo.nn.options import INPUTS, PRECISIONS, RECIPES, SETTINGS, STRATEGIES
from modelzoo.systems.applied import ENDPOINT, HUB, TRAINED
from modelzoo.text import amr


def ready(table: Any, **options: Any) -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", queryset=table.objects.filter(ready=True), **options)


def name_of() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)


def optional_number() -> serializers.IntegerField:
    return serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=2**31 - 1)


class CorpusSerializer(serializers.ModelSerializer):
    class Meta:
        model = Corpus
        fields = ("name", "counts", "summary", "report", "created_at")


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
    spec = serializers.SerializerMethodField()
    outcomes = serializers.DictField(source="outcome_counts", child=serializers.IntegerField(), read_only=True)

    class Meta:
        model = Run
        fields = ("name", "corpus", "spec", "facts", "outcomes", "created_at")

    def get_spec(self, run: Run) -> dict[str, Any]:
        return run.spec | {"decoding": run.decoding}


class JobSerializer(serializers.ModelSerializer):
    corpus = name_of()
    model = name_of()
    run = name_of()
    waiting = serializers.SerializerMethodField()
    started_with = serializers.SerializerMethodField(
        help_text="The other jobs of the same request. Its result needs them all."
    )

    class Meta:
        model = Job
        fields = (
            *("id", "kind", "title", "status", "waiting", "stage", "done", "total", "seconds_left", "curve", "error"),
            *("result", "corpus", "model", "run", "started_with", "created_at", "started_at", "finished_at"),
        )

    def get_waiting(self, job: Job) -> str:
        return queue.waiting_reason(job)

    def get_started_with(self, job: Job) -> list[int]:
        return list(job.started_with.values_list("pk", flat=True))


class LogLineSerializer(serializers.ModelSerializer):
    class Meta:
        model = LogLine
        fields = ("text",)


class ImportSerializer(serializers.Serializer):
    name = serializers.CharField()
    files = serializers.ListField(child=Upload(), default=list)
    public = serializers.ChoiceField(list(PUBLIC), default="", allow_blank=True)
    subreddits = serializers.ListField(child=serializers.CharField(), default=list)
    phrases = serializers.ListField(child=serializers.CharField(), default=list)


class AnnotatorsSerializer(serializers.Serializer):
    sentiment_model = serializers.CharField(required=False)
    parser = serializers.CharField(required=False)


class AnnotateSerializer(AnnotatorsSerializer):
    layers = serializers.ListField(child=serializers.ChoiceField(LAYERS), min_length=1)
    amr_model = serializers.CharField(required=False)
    amr_depth = serializers.IntegerField(default=amr.DEPTH)
    shards = serializers.IntegerField(default=1)


class ParserSerializer(serializers.ModelSerializer):
    class Meta:
        model = Parser
        fields = ("name", "spec", "facts", "created_at")


class TrainParserSerializer(serializers.Serializer):
    name = serializers.CharField()
    corpus = ready(Corpus)
    encoder = serializers.CharField(default=DEFAULT_ENCODER)


class ExperimentSerializer(serializers.ModelSerializer):
    corpus = serializers.CharField(source="corpus_name", read_only=True)
    jobs: serializers.Field = serializers.PrimaryKeyRelatedField(many=True, read_only=True)

    class Meta:
        model = Experiment
        fields = ("name", "corpus", "ready", "jobs", "spec", "results", "created_at")


class RecipeSerializer(serializers.Serializer):
    corpus = ready(Corpus)
    recipe = serializers.ChoiceField(list(RECIPES), default="quick")
    steps = optional_number()
    batch_size = optional_number()
    base_model = serializers.CharField(default="", allow_blank=True)
    precision = serializers.ChoiceField(PRECISIONS, default="auto")


class TrainSerializer(RecipeSerializer):
    name = serializers.CharField()
    setting = serializers.ChoiceField([*SETTINGS, "custom"])
    inputs = serializers.ListField(child=serializers.ChoiceField(INPUTS), default=list, help_text="For `custom`.")
    seed = serializers.IntegerField(default=0)
    processes = serializers.IntegerField(default=1)


class StartExperimentSerializer(RecipeSerializer, AnnotatorsSerializer):
    name = serializers.CharField(default="")
    settings = serializers.ListField(child=serializers.ChoiceField(list(SETTINGS)), default=list)
    runs = serializers.ListField(child=ready(Run), default=list)
    seeds = serializers.IntegerField(default=1)
    limit = optional_number()


class GenerateSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.ChoiceField([TRAINED, HUB, ENDPOINT], default=TRAINED)
    model = serializers.CharField()
    prompt = serializers.CharField(default="", help_text="For a hub model or an endpoint.")
    shards = serializers.IntegerField(default=1)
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
