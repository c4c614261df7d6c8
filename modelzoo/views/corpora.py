from typing import NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from groundhog_common.text import counted, listed
from groundhog_common.threads import ShownTurn, shown_turns
from groundhog_common.web.downloads import download
from groundhog_common.web.forms import page_of
from modelzoo import coverage, stored
from modelzoo.corpora import jsonl
from modelzoo.corpora.formats import FORMATS_READ
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue, LabelledTurn
from modelzoo.models import Corpus, Parser
from modelzoo.views.charts import length_chart
from modelzoo.views.forms import AnnotateForm, ImportForm, ParserForm, finished
from modelzoo.views.jobs import job_form
from modelzoo.workflows import annotate, import_corpus, labels, train_parser
from modelzoo.workflows.artifacts import DISCARDED

DEEPEST = 10  # levels of indent


def corpus_named(name: str) -> Corpus:
    return get_object_or_404(Corpus, name=name, ready=True)


def corpus_list(request: HttpRequest) -> HttpResponse:
    return render(request, "corpora/list.html", {"corpora": finished(Corpus), "parsers": finished(Parser)})


def import_page(request: HttpRequest) -> HttpResponse:
    lead = f"All that you choose here makes one corpus. {FORMATS_READ}"
    return job_form(request, ImportForm, import_corpus.start, title="Import a corpus", lead=lead)


def annotate_page(request: HttpRequest) -> HttpResponse:
    lead = "Labels that are already there are kept, so you can stop and go on later."
    return job_form(request, AnnotateForm, annotate.start, title="Annotate a corpus", lead=lead)


def train_parser_page(request: HttpRequest) -> HttpResponse:
    return job_form(request, ParserForm, train_parser.start, title="Train a discourse parser")


def corpus_page(request: HttpRequest, name: str) -> HttpResponse:
    corpus = corpus_named(name)
    found = stored.search(corpus, request.GET.get("q", ""), request.GET.get("split", ""))
    page = page_of(request, list(found.values_list("pk", flat=True)))
    rows = corpus.dialogues.filter(pk__in=page.object_list).order_by("pk")
    context = {
        "corpus": corpus,
        "page": page,
        "rows": rows,
        "question": deletion_question(corpus),
        "layers": coverage.overview(corpus),
        "labels": {"Acts": coverage.topic(corpus, "act"), "Sentiment": coverage.topic(corpus, "sentiment")},
        "lengths": length_chart(coverage.topic(corpus, "length")),
    }
    return render(request, "corpora/detail.html", context)


def deletion_question(corpus: Corpus) -> str:
    runs = list(corpus.runs.exclude(name__startswith=DISCARDED).order_by("name").values_list("name", flat=True))
    lost = f"its {counted(len(runs), 'run')} ({listed(runs)})" if runs else "any runs on it"
    return f"Delete this corpus, its labels and {lost}? Models, scored experiments and studies stay."


def dialogue_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    corpus = corpus_named(name)
    row = get_object_or_404(corpus.dialogues, pk=pk)
    if request.method == "POST":
        turn = request.POST.get("turn", "")
        shown = {field: request.POST.get(f"shown_{field}", "") for field in labels.CORRECTABLE}
        chosen = {field: request.POST.get(field, "") for field in labels.CORRECTABLE}
        labels.correct(row, int(turn[:9]) if turn.isdecimal() else -1, shown, chosen)
        return redirect(f"{request.path}#turn-{turn}")
    dialogue = row.as_dialogue()
    context = {
        "corpus": corpus,
        "pk": pk,
        "dialogue": dialogue,
        "tree": reply_tree(dialogue),
        "acts": ACTS,
        "sentiments": SENTIMENTS,
    }
    return render(request, "corpora/dialogue.html", context)


class TreeRow(NamedTuple):
    position: int
    turn: LabelledTurn
    shown: ShownTurn
    rails: range  # one for each level of indent


def reply_tree(dialogue: Dialogue) -> list[TreeRow]:
    """Each turn under the one that it answers. A chat with no links stays flat."""
    shown = shown_turns([turn.plain for turn in dialogue.turns])
    children: dict[int, list[int]] = {position: [] for position in range(len(shown))}
    for position in range(1, len(shown)):
        children[dialogue.addressee(position)].append(position)
    rows, waiting = [], [(0, 0)]
    while waiting:
        position, depth = waiting.pop()
        turn = dialogue.turns[position]
        rows.append(TreeRow(position, turn, shown[position], range(min(depth, DEEPEST))))
        for child in reversed(children[position]):
            linked = dialogue.turns[child].parent is not None
            waiting.append((child, depth + 1 if linked else depth))
    return rows


def export_corpus(request: HttpRequest, name: str) -> HttpResponseBase:
    return download(jsonl.lines(stored.dialogues_of(corpus_named(name))), f"{name}.jsonl")
