from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from groundhog_common import limits
from groundhog_common.text import counted
from modelzoo.dialogue import SPLITS, Dialogue, LabelledTurn
from modelzoo.nn.answers import MISSING, Outcome
from modelzoo.specs import (
    AnnotatorChoice,
    ExperimentSpec,
    ParserSpec,
    RunSpec,
    TrainingFacts,
    TrainingSpec,
    read_annotators,
)
from modelzoo.systems.applied import as_applied


class Artifact(models.Model):
    """Something a job makes. Its row reserves the name at once, and is listed only when `ready`."""

    name = models.CharField(max_length=limits.NAME_CHARACTERS, unique=True)
    ready = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Corpus(Artifact):
    report = models.JSONField(default=list)
    counts = models.JSONField(default=dict)  # by split: dialogues, threads and targets
    summary = models.JSONField(default=dict)  # the sum of annotation.layers.tally over its dialogues
    annotators = models.JSONField(default=dict)  # by layer: the last one used

    @property
    def last_annotators(self) -> dict[str, AnnotatorChoice]:
        return read_annotators(self.annotators)

    @property
    def splits(self) -> list[tuple[str, dict[str, int]]]:
        return [(split, self.counts[split]) for split in SPLITS]


class StoredDialogue(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="dialogues")
    key = models.TextField()
    thread = models.TextField()
    split = models.CharField(max_length=5)
    turn_count = models.PositiveIntegerField()
    title = models.TextField()
    search_text = models.TextField()
    turns = models.JSONField()
    grounding = models.TextField()
    grounding_by = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="one_dialogue_per_id")]
        indexes = [models.Index(fields=["corpus", "split"]), models.Index(fields=["corpus", "thread"])]

    def as_dialogue(self) -> Dialogue:
        turns = tuple(LabelledTurn(**turn) for turn in self.turns)
        return Dialogue(self.key, self.thread, turns, self.title, self.grounding, self.split, self.grounding_by or None)


class TrainedModel(Artifact):
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="trained_models")
    spec = models.JSONField()  # what was asked for
    facts = models.JSONField(default=dict)  # what came of it

    @property
    def asked(self) -> TrainingSpec:
        return TrainingSpec.from_dict(self.spec)

    @property
    def trained(self) -> TrainingFacts:
        return TrainingFacts(**self.facts)

    @property
    def folder(self) -> Path:
        return settings.HOME / "models" / str(self.pk)


class Parser(Artifact):
    """A discourse parser."""

    spec = models.JSONField()
    facts = models.JSONField(default=dict)

    @property
    def asked(self) -> ParserSpec:
        return ParserSpec(**self.spec)

    @property
    def folder(self) -> Path:
        return settings.HOME / "parsers" / str(self.pk)


class Experiment(Artifact):
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="experiments")
    spec = models.JSONField()
    results = models.JSONField(default=dict)  # a scoring.results.Results

    @property
    def asked(self) -> ExperimentSpec:
        return ExperimentSpec.from_dict(self.spec)

    @property
    def corpus_name(self) -> str:
        """Deleting a corpus leaves its name in the spec."""
        return self.corpus.name if self.corpus else self.asked.corpus or ""

    @property
    def page_url(self) -> str:
        return reverse("experiment", args=[self.name])


