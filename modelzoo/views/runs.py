"""Generation runs, and their replies side by side."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from groundhog_common.threads import shown_turns
from groundhog_common.web.downloads import download
from groundhog_common.web.forms import page_of
from modelzoo import stored
from modelzoo.dialogue import Example
from modelzoo.models import Reply, Run
from modelzoo.views.forms import GenerateForm, OtherSystemForm
from modelzoo.views.jobs import job_form
from modelzoo.workflows import generate


def generate_page(request: HttpRequest) -> HttpResponse:
    return job_form(request, GenerateForm, generate.start, title="Generate replies")


def other_system_page(request: HttpRequest) -> HttpResponse:
    return job_form(request, OtherSystemForm, generate.start, title="Generate with another model")


def run_page(request: HttpRequest, name: str) -> HttpResponse:
    run = get_object_or_404(Run, name=name, ready=True)
    page = page_of(request, run.replies.order_by("dialogue", "position").prefetch_related("dialogue"), 10)
    targets = Q(pk=None)
    for reply in page:
        targets |= Q(dialogue=reply.dialogue_id, position=reply.position)
    others = list(Reply.objects.filter(targets, run__ready=True).exclude(run=run).select_related("run").order_by("run"))
    rows = []
    for reply in page:
        example = Example(reply.dialogue.as_dialogue(), reply.position)
        beside = [
            other for other in others if (other.dialogue_id, other.position) == (reply.dialogue_id, reply.position)
        ]
        turns = shown_turns([turn.plain for turn in example.history], example.addressee)
        rows.append({"example": example, "turns": turns, "replies": [reply, *beside]})
    context = {"run": run, "decoding": in_words(run.decoding), "failed": run.failed.count(), "page": page, "rows": rows}
    return render(request, "models/run.html", context)


@require_POST
def ask_again(request: HttpRequest, name: str) -> HttpResponse:
    return redirect(generate.ask_again(get_object_or_404(Run, name=name, ready=True))[0].page_url)


def in_words(decoding: dict[str, Any]) -> str:
    phrases = {
        "beams": "{} beams",
        "top_k": "top-{}",
        "temperature": "temperature {}",
        "seed": "seed {}",
        "no_repeat_ngram": "no repeated {}-gram" if decoding.get("no_repeat_ngram") else "any repetition",
        "max_tokens": "up to {} tokens",
    }
    strategy = {"greedy": "greedy", "beam": "beam search", "sample": "sampling"}[decoding["strategy"]]
    details = [phrase.format(decoding[name]) for name, phrase in phrases.items() if name in decoding]
    return ", ".join([strategy, *details])


def export_run(request: HttpRequest, name: str) -> HttpResponseBase:
    return download(stored.run_lines(get_object_or_404(Run, name=name, ready=True)), f"{name}.jsonl")
