"""A study's Raters tab, and each rater's own page."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluation.collecting import contest
from evaluation.collecting.credentials import personal_link
from evaluation.export import downloads
from evaluation.export.raters import FORMATS
from evaluation.models import Rater, Study
from evaluation.models.reasons import ExclusionCategory
from evaluation.questions.questionnaire import in_words
from evaluation.raters import admission, erasure, exclusion, invitations, quality, roster
from evaluation.studies import completion, links
from evaluation.views.forms import InviteForm
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.text import counted, listed
from groundhog_common.web.addresses import is_local
from groundhog_common.web.forms import errors_on, page_of

ON_A_PAGE = 25
COLUMNS = {
    "name": "Rater",
    "rated": "Rated",
    "skipped": "Skipped",
    "checks": "Checks passed",
    "time": "Median time",
    "left": "Chose left",
    "seen": "Last seen",
}
# Each action on many: the word for its result, and whether a rater is that already.
CHANGES: dict[str, tuple[str, Callable[[Rater], bool]]] = {
    "exclude": ("excluded", lambda rater: bool(rater.exclusion)),
    "restore": ("included", lambda rater: not rater.exclusion),
    "revoke": ("revoked", lambda rater: rater.revoked),
    "invite": ("let in", lambda rater: not rater.revoked),
}


def overview(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            names = [rater.name for rater in invitations.invite(study, form.cleaned_data["names"])]
            invited = f"{counted(len(names), 'rater')} are in the table: {listed(names, 10)}"
            messages.success(request, f"The links for {invited}.")
            newest_first = {"sort": "-added"} if study.raters.count() > ON_A_PAGE else None
            return redirect(reverse("study", args=[name], query=newest_first))
    context = {"study": study, "form": form, "tab": "raters", "refresh": "HX-Request" in request.headers}
    context |= progress(study) | table(request, study)
    return render(request, "studies/refresh.html" if context["refresh"] else "studies/overview.html", context)


def progress(study: Study) -> dict[str, Any]:
    link = links.link_of(study)
    context: dict[str, Any] = {"link": link, "erased": study.erasures.count()}
    if link:
        context["flow"] = roster.flow(study)
    if study.find_best:
        context["best"] = contest.remaining_names(study)
    if not study.complete and not study.ended:
        context["reached_its_size"] = completion.reached_its_size(study)
        context["emptied"] = context["reached_its_size"] and completion.emptied_since_last_rating(study)
        context["needs_raters"] = completion.needs_more_raters(study)
        context["work_left_for"] = admission.work_left_for(link) if link else 0
        context["full"] = link and admission.is_full(link)
    return context


def table(request: HttpRequest, study: Study) -> dict[str, Any]:
    sort = request.GET.get("sort", "")
    raters = roster.in_order(study, roster.matching(study, request.GET.dict()), sort)
    page = page_of(request, raters, ON_A_PAGE)
    reports = quality.rater_reports(study, list(page))
    invited = next((report.rater for report in reports if not report.rater.joined), None)
    return {
        "page": page,
        "reports": reports,
        "has_raters": bool(reports) or study.raters.exists(),
        "shows_links": bool(invited),
        "links_are_local": bool(invited and is_local(personal_link(invited))),
        "sort": sort,
        "not_found": listed(roster.not_found(study, request.GET.get("search", "")), 50),
        "columns": {key: title for key, title in COLUMNS.items() if key != "left" or study.rubric.lead_preference},
        "shows": roster.SHOWS,
        "categories": ExclusionCategory.choices,
    }


@require_POST
def act_on_many(request: HttpRequest, name: str) -> HttpResponseBase:
    study, posted = study_named(name), request.POST
    action = posted.get("action", "")
    if action not in (*CHANGES, *FORMATS):
        raise InputError("Choose what to do with the raters.")
    if "all" in posted:
        raters = list(roster.matching(study, request.GET.dict()))
        if action in CHANGES and str(len(raters)) != posted["all"]:
            raise InputError(f"Nothing was changed: the filter now has {counted(len(raters), 'rater')}. Look again.")
    else:
        ticked = [pk for pk in posted.getlist("rater") if pk.isdecimal() and len(pk) < 18]
        raters = list(study.raters.filter(pk__in=ticked).order_by("pk"))
    if not raters:
        raise InputError("Tick the raters first.")
    if action in FORMATS:
        return downloads.raters_file(study, action, raters, posted.get("amount"))
    result, is_already = CHANGES[action]
    changed = [rater for rater in raters if not is_already(rater)]
    for rater in changed:
        act(request, rater, action)
    already = f" {counted(len(raters) - len(changed), 'was', 'were')} already." if len(changed) < len(raters) else ""
    messages.success(request, f"{counted(len(changed), 'rater is', 'raters are')} now {result}.{already}")
    return redirect(reverse("study", args=[name], query=request.GET))


def act(request: HttpRequest, rater: Rater, action: str) -> None:
    admin = request.user.get_username()
    match action:
        case "exclude" if not rater.exclusion:  # or the first reason, perhaps the rule's, would be lost
            category = request.POST.get("category", ExclusionCategory.OTHER)
            exclusion.exclude(rater, request.POST.get("reason", ""), admin, category)
        case "restore":
            exclusion.set_exclusion(rater, "", admin)
        case "revoke":
            invitations.revoke(rater)
        case "rename":
            invitations.rename(rater, request.POST.get("name", ""))
        case "invite":
            invitations.let_back_in(rater)


def rater_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    study = study_named(name)
    rater = get_object_or_404(Rater, study=study, pk=pk)
    action = request.POST.get("action", "")
    if action == "remove":
        invitations.remove(rater)
        messages.success(request, f"{rater.name} is removed, and their link no longer works.")
        return redirect("study", name)
    if action == "erase":
        if request.POST.get("confirm", "").strip() != rater.name:
            raise InputError("Nothing was erased. Type the rater's name exactly as it stands on their page.")
        messages.success(request, erasure.erase(rater))
        return redirect("study", name)
    if request.method == "POST":
        act(request, rater, action)
        return redirect("rater", name, pk)
    link, answers = links.link_of(study), rater.questionnaire or {}
    questions = link.questionnaire.questions if link and answers else ()
    context = {
        "study": study,
        "tab": "raters",
        "rater": rater,
        "report": quality.rater_reports(study, [rater])[0],
        "events": rater.exclusion_events.order_by("pk"),
        "categories": ExclusionCategory.choices,
        "can_be_removed": not (rater.joined or invitations.has_answered(rater)),
        "about": {question.name: in_words(question, answers[question.key]) for question in questions},
        "what_remains": erasure.WHAT_REMAINS,
    }
    return render(request, "studies/rater.html", context)
