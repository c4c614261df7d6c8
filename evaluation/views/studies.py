"""A study's overview and its raters."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation import assigning, managing, quality, raters
from evaluation.forms import InviteForm
from evaluation.models import Rater, Study
from evaluation.results import all_attempted
from groundhog_web.core.forms import errors_on, lines_of, page_of


def study_named(name: str) -> Study:
    study = get_object_or_404(Study.objects.listed(), name=name)
    assigning.expire_holds(study)
    return study


def study_list(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.listed().order_by("-pk").prefetch_related("systems")
    return render(request, "studies/list.html", {"page": page_of(request, studies)})


def overview(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            raters.invite(study, lines_of(form.cleaned_data["names"]))
            return redirect("study", name)
    context = {"study": study, "form": form, "reports": quality.rater_reports(study), "tab": "raters"}
    context["only_skips_left"] = not study.complete and not study.ended and all_attempted(study)
    return render(
        request, "studies/progress.html" if "HX-Request" in request.headers else "studies/overview.html", context
    )


@require_POST
def set_state(request: HttpRequest, name: str) -> HttpResponse:
    managing.change_state(study_named(name).pk, request.POST.get("state", ""))
    return redirect("study", name)


def rater_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    study = study_named(name)
    rater = get_object_or_404(Rater, study=study, pk=pk)
    if request.method == "POST":
        match request.POST.get("action"):
            case "exclude":
                raters.exclude(rater, request.POST.get("reason", ""), request.user.get_username())
            case "restore":
                raters.set_exclusion(rater, "", request.user.get_username())
            case "revoke":
                raters.revoke(rater)
            case "invite":
                raters.invite(study, [rater.name])
        return redirect("rater", name, pk)
    report = next(report for report in quality.rater_reports(study) if report.rater == rater)
    context = {"study": study, "rater": rater, "report": report, "events": rater.exclusion_events.order_by("pk")}
    return render(request, "studies/rater.html", context | {"tab": "raters"})
