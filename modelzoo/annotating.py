"""Starts annotation and the parser's training, and stores labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django.db import transaction

from groundhog_web.core.errors import InputError
from groundhog_web.core.lookup import named
from groundhog_web.core.text import storable
from modelzoo import amr, artifacts, coverage
from modelzoo.annotation.layers import DEFAULT_AMR, DEFAULT_ENCODER, DEFAULT_SENTIMENT, LAYERS, tally
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue, Turn
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, Parser, StoredDialogue
from modelzoo.stored import turn_fields

CORRECTED = "an admin"


def parser_named(name: str | None) -> Parser:
    """By default, the newest."""
    parsers = Parser.objects.filter(ready=True)
    if found := named(parsers, name, "discourse parser") if name else parsers.order_by("pk").last():
        return found
    raise InputError(
        "The discourse layer needs a parser, and no public one exists. Train one on a corpus with acts: "
        "`groundhog corpus import coarse-discourse --name acts`, then `groundhog train-parser acts --name parser`."
    )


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
    jobs = []
    for layer in dict.fromkeys(layers):
        params = {"layer": layer, "annotator": annotator_for(layer, sources.get(layer)), "amr_depth": amr_depth}
        # Wikipedia asks for one request at a time.
        parts = 1 if layer == "grounding" else shards
        jobs += queue.enqueue_shards("annotate", f"Annotate {corpus.name}: {layer}", parts, params, corpus=corpus)
    return jobs


@transaction.atomic
def start_parser_training(corpus: Corpus, name: str, encoder: str | None = None) -> Job:
    if not coverage.share(corpus, "discourse", ["train"]):
        raise InputError(f"{corpus.name} has no acts in its train split to learn from. Import coarse-discourse.")
    parser = artifacts.reserve(Parser, name, spec={"corpus": corpus.name, "encoder": encoder or DEFAULT_ENCODER})
    return queue.enqueue("train_parser", f"Train the parser {name}", corpus=corpus, parser=parser)


@transaction.atomic
def rewrite(corpus: Corpus, pks: Sequence[int], change: Callable[[Dialogue], Dialogue], **annotators: Any) -> None:
    """Changes dialogues as they are now, under the corpus's lock, and keeps its summary true."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    summary = Counter(corpus.summary)
    for row in corpus.dialogues.filter(pk__in=pks).defer("search_text"):
        before = row.as_dialogue()
        if (after := change(before)) != before:
            summary.subtract(tally(before))
            summary.update(tally(after))
            row.turns = [turn_fields(turn) for turn in after.turns]
            row.grounding, row.grounding_by = after.grounding, after.grounding_by or ""
            row.save(update_fields=["turns", "grounding", "grounding_by"])
    corpus.summary, corpus.annotators = +summary, corpus.annotators | annotators
    corpus.save(update_fields=["summary", "annotators"])


def correct(row: StoredDialogue, position: int, act: str, sentiment: str, graph: str) -> None:
    """In every dialogue of the thread that has this turn."""
    if not 0 <= position < len(row.turns) or act not in ("", *ACTS) or sentiment not in ("", *SENTIMENTS):
        raise InputError("There is no such turn or label.")
    old = row.as_dialogue().turns[position]
    changes: dict[str, Any] = {}
    for field, value in (("act", act), ("sentiment", sentiment), ("amr", storable(graph).strip())):
        if (value or None) != getattr(old, field):
            changes |= {field: value or None, f"{field}_by": CORRECTED if value else None}
    if "sentiment" in changes:
        changes["sentiment_probability"] = None

    def corrected(turn: Turn) -> Turn:
        return replace(turn, **changes) if (turn.id, turn.text) == (old.id, old.text) else turn

    pks = list(row.corpus.dialogues.filter(thread=row.thread).values_list("pk", flat=True))
    rewrite(row.corpus, pks, lambda dialogue: replace(dialogue, turns=tuple(map(corrected, dialogue.turns))))
