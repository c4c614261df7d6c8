from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from groundhog_web.core.downloads import download
from groundhog_web.core.forms import page_of
from groundhog_web.core.threads import shown_turns
from modelzoo import importing, stored
from modelzoo.corpora import jsonl
from modelzoo.forms import ImportForm
from modelzoo.models import Corpus
from modelzoo.views.jobs import job_form


def corpus_named(name: str) -> Corpus:
    return get_object_or_404(Corpus, name=name, ready=True)


def corpus_list(request: HttpRequest) -> HttpResponse:
    return render(request, "corpora/list.html", {"corpora": Corpus.objects.filter(ready=True).order_by("name")})


def import_corpus(request: HttpRequest) -> HttpResponse:
    return job_form(
        request,
        ImportForm,
        lambda values: importing.start_import(values["name"], values["uploads"]),
        title="Import a corpus",
    )


def corpus_page(request: HttpRequest, name: str) -> HttpResponse:
    corpus = corpus_named(name)
    found = stored.search(corpus, request.GET.get("q", ""), request.GET.get("split", ""))
    page = page_of(request, list(found.values_list("pk", flat=True)))
    rows = corpus.dialogues.filter(pk__in=page.object_list).order_by("pk")
    return render(request, "corpora/detail.html", {"corpus": corpus, "page": page, "rows": rows})


def dialogue_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    corpus = corpus_named(name)
    dialogue = get_object_or_404(corpus.dialogues, pk=pk).as_dialogue()
    turns = shown_turns([(turn.speaker, turn.text, turn.parent) for turn in dialogue.turns])
    return render(request, "corpora/dialogue.html", {"corpus": corpus, "dialogue": dialogue, "turns": turns})


def export_corpus(request: HttpRequest, name: str) -> HttpResponseBase:
    return download(jsonl.lines(stored.dialogues_of(corpus_named(name))), f"{name}.jsonl")
