"""A study's judges and metrics: how well they agree with its raters, and adding one."""

import argparse
import shlex
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluation.export.downloads import read_epsilon
from evaluation.export.tables import judges as tables
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_JUDGES, Choices, parse_choices
from evaluation.importing.doubts import Unsure
from evaluation.importing.ratings.understand import one_file
from evaluation.judges import jobs, stored, uploading
from evaluation.models import Study
from evaluation.results.loading import questions_of, study_results
from evaluation.stats.analysis import Results
from evaluation.stats.judge_sentences import leading, leading_sentences
from evaluation.studies import uploads
from evaluation.views import file_choices
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.judging import METRICS
from groundhog_common.web.forms import errors_on, read_upload


class UploadForm(forms.Form):
    file = forms.FileField(label="Verdicts or scores", help_text="CSV, TSV, XLSX, JSON, JSONL or Parquet.")
    name = forms.CharField(required=False, help_text="Empty for the one in the file, or the file's own.")
    options = forms.CharField(
        required=False, max_length=2000, help_text="Only if a message asks for some, such as --winner error=skip."
    )


class ModelForm(forms.Form):
    kind = forms.ChoiceField(
        label="Where it runs",
        choices=[(stored.HUB, "A hub model, on a worker"), (stored.ENDPOINT, "At the worker's endpoint")],
    )
    model = forms.CharField(max_length=200, help_text="Its name on the hub or at the endpoint.")
    limit = forms.IntegerField(label="Tasks", min_value=1, max_value=10**6, required=False, help_text="Empty for all.")
    name = forms.CharField(required=False, help_text="Empty for the model's own.")


class MetricForm(forms.Form):
    metric = forms.ChoiceField(choices=list(METRICS.items()))
    name = forms.CharField(required=False, help_text="Empty for the metric's own.")


def judged(results: Results) -> dict[str, Any]:
    sentences = leading_sentences(results.judges, results.design)
    return {"judge_sentences": sentences, "judge_tables": tables.all_tables(results)}


def judges_page(request: HttpRequest, name: str) -> HttpResponse:
    study, sent = study_named(name), request.POST.get("form")
    upload = UploadForm(request.POST, request.FILES) if sent == "upload" else UploadForm()
    upload.auto_id = "upload_%s"  # each form has a field `name`
    model = ModelForm(request.POST if sent == "model" else None)
    metric = MetricForm(request.POST if sent == "metric" else None, auto_id="metric_%s")
    if upload.is_valid():
        with errors_on(upload):
            batch = Batch.of([read_upload(upload.cleaned_data["file"])])
            return store_upload(
                request, study, batch, {field: upload.cleaned_data[field] for field in ("name", "options")}
            )
    if model.is_valid():
        with errors_on(model):
            values = model.cleaned_data
            plan = jobs.plan_for(
                study, f"{values['kind']}:{values['model']}", name=values["name"], limit=values["limit"]
            )
            # The button has the number that was shown. If there are more by now, it is shown again.
            if request.POST.get("requests") != str(plan.requests):
                context = {"study": study, "form": model, "plan": plan, "sentence": plan.sentence(study)}
                return render(request, "studies/judge_start.html", context)
            return redirect("job", jobs.start(study, plan).pk)
    if metric.is_valid():
        with errors_on(metric):
            return redirect("job", jobs.start(study, jobs.plan_for(study, **metric.cleaned_data)).pk)
    results = study_results(study, epsilon=read_epsilon(request.GET.get("epsilon", "")))
    context = {
        **{"study": study, "tab": "results", "part": "judges", "pairs_url": reverse("study-pairs", args=[name])},
        **{"upload": upload, "model": model, "metric": metric, "judges": jobs.standings(study)},
        "open_tables": ("judges", "judge-bias", *(["most-wrong"] if len(leading(results.judges)) == 1 else [])),
    }
    return render(request, "studies/judges.html", context | judged(results))


def options_in(text: str) -> dict[str, list[str]]:
    """The reading options of `study judge`, typed as on a command line."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    for name in FOR_JUDGES:
        parser.add_argument(f"--{name}", action="append", default=[])
    try:
        given, others = parser.parse_known_args(shlex.split(text))
    except (ValueError, argparse.ArgumentError) as error:
        raise InputError(f"The options cannot be read: {error}") from error
    if others:
        raise InputError(f"The options here are --{', --'.join(FOR_JUDGES)}, each with a value.")
    return vars(given)


def store_upload(request: HttpRequest, study: Study, batch: Batch, typed: dict[str, str]) -> HttpResponse:
    """Or asks what only the file's owner knows."""
    file = one_file(batch)
    typed_in = parse_choices(options_in(typed.get("options", "")), [file])
    choices = Choices((*typed_in.settings, *file_choices.choices_from(typed, [file.name]).settings))
    try:
        said = uploading.upload(study, questions_of(study), file, choices, typed.get("name", ""))
    except Unsure as unsure:
        action = reverse("study-judge-upload", args=[study.name, uploads.keep(batch, **typed)])
        context = {"study": study, "action": action, "doubts": file_choices.questions(unsure.doubts, [file.name])}
        return render(request, "studies/judge_doubts.html", context)
    messages.success(request, " ".join(said))
    return redirect("study-judges", study.name)


@require_POST
def answer_doubts(request: HttpRequest, name: str, token: str) -> HttpResponse:
    typed = uploads.about(token)["choices"]
    if "name" not in typed:
        raise InputError("This upload has no judge's file.")
    answered = file_choices.fields_in(file_choices.with_answer(request.POST.dict()))
    return store_upload(request, study_named(name), uploads.fetch(token), typed | answered)


@require_POST
def remove(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    judge = get_object_or_404(study_named(name).judges, pk=pk)
    jobs.remove(judge)
    messages.success(request, f"{judge.name} is removed, with its answers.")
    return redirect("study-judges", name)
