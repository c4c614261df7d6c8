"""Stores an annotator's labels, and an admin's corrections."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from groundhog_common.errors import InputError
from groundhog_common.text import storable
from modelzoo.annotation.layers import tally
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue, LabelledTurn
from modelzoo.models import Corpus, StoredDialogue
from modelzoo.specs import AnnotatorChoice
from modelzoo.stored import turn_fields

CORRECTED = "an admin"
CORRECTABLE = ("act", "sentiment", "amr")


@transaction.atomic
def rewrite(
    corpus: Corpus, pks: Sequence[int], change: Callable[[Dialogue], Dialogue], **annotators: AnnotatorChoice
) -> None:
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
    corpus.summary = {key: count for key, count in summary.items() if count > 0}
    corpus.annotators |= {layer: asdict(choice) for layer, choice in annotators.items()}
    corpus.save(update_fields=["summary", "annotators"])


def correct(row: StoredDialogue, position: int, shown: Mapping[str, str], chosen: Mapping[str, str]) -> None:
    """Writes only the labels that differ from those `shown`, in every dialogue of the thread that has this turn."""
    known = chosen["act"] in ("", *ACTS) and chosen["sentiment"] in ("", *SENTIMENTS)
    if not known or not 0 <= position < len(row.turns):
        raise InputError("There is no such turn or label.")
    old = row.as_dialogue().turns[position]
    changed = [field for field in CORRECTABLE if label_from(chosen[field]) != label_from(shown[field])]

    def corrected(turn: LabelledTurn) -> LabelledTurn:
        if (turn.id, turn.text) == (old.id, old.text):
            for field in changed:
                turn = relabelled(turn, field, label_from(shown[field]), label_from(chosen[field]))
        return turn

    pks = list(row.corpus.dialogues.filter(thread=row.thread).values_list("pk", flat=True))
    rewrite(row.corpus, pks, lambda dialogue: replace(dialogue, turns=tuple(map(corrected, dialogue.turns))))


def label_from(text: str) -> str | None:
    return storable(text).strip() or None


def relabelled(turn: LabelledTurn, field: str, shown: str | None, label: str | None) -> LabelledTurn:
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
