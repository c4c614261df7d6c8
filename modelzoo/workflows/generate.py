"""Starts generation: by a model trained here, a model from the hub, or an endpoint."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from groundhog_common.errors import InputError
from groundhog_common.text import counted
from modelzoo import coverage
from modelzoo.jobs import groups, queue
from modelzoo.models import ACTIVE, Corpus, Job, Reply, Run, TrainedModel
from modelzoo.nn.options import Decoding, Setting
from modelzoo.systems import prompts
from modelzoo.systems.applied import ENDPOINT, TRAINED, as_applied, check_all_used
from modelzoo.workflows import artifacts


def other_system(kind: str, model: str, prompt: str, url: str | None = None) -> dict[str, Any]:
    """With no address, an endpoint is the one that the worker's environment names."""
    if not model.strip():
        raise InputError("Give the model's name.")
    return {"kind": kind, "model": model.strip(), "prompt": prompt or prompts.DEFAULT_PROMPT, "url": url}


@transaction.atomic
def start_generation(
    model: TrainedModel | dict[str, Any],
    corpus: Corpus,
    name: str,
    decoding: Decoding,
    *,
    limit: int | None = None,
    precision: str = "auto",
    shards: int = 1,
) -> list[Job]:
    """A job for each shard. A model may still be in training; the jobs then wait for it."""
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    targets = corpus.counts["test"]["targets"]
    if not targets:
        raise InputError(f"{corpus.name} has nothing to reply to: no dialogue in its test split has three turns.")
    needs: list[Job] = []
    if isinstance(model, TrainedModel):
        system, trained = {"kind": TRAINED, "model": model.name}, model
        needs = [] if model.ready else list(model.jobs.filter(kind="train").order_by("-pk")[:1])
        coverage.require(corpus, Setting.from_dict(model.spec["setting"]).layers, model.name, ["test"])
    else:
        system, trained = model, None
        coverage.require(corpus, prompts.layers_for(model["prompt"]), "This prompt", ["test"])
        if model["kind"] == ENDPOINT and decoding.strategy == "beam":
            raise InputError("An endpoint decodes greedily or by sampling, not by beam search.")
    spec = {**system, "decoding": asdict(decoding), "limit": limit, "precision": precision}
    check_all_used(spec)
    if (finished := Run.objects.filter(name=name, ready=True).first()) and finished.failed.exists():
        if not asks_the_same(finished, corpus, trained, spec) or finished.spec["limit"] != limit:
            raise InputError(
                f"There is already a run named {name!r}. Give the same settings and limit to ask its failed prompts "
                "again. Or choose another name, or delete it."
            )
        return ask_again(finished, shards)
    return enqueue(reserve_run(name, corpus, trained, spec), shards, needs)


@transaction.atomic
def ask_again(run: Run, shards: int = 1) -> list[Job]:
    """For a finished run's failed prompts. It stays finished meanwhile."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.jobs.filter(status__in=ACTIVE).exists():
        raise InputError(f"A job is already working on {run.name}. Follow it on the Jobs page.")
    if not run.failed.exists():
        raise InputError(f"{run.name} has no failed prompts.")
    return enqueue(run, shards)


def enqueue(run: Run, shards: int, needs: Sequence[Job] = ()) -> list[Job]:
    jobs = queue.enqueue_shards(
        "generate", f"Generate {run.name}", shards, needs=needs, corpus=run.corpus, model=run.model, run=run
    )
    return groups.started_together(jobs)


def reserve_run(name: str, corpus: Corpus, model: TrainedModel | None, spec: dict[str, Any]) -> Run:
    """A stopped run's replies may have been paid for, so it goes on or stays; only its owner deletes it."""
    artifacts.check_free(Run, name)
    begun = Run.objects.filter(name=name).first()
    if begun is None or not (replies := begun.answered.count()):
        return artifacts.reserve(Run, name, corpus=corpus, model=model, spec=spec)
    if not asks_the_same(begun, corpus, model, spec):
        raise InputError(
            f"The unfinished run {name} holds {counted(replies, 'reply', 'replies')} made with other settings. Give "
            "the same settings to go on, with any limit. Or choose another name, or delete it on the Models page."
        )
    begun.spec["limit"] = spec["limit"]
    begun.save(update_fields=["spec"])
    return begun


def asks_the_same(begun: Run, corpus: Corpus, model: TrainedModel | None, spec: dict[str, Any]) -> bool:
    """A page gives no address and a command does, so an address counts only where one is given."""
    apart = {"limit": None, "url": None}
    same_address = spec.get("url") in (None, begun.facts.get("url"))
    same_settings = as_applied(begun.spec) | apart == as_applied(spec) | apart
    return (begun.corpus, begun.model) == (corpus, model) and same_address and same_settings


def stopped_runs() -> QuerySet[Run]:
    """Those that hold replies, and that no job is working on."""
    begun = Run.objects.filter(ready=False, pk__in=Reply.objects.values("run"))
    return begun.exclude(jobs__status__in=ACTIVE).select_related("corpus").order_by("-pk")
