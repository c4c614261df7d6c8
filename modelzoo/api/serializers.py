from typing import Any

from rest_framework import serializers

from modelzoo.corpora.jsonl import turn_records
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Experiment, Job, LogLine, Parser, Run, StoredDialogue, TrainedModel


def name_of() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)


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


class ParserSerializer(serializers.ModelSerializer):
    class Meta:
        model = Parser
        fields = ("name", "spec", "facts", "created_at")


class ExperimentSerializer(serializers.ModelSerializer):
    corpus = serializers.CharField(source="corpus_name", read_only=True)
    jobs: serializers.Field = serializers.PrimaryKeyRelatedField(many=True, read_only=True)

    class Meta:
        model = Experiment
        fields = ("name", "corpus", "ready", "jobs", "spec", "results", "created_at")