class Run(Artifact):
    """One system's replies to a corpus's test targets."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="runs")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="runs")
    spec = models.JSONField()
    facts = models.JSONField(default=dict)  # a systems.applied.RunFacts

    @property
    def asked(self) -> RunSpec:
        return RunSpec.from_dict(self.spec)

    @property
    def answered(self) -> "models.QuerySet[Reply]":
        return self.replies.exclude(outcome__in=MISSING)

    @property
    def failed(self) -> "models.QuerySet[Reply]":
        """The only targets at which a finished run can still gain a reply."""
        return self.replies.filter(outcome=Outcome.FAILED)

    @property
    def has_raw_text(self) -> bool:
        return not self.answered.filter(raw=None).exists()

    @property
    def outcome_counts(self) -> dict[str, int]:
        """Of the replies that are not whole. Empty for a run from before outcomes were recorded."""
        recorded = self.replies.exclude(raw=None, outcome=Outcome.ANSWERED)
        found = dict(recorded.values_list("outcome").annotate(models.Count("pk")))
        return {outcome.value: found.get(outcome, 0) for outcome in (*MISSING, Outcome.CUT_OFF)} if found else {}

    @property
    def summary(self) -> str:
        """Such as "97 replies (2 cut off); missing: 3 refused"."""
        counts = self.outcome_counts
        summary = counted(self.answered.count(), "reply", "replies")
        if cut_off := counts.get(Outcome.CUT_OFF):
            summary += f" ({cut_off:,} cut off)"
        missing = [f"{counts[outcome]:,} {outcome}" for outcome in MISSING if counts.get(outcome)]
        return f"{summary}; missing: {', '.join(missing)}" if missing else summary

    @property
    def decoding(self) -> dict[str, Any]:
        return as_applied(self.spec | self.facts)["decoding"]

    @property
    def reported_settings(self) -> dict[str, Any]:
        """What a study records of this run."""
        return as_applied(self.spec | self.facts) | self.outcome_counts


class Reply(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="replies")
    dialogue = models.ForeignKey(StoredDialogue, models.CASCADE, related_name="replies")
    position = models.PositiveIntegerField()
    text = models.TextField()  # tidied, for the metrics
    # As the system gave it. Null, unlike an empty reply, where an earlier version did not keep that.
    raw = models.TextField(null=True)  # noqa: DJ001
    outcome = models.CharField(max_length=10, default=Outcome.ANSWERED.value)
    reason = models.TextField(blank=True, default="")  # why it was refused or failed

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "dialogue", "position"], name="one_reply_per_target")]

    @property
    def as_given(self) -> str:
        return self.text if self.raw is None else self.raw


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobStatus.QUEUED, JobStatus.RUNNING)
STOPPED = (JobStatus.FAILED, JobStatus.CANCELLED)


class Job(models.Model):
    kind = models.CharField(max_length=30)  # the name of its module in runners/
    title = models.TextField()
    params = models.JSONField(default=dict)  # see jobs/params.py
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="jobs")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="jobs")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="jobs")
    parser = models.ForeignKey(Parser, models.SET_NULL, null=True, related_name="jobs")
    experiment = models.ForeignKey(Experiment, models.SET_NULL, null=True, related_name="jobs")
    needs = models.ManyToManyField("self", symmetrical=False, related_name="followers")
    device = models.CharField(max_length=10, default="auto")  # not in `params`: stopped work may go on elsewhere
    group = models.UUIDField(null=True, db_index=True)  # shared by the jobs that one action started

    status = models.CharField(max_length=10, choices=JobStatus, default=JobStatus.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)  # fences out the writers of earlier attempts
    losses = models.PositiveIntegerField(default=0)  # attempts whose worker vanished, since the last retry
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)

    stage = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    seconds_left = models.FloatField(null=True)
    curve = models.JSONField(default=dict)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.started_at and self.finished_at else None

    @property
    def started_with(self) -> "models.QuerySet[Job]":
        others = Job.objects.exclude(pk=self.pk).order_by("pk")
        return others.filter(group=self.group) if self.group else others.none()

    @property
    def page_url(self) -> str:
        """Where the work that it is a part of can be followed."""
        return reverse("job-group", args=[self.group]) if self.group else reverse("job", args=[self.pk])

    @property
    def outcome_url(self) -> str:
        if self.kind == "playground":
            return reverse("playground", args=[self.pk])
        if self.kind == "judge":
            return self.params["page"]
        made = (("run", self.run), ("model", self.model), ("experiment", self.experiment), ("corpus", self.corpus))
        return next((reverse(page, args=[row.name]) for page, row in made if row and row.ready), "")

    @property
    def folder(self) -> Path:
        return settings.HOME / "jobs" / str(self.pk)


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    text = models.TextField()


class Worker(models.Model):
    name = models.TextField(unique=True)
    seen_at = models.DateTimeField()
    devices = models.TextField(blank=True)
    free_bytes = models.PositiveBigIntegerField(default=0)
