"""Generation runs as outputs. Only this module of `evaluation`, and judges/jobs.py, reach `modelzoo`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from evaluation.importing.content import Content, Context
from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from evaluation.models import Output, Study
from groundhog_common.errors import InputError
from groundhog_common.turns import Turn
from modelzoo.dialogue import Example
from modelzoo.models import Run
from modelzoo.stored import raw_replies_of
from modelzoo.systems.applied import ENDPOINT, HUB, as_applied
from modelzoo.text.cleaning import clean

TRUE_REPLY = "true reply"


def finished_runs() -> QuerySet[Run]:
    return Run.objects.filter(ready=True).select_related("corpus").order_by("corpus__name", "name")


def add_runs(outputs: Outputs, runs: Sequence[Run], *, true_reply: bool) -> None:
    if len({run.corpus_id for run in runs}) > 1:
        raise InputError("These runs answer different corpora, so their replies cannot be paired.")
    if true_reply and not runs:
        raise InputError("The true reply comes with a run. In a file, give it a column like any system's.")
    true_replies = {}
    for run in runs:
        source = {"source": "run", "corpus": run.corpus.name, "raw_text": run.has_raw_text, **run.reported_settings}
        for example, text in raw_replies_of(run):
            outputs.add(entry_for(example, f"the run {run.name}", {run.name: text}), source)
            true_replies[example.key] = example.target.text
    for key, text in true_replies.items() if true_reply else ():
        outputs.add(Entry(key, "the corpus", replies={TRUE_REPLY: text}), {"source": "corpus"})


def true_replies(study: Study, outputs: Iterable[Output]) -> dict[str, str]:
    """By item: the study's own where it competed, or else that of a run which still has the reply that was rated."""
    found = dict(Output.objects.filter(system__study=study, system__name=TRUE_REPLY).values_list("item__key", "text"))
    rated = {(output.system.name, output.item.key): output.text for output in outputs if output.system}
    from_runs = [name for name, source in study.sources().items() if source["source"] == "run"]
    for run in finished_runs().filter(name__in=from_runs):
        for example, text in raw_replies_of(run):
            if rated.get((run.name, example.key)) == text:
                found.setdefault(example.key, example.target.text)
    return found


def flattening(sources: Iterable[Mapping[str, Any]]) -> Callable[[str], str] | None:
    """A chat model's run without its raw text has no line breaks or emoji, so other replies must lose theirs."""
    flat = any(source.get("kind") in (HUB, ENDPOINT) and not source.get("raw_text") for source in sources)
    return clean if flat else None


def reported(source: dict[str, Any]) -> dict[str, Any]:
    """A stored study may list decoding settings that its run never used."""
    return as_applied(source)


def entry_for(example: Example, where: str, replies: dict[str, Content]) -> Entry:
    dialogue = example.dialogue
    turns = tuple(Turn(turn.speaker, turn.text, turn.parent) for turn in example.history)
    context = Context(turns, example.addressee, example.target.speaker)
    return Entry(example.key, where, context, dialogue.thread, dialogue.title, dialogue.grounding, replies)
