"""Stored corpora and runs, read back as plain dialogues and examples."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from groundhog_common.text import storable
from groundhog_common.web.lookup import named
from groundhog_common.web.paging import in_chunks
from modelzoo.corpora.jsonl import turn_records
from modelzoo.dialogue import Dialogue, Example, LabelledTurn
from modelzoo.models import Corpus, Reply, Run, StoredDialogue, TrainedModel
from modelzoo.nn.answers import Outcome


def corpus_named(name: str) -> Corpus:
    return named(Corpus.objects.filter(ready=True), name, "corpus")


def model_named(name: str) -> TrainedModel:
    return named(TrainedModel.objects.filter(ready=True), name, "model")


def run_named(name: str) -> Run:
    return named(Run.objects.filter(ready=True), name, "run")


def turn_fields(turn: LabelledTurn) -> dict[str, Any]:
    return {name: value for name in LabelledTurn.__slots__ if (value := getattr(turn, name)) is not None}


def dialogues_of(corpus: Corpus, split: str | None = None) -> Iterator[Dialogue]:
    return (row.as_dialogue() for row in in_chunks(search(corpus, split=split or "").defer("search_text")))


def search(corpus: Corpus, query: str = "", split: str = "") -> QuerySet[StoredDialogue]:
    """Dialogues whose id, title or turns hold every word of the query."""
    rows = corpus.dialogues.order_by("pk")
    for word in storable(query).casefold().split()[:20]:
        rows = rows.filter(search_text__contains=word[:200])
    return rows.filter(split=split) if split else rows


def replies_of(run: Run) -> list[tuple[Example, str]]:
    """Tidied, for the metrics."""
    return [(example, reply.text) for example, reply in answered_targets(run)]


def raw_replies_of(run: Run) -> list[tuple[Example, str]]:
    """As the system gave them, for people to read."""
    return [(example, reply.as_given) for example, reply in answered_targets(run)]


def answered_targets(run: Run) -> list[tuple[Example, Reply]]:
    rows = StoredDialogue.objects.filter(pk__in=run.replies.values("dialogue")).defer("search_text")
    dialogues = {row.pk: row.as_dialogue() for row in rows}
    return [
        (Example(dialogues[reply.dialogue_id], reply.position), reply)
        for reply in run.answered.order_by("dialogue", "position")
    ]


def run_lines(run: Run) -> Iterator[str]:
    """A run as an outputs file. Another system's replies to the same ids can join it in a study."""
    for example, reply in answered_targets(run):
        record = {
            "id": example.key,
            "dialogue": example.dialogue.thread,
            "title": example.dialogue.title,
            "grounding": example.dialogue.grounding,
            "turns": turn_records(example.history),
            "reply_to": example.history[example.addressee].id,
            "speaker": example.target.speaker,
            "system": run.name,
            "response": reply.as_given,
            "cut_off": None if reply.raw is None else reply.outcome == Outcome.CUT_OFF,
        }
        yield json.dumps(record, ensure_ascii=False) + "\n"
