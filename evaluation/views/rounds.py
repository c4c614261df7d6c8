"""A study's rounds: adding systems or items, and what raters disagreed on."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluation.collecting.submit import whole_number
from evaluation.importing.doubts import Unsure
from evaluation.importing.outputs.roles import ROLES
from evaluation.importing.overview import Overview
from evaluation.models import Study, Task
from evaluation.results import browsing, disagreements
from evaluation.results.answer_tables import answer_table, primary_in_words
from evaluation.studies import adding, rounds, sources, storing_rounds, uploads
from evaluation.views import file_choices
from evaluation.views.forms import SourcesForm
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.text import counted
from groundhog_common.web.forms import errors_on, page_of


class AddForm(SourcesForm):
    size = forms.IntegerField(
        label="Tasks",
        min_value=1,
        required=False,
        help_text="Empty for the usual number. With no file or run, they come from the study's unused items.",
    )

    def clean(self) -> None:
        if not self.cleaned_data.get("size"):
            super().clean()


class AgainForm(forms.Form):
    extra = forms.IntegerField(label="More ratings of each", min_value=1, max_value=disagreements.MOST_EXTRA, initial=1)


def seen_rounds(request: HttpRequest) -> int:
    return whole_number(request.POST.get("rounds", ""))


def rounds_page(request: HttpRequest, name: str) -> HttpResponse:
    study, sent = study_named(name), request.POST.get("form")
    add = AddForm(*((request.POST, request.FILES) if sent == "add" else ()))
    again = AgainForm(request.POST if sent == "again" else None)
    if add.is_valid():
        with errors_on(add):
            rounds.check_can_begin(study)
            token = uploads.keep(add.batch(), size=add.cleaned_data["size"], **add.chosen_runs())
            return redirect("study-add", name, token)
    if again.is_valid():
        with errors_on(again):
            begun = disagreements.send_again(study.pk, again.cleaned_data["extra"], seen_rounds(request))
            messages.success(request, disagreements.sent_sentence(begun, study.rubric))
            return redirect("study-rounds", name)
    context = {
        **{"study": study, "tab": "rounds", "add": add, "again": again, "rounds": rounds.overview(study)},
        "disputed": disagreements.disputed(study).count(),
        "settled": disagreements.disputed(study).exclude(ruling=None).count(),
        "waiting": disagreements.to_send_again(study).count(),
    }
    return render(request, "studies/rounds.html", context)


def add_page(request: HttpRequest, name: str, token: str) -> HttpResponse:
    """What the files would add, and how they are read."""
    study, about = study_named(name), uploads.about(token)
    chosen, names, typed = about["choices"], about["names"], file_choices.with_answer(request.POST.dict())
    choices, overviews = file_choices.choices_from(typed, names), []
    context: dict[str, Any] = {"study": study}
    try:
        sheets = sources.read_sheets(uploads.fetch(token), choices)
        files = sources.understood(sheets, choices, sources.purpose_of_adding(study.rubric))
        overviews = [Overview.of(reading) for reading in files.readings]
        outputs = sources.gather(files, chosen.get("runs", []), chosen.get("true_reply", False), study.rubric.outputs)
        context["addition"] = addition = adding.draft_addition(study, outputs, chosen.get("size"))
    except Unsure as unsure:
        context["doubts"] = file_choices.questions(unsure.doubts, names)
    except InputError as error:
        context["problem"] = str(error)
    context["panel"] = panel = file_choices.Panel(names, overviews, typed, ROLES)
    # A role that was changed since the summary was shown must be looked at first.
    if "add" in request.POST and "addition" in context and typed.get("read-as") == panel.signature:
        storing_rounds.store(addition, seen_rounds(request))
        uploads.discard(token)
        messages.success(request, " ".join([*addition.summary(), rounds.next_step(study)]))
        return redirect("study-rounds", name)
    return render(request, "studies/add.html", context)


def options_for(task: Task, study: Study) -> list[tuple[str, str]]:
    """Each answer that can settle it, as JSON and in words: any preference, or else what some rater said."""
    return [(json.dumps(one), primary_in_words(one, task, study.rubric)) for one in disagreements.offered(task, study)]


def disagreements_page(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    tasks = browsing.with_answers(disagreements.disputed(study))
    page = page_of(request, tasks, 10)
    context = {
        **{"study": study, "rubric": study.rubric, "tab": "rounds", "page": page},
        "tables": [(answer_table(task, study.rubric), options_for(task, study)) for task in page],
        "settled": counted(tasks.exclude(ruling=None).count(), "is", "are"),
    }
    return render(request, "studies/disagreements.html", context)


@require_POST
def settle(request: HttpRequest, name: str, number: int) -> HttpResponse:
    study, given = study_named(name), request.POST.get("answer", "")
    if not given:
        disagreements.unsettle(study, number)
    elif given in dict(options_for(disagreements.task_numbered(study, number), study)):
        disagreements.settle(study, number, json.loads(given), request.user.get_username())
    else:
        raise InputError("Nothing was saved: the raters' answers have changed since this page was opened.")
    query = {"page": request.POST.get("page", "1")}
    return redirect(reverse("study-disagreements", args=[name], query=query, fragment=f"task-{number}"))
