"""Starts annotation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePath
from typing import Annotated

from django.db import transaction

from groundhog_common.errors import InputError
from groundhog_common.web.lookup import named
from modelzoo.annotation.layers import DEFAULT_AMR, DEFAULT_SENTIMENT, LAYERS
from modelzoo.errors import MissingStep
from modelzoo.jobs import groups, queue
from modelzoo.jobs.params import AnnotateParams
from modelzoo.models import Corpus, Job, Parser
from modelzoo.specs import AnnotatorChoice
from modelzoo.text import amr
from modelzoo.workflows.options import Choices, Device, Integer, JobOptions, ModelSource, Row, Text, unlabelled


@dataclass(frozen=True, kw_only=True)
class AnnotatorOptions(JobOptions):
    """Those that an experiment has too."""

    sentiment_model: Annotated[
        str,
        ModelSource(
            help="A three-class classifier on the hub. Empty for the default.",
            usage=f"a three-class classifier, by hub name or folder ({DEFAULT_SENTIMENT})",
        ),
    ] = ""
    parser: Annotated[
        str,
        Text(
            label="Discourse parser",
            help="One trained here. Empty for the default.",
            usage="a discourse parser trained here (the newest)",
        ),
    ] = ""

    @property
    def sources(self) -> dict[str, str | None]:
        """The annotator that is named for each layer; None for the default."""
        return {"sentiment": self.sentiment_model or None, "amr": None, "discourse": self.parser or None}


@dataclass(frozen=True, kw_only=True)
class Options(AnnotatorOptions):
    corpus: Annotated[Corpus, Row(table=Corpus, positional=True)]  # type: ignore[valid-type]
    layers: Annotated[Sequence[str], Choices(choices=unlabelled(LAYERS), usage=",".join(LAYERS))]
    amr_model: Annotated[
        str,
        ModelSource(
            label="AMR model",
            help="A folder in `pretrained`. Empty to download amrlib's.",
            usage="the folder of an amrlib model (by default, one is downloaded)",
        ),
    ] = ""
    amr_depth: Annotated[
        int,
        Integer(label="AMR depth", help="Levels kept below a graph's root."),
    ] = amr.DEPTH
    shards: Annotated[int, Integer(help="Jobs for each layer, for several workers.")] = 1
    device: Device = ""

    @property
    def sources(self) -> dict[str, str | None]:
        return super().sources | {"amr": self.amr_model or None}


@transaction.atomic
def start(options: Options) -> list[Job]:
    """A job for each layer and shard."""
    corpus, layers = options.corpus, options.layers
    if not layers or set(layers) - set(LAYERS):
        raise InputError(f"Choose layers from {', '.join(LAYERS)}.")
    if not 0 <= options.amr_depth <= 20:
        raise InputError("The AMR depth must be from 0 to 20.")
    if unused := [layer for layer, source in options.sources.items() if source and layer not in layers]:
        raise InputError(f"An annotator is given for {unused[0]}, but that layer is not chosen. Choose it too.")
    jobs = []
    for layer in dict.fromkeys(layers):
        params = AnnotateParams(layer, annotator_for(layer, options.sources.get(layer)), options.amr_depth)
        # Wikipedia asks for one request at a time.
        shards = 1 if layer == "grounding" else options.shards
        title = f"Annotate {corpus.name}: {layer}"
        jobs += queue.enqueue_shards("annotate", title, shards, asdict(params), corpus=corpus)
    queue.put_on(options.device, jobs)
    return groups.started_together(jobs)


def parser_named(name: str | None) -> Parser:
    """By default, the newest."""
    parsers = Parser.objects.filter(ready=True)
    if found := named(parsers, name, "discourse parser") if name else parsers.order_by("pk").last():
        return found
    raise MissingStep(
        "The discourse layer needs a parser, and no public one exists.",
        "Train one on a corpus with acts",
        "`groundhog corpus import coarse-discourse --name acts`, then `groundhog train-parser acts --name parser`.",
        "train-parser",
    )


def parser_names() -> set[str]:
    """Of every parser that may have labelled a turn, deleted ones too."""
    jobs = Job.objects.filter(kind="annotate", params__layer="discourse").values_list("params", flat=True)
    used = {AnnotateParams.from_dict(params).annotator.name for params in jobs}
    return used | set(Parser.objects.values_list("name", flat=True))


def annotator_for(layer: str, source: str | None) -> AnnotatorChoice:
    """`source` is a hub name or folder, a parser's name, or None for the default."""
    if layer == "discourse":
        name = parser_named(source).name
        return AnnotatorChoice(name, name)
    source = source or {"sentiment": DEFAULT_SENTIMENT, "amr": DEFAULT_AMR}.get(layer, "")
    return AnnotatorChoice(PurePath(source).name if PurePath(source).is_absolute() else source, source)
