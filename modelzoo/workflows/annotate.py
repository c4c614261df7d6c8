"""Starts annotation and the parser's training, and stores labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django.db import transaction

from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web.lookup import named
from modelzoo import coverage
from modelzoo.annotation.layers import DEFAULT_AMR, DEFAULT_ENCODER, DEFAULT_SENTIMENT, LAYERS, tally
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue, Turn
from modelzoo.errors import MissingStep
from modelzoo.jobs import groups, queue
from modelzoo.models import Corpus, Job, Parser, StoredDialogue
from modelzoo.stored import turn_fields
from modelzoo.text import amr
from modelzoo.workflows import artifacts

CORRECTED = "an admin"
CORRECTABLE = ("act", "sentiment", "amr")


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


@transaction.atomic
def start_parser_training(corpus: Corpus, name: str, encoder: str | None = None) -> Job:
    if not coverage.share(corpus, "discourse", ["train"]):
        raise MissingStep(
            f"{corpus.name} has no acts in its train split to learn from.",
            "Import coarse-discourse",
            "groundhog corpus import coarse-discourse --name acts",
            "corpus-import",
            public="coarse-discourse",
            name="acts",
        )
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


def correct(row: StoredDialogue, position: int, shown: Mapping[str, str], chosen: Mapping[str, str]) -> None:
    """Writes only the labels that differ from those `shown`, in every dialogue of the thread that has this turn."""
    known = chosen["act"] in ("", *ACTS) and chosen["sentiment"] in ("", *SENTIMENTS)
    if not known or not 0 <= position < len(row.turns):
        raise InputError("There is no such turn or label.")
    old = row.as_dialogue().turns[position]
    changed = [field for field in CORRECTABLE if label_from(chosen[field]) != label_from(shown[field])]

    def corrected(turn: Turn) -> Turn:
        if (turn.id, turn.text) == (old.id, old.text):
            for field in changed:
                turn = relabelled(turn, field, label_from(shown[field]), label_from(chosen[field]))
        return turn

    pks = list(row.corpus.dialogues.filter(thread=row.thread).values_list("pk", flat=True))
    rewrite(row.corpus, pks, lambda dialogue: replace(dialogue, turns=tuple(map(corrected, dialogue.turns))))


def label_from(text: str) -> str | None:
    return storable(text).strip() or None


def relabelled(turn: Turn, field: str, shown: str | None, label: str | None) -> Turn:
    """An admin's label replaces a model's, but not an admin's that the page never showed."""
    current = getattr(turn, field)
    if getattr(turn, f"{field}_by") == CORRECTED and current not in (shown, label):
        change = f"corrected to “{current}”" if current else "cleared"
        raise InputError(
            f"Nothing was saved: this turn's {field} was {change} after your page was loaded. "
            "Save yours again to replace it."
        )
    changes: dict[str, Any] = {field: label, f"{field}_by": CORRECTED}
    if field == "sentiment":
        changes["sentiment_probability"] = None
    return replace(turn, **changes)
