"""A study's Settings tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evaluation.studies import deleting, lifecycle
from evaluation.studies.copy import copy_study
from evaluation.studies.options import fixed_by_ratings
from evaluation.views.forms import CopyForm, OptionsForm
from evaluation.views.studies import study_named
from groundhog_common.web.forms import errors_on


def options(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    locked = lifecycle.has_ratings(study)
    form = OptionsForm(request.POST if "save" in request.POST else None, instance=study_named(name))
    copy = CopyForm(request.POST if "copy" in request.POST else None, initial={"name": f"{name}-pilot", "size": 20})
    # A form from before the first rating sends the fixed settings too. A change to them must be refused, not ignored.
    sends_fixed = any(field in request.POST for field in fixed_by_ratings(study))
    for field in fixed_by_ratings(study):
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


@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    deleting.delete_study(study_named(name).pk, request.POST.get("name", "").strip())
    messages.success(request, f"{name} is deleted.")
    return redirect("home")
