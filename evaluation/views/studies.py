"""A study's overview and its raters."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.models import Rater, Study, StudyState
from evaluation.models.reasons import ExclusionCategory
from evaluation.raters import exclusion, invitations, quality
from evaluation.results import completion
from evaluation.studies import lifecycle
from evaluation.views.forms import InviteForm
from groundhog_common.text import counted, listed
from groundhog_common.web.forms import errors_on, page_of


def study_named(name: str) -> Study:
    return get_object_or_404(Study.objects.listed(), name=name)


def study_list(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.listed().order_by("-pk").prefetch_related("systems")
    return render(request, "studies/list.html", {"page": page_of(request, studies)})


def overview(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            names = [rater.name for rater in invitations.invite(study, form.cleaned_data["names"])]
            messages.success(request, f"The links for {counted(len(names), 'rater')} are below: {listed(names, 10)}.")
            return redirect("study", name)
    context = {"study": study, "form": form, "reports": quality.rater_reports(study), "tab": "raters"}
    if not study.complete and not study.ended:
        context["reached_its_size"] = completion.reached_its_size(study)
        context["emptied"] = context["reached_its_size"] and bool(completion.excluded_since_last_rating(study))
        context["needs_raters"] = completion.needs_more_raters(study)
    context["refresh"] = "HX-Request" in request.headers
    return render(request, "studies/progress.html" if context["refresh"] else "studies/overview.html", context)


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
        return render(request, "studies/close.html", {"study": study})
    lifecycle.change_state(study.pk, state)
    return redirect("study", name)


def rater_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    study = study_named(name)
    rater = get_object_or_404(Rater, study=study, pk=pk)
    if request.method == "POST":
        match request.POST.get("action"):
            case "exclude":
                category = request.POST.get("category", ExclusionCategory.OTHER)
                exclusion.exclude(rater, request.POST.get("reason", ""), request.user.get_username(), category)
            case "rename":
                invitations.rename(rater, request.POST.get("name", ""))
            case "remove":
                invitations.remove(rater)
                messages.success(request, f"{rater.name} is removed, and their link no longer works.")
                return redirect("study", name)
            case "restore":
                exclusion.set_exclusion(rater, "", request.user.get_username())
            case "revoke":
                invitations.revoke(rater)
            case "invite":
                invitations.invite(study, [rater.name])
        return redirect("rater", name, pk)
    report = next(report for report in quality.rater_reports(study) if report.rater == rater)
    context = {"study": study, "rater": rater, "report": report, "events": rater.exclusion_events.order_by("pk")}
    context |= {
        "categories": ExclusionCategory.choices,
        "has_answered": invitations.has_answered(rater),
        "tab": "raters",
    }
    return render(request, "studies/rater.html", context)
