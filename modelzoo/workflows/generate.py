"""Starts generation: by a model trained here, a model from the hub, or an endpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, NamedTuple, Self

from django.db import transaction
from django.db.models import QuerySet

from groundhog_common.errors import InputError
from groundhog_common.text import counted, storable
from modelzoo import coverage, stored
from modelzoo.jobs import groups, queue
from modelzoo.models import ACTIVE, Corpus, Job, Reply, Run, TrainedModel
from modelzoo.nn.options import PRECISIONS, STRATEGIES, Decoding
from modelzoo.specs import Json, RunSpec
from modelzoo.systems import prompts
from modelzoo.systems.applied import ENDPOINT, HUB, TRAINED, as_applied, check_all_used
from modelzoo.workflows import artifacts, sources
from modelzoo.workflows.options import (
    Choice,
    Device,
    Integer,
    JobOptions,
    Locate,
    LongText,
    Number,
    Row,
    Text,
    unlabelled,
)

KIND_LABELS = {TRAINED: "Trained here", HUB: "The Hugging Face hub", ENDPOINT: "The worker's chat endpoint"}


@dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    name: Annotated[str, Text(help="In a study, this is the system's name.")]
    kind: Annotated[
        str,
        Choice(
            choices=KIND_LABELS,
            label="Where the model is",
            help="GROUNDHOG_ENDPOINT_URL and GROUNDHOG_ENDPOINT_KEY set the endpoint.",
            in_command=False,  # there, it stands before the model's name
        ),
    ] = TRAINED
    model: Annotated[
        str,
        Text(
            help="Such as HuggingFaceTB/SmolLM2-135M-Instruct.",
            usage="a model trained here, hub:NAME_OR_FOLDER, or endpoint:NAME",
            positional=True,
        ),
    ]
    prompt: Annotated[
        str,
        LongText(
            rows=11,
            initial=prompts.DEFAULT_PROMPT,
            required_on_page=True,
            help="It may use $" + ", $".join(prompts.PLACEHOLDERS) + ".",
            usage="for a hub model or an endpoint",
        ),
    ] = ""
    # Only a shell may choose where the worker sends requests.
    url: Annotated[
        str | None, Text(on_web=False, usage="an endpoint's address, in place of GROUNDHOG_ENDPOINT_URL")
    ] = None
    corpus: Annotated[Corpus, Row(table=Corpus)]  # type: ignore[valid-type]
    limit: Annotated[
        int | None,
        Integer(
            minimum=1,
            initial=250,
            help="The same sample for every model. Empty for every target.",
            usage="a sample of this many targets, the same for every model",
        ),
    ] = None
    strategy: Annotated[str, Choice(choices=unlabelled(STRATEGIES))] = Decoding.strategy
    beams: Annotated[int, Integer(nullable=True, help="For beam search.")] = Decoding.beams
    top_k: Annotated[int, Integer(nullable=True, help="For sampling; not for an endpoint.")] = Decoding.top_k
    temperature: Annotated[float, Number(help="For sampling.")] = Decoding.temperature
    seed: Annotated[int, Integer(nullable=True, help="For sampling.")] = Decoding.seed
    no_repeat_ngram: Annotated[
        int, Integer(nullable=True, help="0 allows any repetition, as an endpoint always does.")
    ] = Decoding.no_repeat_ngram
    max_tokens: Annotated[
        int | None, Integer(help="Empty for the model's own cap.", usage="by default, the model's own cap")
    ] = None
    precision: Annotated[str, Choice(choices=unlabelled(PRECISIONS))] = "auto"
    shards: Annotated[
        int,
        Integer(help="Jobs to split it into, for several workers."),
    ] = 1
    device: Device = ""

    @classmethod
    def read(cls, values: Mapping[str, Any], locate: Locate = sources.from_web) -> Self:
        """The model is a hub name or a folder only for one kind."""
        options = super().read(values, locate)
        return replace(options, model=locate(options.model)) if options.kind == HUB else options

    @property
    def decoding(self) -> Decoding:
        return Decoding(**{field.name: getattr(self, field.name) for field in fields(Decoding)})


class OtherSystem(NamedTuple):
    kind: str
    model: str
    prompt: str
    url: str | None


def other_system(kind: str, model: str, prompt: str, url: str | None = None) -> OtherSystem:
    if not model.strip():
        raise InputError("Give the model's name.")
    return OtherSystem(kind, model.strip(), prompt or prompts.DEFAULT_PROMPT, url)


@transaction.atomic
def start(options: Options) -> list[Job]:
    if options.kind == ENDPOINT and options.device:
        raise InputError("An endpoint runs on its own server, so it takes no device.")
    system: TrainedModel | OtherSystem
    if options.kind != TRAINED:
        system = other_system(options.kind, options.model, storable(options.prompt), options.url)
    elif options.prompt:
        raise InputError("A model trained here takes no prompt. Leave it out, or give the kind hub or endpoint.")
    else:
        system = stored.model_named(options.model)
    jobs = start_generation(
        system,
        options.corpus,
        options.name,
        options.decoding,
        limit=options.limit,
        precision=options.precision,
        shards=options.shards,
    )
    queue.put_on(options.device, jobs)
    return jobs


@transaction.atomic
def start_generation(
    model: TrainedModel | OtherSystem,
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
        trained = model
        spec = RunSpec(kind=TRAINED, model=model.name, decoding=decoding, limit=limit, precision=precision)
        needs = [] if model.ready else list(model.jobs.filter(kind="train").order_by("-pk")[:1])
        coverage.require(corpus, model.asked.setting.layers, model.name, ["test"])
    else:
        trained = None
        spec = RunSpec(**model._asdict(), decoding=decoding, limit=limit, precision=precision)
        coverage.require(corpus, prompts.layers_for(model.prompt), "This prompt", ["test"])
        if model.kind == ENDPOINT and decoding.strategy == "beam":
            raise InputError("An endpoint decodes greedily or by sampling, not by beam search.")
    check_all_used(spec.kind, decoding)
    if (finished := Run.objects.filter(name=name, ready=True).first()) and finished.failed.exists():
        if not asks_the_same(finished, corpus, trained, spec) or finished.asked.limit != limit:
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


def reserve_run(name: str, corpus: Corpus, model: TrainedModel | None, spec: RunSpec) -> Run:
    """A stopped run's replies may have been paid for, so it goes on or stays; only its owner deletes it."""
    artifacts.check_free(Run, name)
    begun = Run.objects.filter(name=name).first()
    if begun is None or not (replies := begun.answered.count()):
        return artifacts.reserve(Run, name, corpus=corpus, model=model, spec=spec.as_dict())
    if not asks_the_same(begun, corpus, model, spec):
        raise InputError(
            f"The unfinished run {name} holds {counted(replies, 'reply', 'replies')} made with other settings. Give "
            "the same settings to go on, with any limit. Or choose another name, or delete it on the Models page."
        )
    begun.spec = replace(begun.asked, limit=spec.limit).as_dict()
    begun.save(update_fields=["spec"])
    return begun


def asks_the_same(begun: Run, corpus: Corpus, model: TrainedModel | None, spec: RunSpec) -> bool:
    """A page gives no address and a command does, so an address counts only where one is given."""

    def settings_of(spec: RunSpec) -> Json:
        return as_applied(replace(spec, limit=None, url=None).as_dict())

    same_address = spec.url in (None, begun.facts.get("url"))
    same_settings = settings_of(begun.asked) == settings_of(spec)
    return (begun.corpus, begun.model) == (corpus, model) and same_address and same_settings


def stopped_runs() -> QuerySet[Run]:
    """Those that hold replies, and that no job is working on."""
    begun = Run.objects.filter(ready=False, pk__in=Reply.objects.values("run"))
    begun = begun.exclude(name__startswith=artifacts.DISCARDED)
    return begun.exclude(jobs__status__in=ACTIVE).select_related("corpus").order_by("-pk")
