"""Generation runs as outputs. This is the one module of `evaluation` that reaches `modelzoo`."""

from collections.abc import Sequence

from django.db.models import QuerySet

from evaluation.importing.items import Context, Entry, Outputs, ThreadTurn
from groundhog_web.core.errors import InputError
from modelzoo.dialogue import Example
from modelzoo.models import Run
from modelzoo.stored import replies_of
from modelzoo.systems.tidy import tidy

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
        source = {"source": "run", "corpus": run.corpus.name, **run.spec, **run.facts}
        for example, text in replies_of(run):
            outputs.add(entry_for(example, f"the run {run.name}", {run.name: text}), source)
            true_replies[example.key] = tidy(example.target.text)
    for key, text in true_replies.items() if true_reply else ():
        outputs.add(Entry(key, "the corpus", replies={TRUE_REPLY: text}), {"source": "corpus"})


def entry_for(example: Example, where: str, replies: dict[str, str]) -> Entry:
    dialogue = example.dialogue
    turns = tuple(ThreadTurn(turn.speaker, turn.text, turn.parent) for turn in example.history)
    context = Context(turns, example.addressee, example.target.speaker)
    return Entry(example.key, where, context, dialogue.thread, dialogue.title, dialogue.grounding, replies)
