"""Starts annotation."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from django.db import transaction

from groundhog_common.errors import InputError
from groundhog_common.web.lookup import named
from modelzoo.annotation.layers import DEFAULT_AMR, DEFAULT_SENTIMENT, LAYERS
from modelzoo.errors import MissingStep
from modelzoo.jobs import groups, queue
from modelzoo.models import Corpus, Job, Parser
from modelzoo.text import amr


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
    return {*Parser.objects.values_list("name", flat=True), *(params["annotator"]["name"] for params in jobs)}


def annotator_for(layer: str, source: str | None) -> dict[str, Any]:
    """`source` is a hub name or folder, a parser's name, or None for the default."""
    if layer == "discourse":
        name = parser_named(source).name
        return {"name": name, "source": name}
    source = source or {"sentiment": DEFAULT_SENTIMENT, "amr": DEFAULT_AMR}.get(layer, "")
    return {"name": PurePath(source).name if PurePath(source).is_absolute() else source, "source": source}


@transaction.atomic
def start_annotation(
    corpus: Corpus,
    layers: Sequence[str],
    sources: Mapping[str, str | None],
    amr_depth: int = amr.DEPTH,
    shards: int = 1,
) -> list[Job]:
    if not layers or set(layers) - set(LAYERS):
        raise InputError(f"Choose layers from {', '.join(LAYERS)}.")
    if not 0 <= amr_depth <= 20:
        raise InputError("The AMR depth must be from 0 to 20.")
    if unused := [layer for layer, source in sources.items() if source and layer not in layers]:
        raise InputError(f"An annotator is given for {unused[0]}, but that layer is not chosen. Choose it too.")
    jobs = []
    for layer in dict.fromkeys(layers):
        params = {"layer": layer, "annotator": annotator_for(layer, sources.get(layer)), "amr_depth": amr_depth}
        # Wikipedia asks for one request at a time.
        parts = 1 if layer == "grounding" else shards
        jobs += queue.enqueue_shards("annotate", f"Annotate {corpus.name}: {layer}", parts, params, corpus=corpus)
    return groups.started_together(jobs)
