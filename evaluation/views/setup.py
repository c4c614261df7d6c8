"""A study's settings, rubric and practice pairs."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.models import TaskKind
from evaluation.studies import lifecycle, practice
from evaluation.studies.copy import copy_study
from evaluation.studies.options import FIXED_BY_RATINGS
from evaluation.studies.rubrics import change_rubric
from evaluation.views.forms import CopyForm, OptionsForm, PracticeForm, RubricForms
from evaluation.views.studies import study_named
from groundhog_common.web.forms import errors_on


def options(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    locked = lifecycle.has_ratings(study)
    form = OptionsForm(request.POST if "save" in request.POST else None, instance=study_named(name))
    copy = CopyForm(request.POST if "copy" in request.POST else None, initial={"name": f"{name}-pilot", "size": 20})
    # A form from before the first rating sends the fixed settings too. A change to them must be refused, not ignored.
    sends_fixed = any(field in request.POST for field in FIXED_BY_RATINGS)
    for field in FIXED_BY_RATINGS:
        form.fields[field].disabled = locked and not sends_fixed
    if form.is_valid():
        with errors_on(form):
            lifecycle.change_options(study.pk, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("study-settings", name)
    if copy.is_valid():
        with errors_on(copy):
            return redirect("study", copy_study(study, **copy.cleaned_data).name)
    context = {"study": study, "form": form, "copy": copy, "locked": locked, "tab": "settings"}
    return render(request, "studies/settings.html", context)


def rubric(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    forms = RubricForms(study.rubric, request.POST or None)
    with errors_on(forms.head):
        if changed := forms.rubric():
            change_rubric(study.pk, changed)
            messages.success(request, "The rubric is saved.")
            return redirect("study-rubric", name)
    context = {"study": study, "forms": forms, "locked": lifecycle.has_ratings(study), "tab": "rubric"}
    return render(request, "studies/rubric.html", context)


def practice_pairs(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    form = PracticeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            practice.add_pair(study, **form.cleaned_data)
            return redirect("study-practice", name)
    pairs = study.tasks.filter(kind=TaskKind.PRACTICE).select_related("item", "a", "b").order_by("position")
    return render(request, "studies/practice.html", {"study": study, "form": form, "pairs": pairs, "tab": "practice"})


@require_POST
def remove_practice(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    practice.remove_practice(get_object_or_404(study_named(name).tasks, kind=TaskKind.PRACTICE, pk=pk))
    return redirect("study-practice", name)


@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    lifecycle.delete_study(study_named(name).pk, request.POST.get("name", "").strip())
    messages.success(request, f"{name} is deleted.")
    return redirect("home")
