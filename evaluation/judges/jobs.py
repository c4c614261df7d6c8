"""Starts a model or a metric as a job, and says how each judge stands."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db.models import Count, Q
from django.urls import reverse

from evaluation.collecting import changes
from evaluation.judges import stored, work
from evaluation.judges.stored import ENDPOINT, HUB, METRIC
from evaluation.models import Judge, Study
from groundhog_common.errors import InputError
from groundhog_common.judging import EMBEDDER, METRICS
from groundhog_common.text import counted, listed, storable
from modelzoo.jobs import queue
from modelzoo.jobs.follow import follow
from modelzoo.jobs.params import JudgeParams
from modelzoo.models import Job
from modelzoo.workflows.options import DEVICE_HELP
from modelzoo.workflows.sources import from_command, from_web

__all__ = ["DEVICE_HELP", "follow", "from_command"]


@dataclass
class Plan:
    """What a run would do."""

    name: str
    kind: str
    model: str  # or the metric's name
    limit: int | None
    requests: int  # or replies to score

    @property
    def source(self) -> dict[str, Any]:
        embedder = {"embedder": EMBEDDER} if (self.kind, self.model) == (METRIC, "embedding") else {}
        return {"kind": self.kind, "model": self.model} | embedder

    def sentence(self, study: Study) -> str:
        if self.kind == METRIC:
            return f"{self.name} will score {counted(self.requests, 'reply', 'replies')}."
        each = "each pair in both orders" if study.rubric.outputs == 2 else "one for each task"
        cost = " An endpoint may charge for each, and gets the study's texts." if self.kind == ENDPOINT else ""
        return f"{self.name} will get {counted(self.requests, 'request')}: {each}.{cost}"


def plan_for(
    study: Study,
    model: str = "",
    metric: str = "",
    name: str = "",
    limit: int | None = None,
    locate: Callable[[str], str] = from_web,
) -> Plan:
    """`model` is hub:NAME or endpoint:NAME. What a judge of this name has answered is not asked again."""
    kind, source = (METRIC, known_metric(metric)) if metric else read_model(model, locate)
    if limit is not None and not 1 <= limit <= 1_000_000:
        raise InputError("The limit is a number of tasks, from 1 to 1,000,000.")
    plan = Plan(stored.spelling_of(study, " ".join(name.split()) or PurePath(source).name), kind, source, limit, 0)
    judge = study.judges.filter(name=plan.name).first()
    if judge:
        stored.check_is_the_same(judge, plan.source)
        if (job := job_of(judge)) and job.active:
            raise InputError(f"{judge.name} is already queued or at work on this study.")
    begun = judge if judge and not stored.is_outdated(judge, study) else None
    plan.requests = len((work.comparands if metric else work.unasked)(study, begun, limit))
    if not plan.requests:
        raise InputError(why_nothing(study, plan, begun))
    return plan


def why_nothing(study: Study, plan: Plan, begun: Judge | None) -> str:
    if begun and begun.answers.exists():
        return f"{plan.name} has already answered all that was asked."
    if not stored.tasks_to_judge(study).exists():
        return "This study has chosen no pair yet. Start the judge once there are ratings."
    if plan.kind != METRIC:
        return "The two outputs of these pairs are identical, so there is nothing to ask."
    return (
        "A metric compares each reply with a reference or a true reply, and this study has none. A file's column with "
        "the role `reference` gives one, and so does a run that is still stored."
    )


def known_metric(metric: str) -> str:
    if metric.casefold() not in METRICS:
        raise InputError(f"There is no metric {metric!r}. There are {listed(list(METRICS), 10)}.")
    return metric.casefold()


def read_model(model: str, locate: Callable[[str], str]) -> tuple[str, str]:
    kind, _, name = storable(model).partition(":")
    if kind not in (HUB, ENDPOINT) or not name.strip():
        raise InputError(
            "Give the model as hub:NAME or endpoint:NAME, such as hub:HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    return kind, locate(name) if kind == HUB else name.strip()


def start(study: Study, plan: Plan, device: str | None = None) -> Job:
    with changes.locked(pk=study.pk) as study:
        known = study.judges.filter(name=stored.spelling_of(study, plan.name)).first()
        if known and (steps := stored.renewing(stored.judge_named(study, plan.name, plan.source), study)):
            changes.begin(study, f"Clearing the earlier answers of {known.name}", steps)
    with changes.locked(pk=study.pk) as study:
        judge = stored.judge_named(study, plan.name, plan.source)
        if (job := job_of(judge)) and job.active:  # a second click
            return job
        page = reverse("study-judges", args=[study.name])
        params = JudgeParams(judge.pk, plan.kind, plan.model, plan.limit, page)
        job = queue.enqueue("judge", f"Judge {study.name} with {judge.name}", params=asdict(params))
        queue.put_on(device, [job])
        judge.job = job.pk
        judge.save(update_fields=["job"])
        return job


def job_of(judge: Judge) -> Job | None:
    return Job.objects.filter(pk=judge.job).first() if judge.job else None


class Standing(NamedTuple):
    judge: Judge
    answers: int
    failed: int
    outdated: bool
    job: Job | None


def standings(study: Study) -> list[Standing]:
    judges = study.judges.annotate(every=Count("answers"), failed=Count("answers", filter=Q(answers__failed=True)))
    return [
        Standing(judge, judge.every - judge.failed, judge.failed, stored.is_outdated(judge, study), job_of(judge))
        for judge in judges.order_by("pk")
    ]


def remove(judge: Judge) -> None:
    queue.cancel_all(Job.objects.filter(pk=judge.job or 0))
    with changes.locked(pk=judge.study_id) as study:
        steps = [changes.walk("clear-judge", study.task_count, pk=judge.pk), changes.step("delete-judge", pk=judge.pk)]
        changes.begin(study, f"Removing {judge.name}", steps)
