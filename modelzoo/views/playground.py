"""A thread set by hand, and each model's reply to it."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from groundhog_common.errors import InputError
from groundhog_common.web.forms import errors_on
from modelzoo.corpora.jsonl import dialogue_from, turn_records
from modelzoo.dialogue import ACTS, SENTIMENTS, LabelledTurn
from modelzoo.jobs import queue
from modelzoo.jobs.params import PlaygroundParams
from modelzoo.models import Job, StoredDialogue, TrainedModel
from modelzoo.views.forms import NO_CHOICE, finished
from modelzoo.views.jobs import details
from modelzoo.workflows.options import unlabelled

MOST_TURNS = 200


class TurnForm(forms.Form):
    speaker = forms.CharField(max_length=100, required=False)
    text = forms.CharField(widget=forms.Textarea({"rows": 2}), required=False)
    reply_to = forms.IntegerField(label="Replies to", min_value=1, required=False)
    act = forms.ChoiceField(choices=NO_CHOICE | unlabelled(ACTS), required=False)
    sentiment = forms.ChoiceField(choices=NO_CHOICE | unlabelled(SENTIMENTS), required=False)
    amr = forms.CharField(label="AMR", widget=forms.Textarea({"rows": 2}), required=False)


TurnForms = forms.formset_factory(TurnForm, extra=2, max_num=MOST_TURNS, absolute_max=MOST_TURNS)


class ThreadForm(forms.Form):
    title = forms.CharField(required=False)
    speaker = forms.CharField(label="Who replies", max_length=100, initial="someone new")
    addressee = forms.IntegerField(label="To which turn", min_value=1, required=False, help_text="Empty for the last.")
    grounding = forms.CharField(widget=forms.Textarea({"rows": 2}), required=False)
    models = forms.ModelMultipleChoiceField(
        finished(TrainedModel),
        to_field_name="name",
        widget=forms.CheckboxSelectMultiple,
    )


def playground(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="playground") if pk else None
    initial, rows = starting_point(request, job)
    form, turns = ThreadForm(request.POST or None, initial=initial), TurnForms(request.POST or None, initial=rows)
    if form.is_valid() and turns.is_valid():
        with errors_on(form):
            record = record_from(form.cleaned_data, turns.cleaned_data)
            params = asdict(PlaygroundParams(record, [model.name for model in form.cleaned_data["models"]]))
            return redirect("playground", queue.enqueue("playground", "Reply in the playground", params=params).pk)
    context = {
        "form": form,
        "turns": turns,
        "problems": problems(form, turns),
        "has_models": TrainedModel.objects.filter(ready=True).exists(),
    }
    return render(request, "models/playground.html", context | (details(job) if job else {}))


def problems(form: ThreadForm, turns: forms.BaseFormSet) -> list[str]:
    """For the top of the page, which is where the browser lands; a long thread puts the fields far below it."""
    found = [*form.non_field_errors(), *turns.non_form_errors()]
    for number, turn in enumerate(turns.forms, 1):
        found += [f"Turn {number}, {field.label}: {error}" for field in turn for error in field.errors]
    found += [f"{field.label}: {error}" for field in form for error in field.errors]
    return [str(problem) for problem in found]


def record_from(thread: dict[str, Any], rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A turn with no text is left out; the others keep the numbers that the page shows."""
    turns = [row | {"id": str(number)} for number, row in enumerate(rows, 1) if row.get("text")]
    if not turns:
        raise InputError("Type at least one turn.")
    turns.append({"id": "reply", "speaker": thread["speaker"], "text": "", "reply_to": thread["addressee"]})
    turns = [turn | {"reply_to": str(turn["reply_to"] or "")} for turn in turns]
    dialogue = dialogue_from({"title": thread["title"], "grounding": thread["grounding"], "turns": turns}, "The thread")
    return {"title": dialogue.title, "grounding": dialogue.grounding, "turns": turn_records(dialogue.turns)}


def starting_point(request: HttpRequest, job: Job | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    picked, position = request.GET.get("dialogue", ""), request.GET.get("turn", "")
    models = []
    if job:
        params = PlaygroundParams(**job.params)
        dialogue, models = dialogue_from(params.dialogue, "The thread"), params.models
    elif picked.isdecimal() and position.isdecimal() and len(picked + position) < 20:
        dialogue = get_object_or_404(StoredDialogue, pk=picked).as_dialogue()
        last = min(int(position), len(dialogue.turns) - 1, MOST_TURNS - 3)
        dialogue = replace(dialogue, turns=(*dialogue.turns[: last + 1], LabelledTurn("", "someone new", "", last)))
    else:
        return {}, []
    *history, target = dialogue.turns
    rows = [
        {"reply_to": None if turn.parent is None else turn.parent + 1}
        | {field: getattr(turn, field) for field in ("speaker", "text", "act", "sentiment", "amr")}
        for turn in history
    ]
    thread = {"title": dialogue.title, "grounding": dialogue.grounding, "speaker": target.speaker}
    addressee = None if target.parent is None else target.parent + 1
    return thread | {"addressee": addressee, "models": models}, rows
