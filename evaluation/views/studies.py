"""The list of studies, and a study's state."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.collecting import changes, stopping
from evaluation.models import Study, StudyState
from evaluation.studies import completion, lifecycle
from evaluation.views.changes import at_work
from groundhog_common.web.forms import page_of


def study_named(name: str) -> Study:
    return changes.whole(get_object_or_404(Study.objects.listed(), name=name))


def study_list(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.listed().order_by("-pk").prefetch_related("systems")
    return render(request, "studies/list.html", {"page": page_of(request, studies), "changes": at_work()})


@require_POST
def set_state(request: HttpRequest, name: str) -> HttpResponse:
    study, state = study_named(name), request.POST.get("state", "")
    # Asked here, since the page with the button may be older than the last rating.
    if (
        state == StudyState.CLOSED
        and "ask" in request.POST
        and not study.ended
        and not completion.reached_its_size(study)
    ):
        return render(request, "studies/close.html", {"study": study, "at_work": stopping.at_work(study).count()})
    lifecycle.change_state(study.pk, state)
    return redirect("study", name)
