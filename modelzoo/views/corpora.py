from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from groundhog_common.text import counted, listed
from groundhog_common.threads import shown_turns
from groundhog_common.web.downloads import download
from groundhog_common.web.forms import lines_of, page_of
from modelzoo import coverage, stored
from modelzoo.corpora import jsonl
from modelzoo.corpora.threads import Filters
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue
from modelzoo.models import Corpus, Job, Parser
from modelzoo.views.charts import length_chart
from modelzoo.views.forms import AnnotateForm, ImportForm, ParserForm, annotation_arguments
from modelzoo.views.jobs import job_form
from modelzoo.workflows import annotate as annotating
from modelzoo.workflows import import_corpus as importing
from modelzoo.workflows import labels, sources, train_parser

DEEPEST = 10  # levels of indent


def corpus_named(name: str) -> Corpus:
    return get_object_or_404(Corpus, name=name, ready=True)


def corpus_list(request: HttpRequest) -> HttpResponse:
    return render(
        request,
        "corpora/list.html",
        {
            name: table.objects.filter(ready=True).order_by("name")
            for name, table in (("corpora", Corpus), ("parsers", Parser))
        },
    )


def import_corpus(request: HttpRequest) -> HttpResponse:
    def start(values: dict[str, Any]) -> Job:
        filters = Filters(lines_of(values["subreddits"]), lines_of(values["phrases"]))
        return importing.start_import(values["name"], values["uploads"], values["public"], filters)

    return job_form(request, ImportForm, start, title="Import a corpus")


def annotate(request: HttpRequest) -> HttpResponse:
    return job_form(
        request,
        AnnotateForm,
        lambda values: annotating.start_annotation(**annotation_arguments(values))[0],
        title="Annotate a corpus",
        lead="Labels that are already there are kept, so you can stop and go on later.",
    )


def new_parser(request: HttpRequest) -> HttpResponse:
    return job_form(
        request,
        ParserForm,
        lambda v: train_parser.start_parser_training(v["corpus"], v["name"], sources.from_web(v["encoder"])),
        title="Train a discourse parser",
    )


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
    runs = list(corpus.runs.order_by("name").values_list("name", flat=True))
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


def reply_tree(dialogue: Dialogue) -> list[dict[str, Any]]:
    """Each turn under the one that it answers. A chat with no links stays flat."""
    shown = shown_turns([(turn.speaker, turn.text, turn.parent) for turn in dialogue.turns])
    children: dict[int, list[int]] = {position: [] for position in range(len(shown))}
    for position in range(1, len(shown)):
        children[dialogue.addressee(position)].append(position)
    rows, waiting = [], [(0, 0)]
    while waiting:
        position, depth = waiting.pop()
        turn = dialogue.turns[position]
        rows.append({"position": position, "turn": turn, "shown": shown[position], "rails": range(min(depth, DEEPEST))})
        waiting += [
            (child, depth + (dialogue.turns[child].parent is not None)) for child in reversed(children[position])
        ]
    return rows


def export_corpus(request: HttpRequest, name: str) -> HttpResponseBase:
    return download(jsonl.lines(stored.dialogues_of(corpus_named(name))), f"{name}.jsonl")
