"""A study's Open link tab, with its questionnaire and its payments."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.collecting import platforms
from evaluation.collecting.question_html import questionnaire_html
from evaluation.models import OpenLink, Study
from evaluation.raters import pay, queries
from evaluation.studies import links
from evaluation.studies.statements import statement_of
from evaluation.views import link_forms
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.web.forms import errors_on


def link_named(name: str) -> OpenLink:
    return get_object_or_404(OpenLink, study=study_named(name))


def link_tab(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    link = links.link_of(study)
    if link is None:
        return make_link(request, study)
    if "make" in request.POST:  # it was made from another tab
        return redirect("study-link", name)
    form = link_forms.LinkForm(link, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            links.set_link(study, **form.link_fields())
            messages.success(request, "The link's settings are saved.")
            return redirect("study-link", name)
    context = {
        "study": study,
        "tab": "link",
        "link": link,
        "form": form,
        "address": links.address_to_paste(link),
        "preview": links.address(link),
        "platform": platforms.platform_of(link.id_parameter),
        "share": links.share_in_words(link),
        "people": links.people_needed(link),
        "admitted": queries.admitted_count(link.study),
        "warnings": links.warnings(link),
    }
    return render(request, "link/settings.html", context)


def make_link(request: HttpRequest, study: Study) -> HttpResponse:
    form = link_forms.PlatformForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            links.set_link(study, id_parameter=form.id_parameter())
            return redirect("study-link", study.name)
    return render(request, "link/make.html", {"study": study, "tab": "link", "form": form})


@require_POST
def replace_link(request: HttpRequest, name: str) -> HttpResponse:
    link = link_named(name)
    if request.POST.get("token") != link.token:
        raise InputError("The link had been replaced already, so it stays as it is now.")
    links.replace_link(link)
    messages.success(request, "The link is replaced, and the old one no longer works. Give out the new one.")
    return redirect("study-link", name)


def questionnaire_page(request: HttpRequest, name: str) -> HttpResponse:
    link = link_named(name)
    questionnaire, problem = link.questionnaire, ""
    seen = request.POST.get("version", questionnaire.version)
    formset = link_forms.question_forms(questionnaire, request.POST or None)
    if seen != questionnaire.version:
        raise InputError("Nothing was saved: the questionnaire has been changed since this page was opened.")
    if formset.is_valid():
        try:
            links.set_link(link.study, questionnaire=link_forms.questionnaire_in(formset))
        except InputError as error:
            problem = str(error).replace("`", "")
        else:
            messages.success(request, "The questionnaire is saved.")
            return redirect("study-questionnaire", name)
    context = {
        "study": link.study,
        "tab": "link",
        "formset": formset,
        "version": seen,
        "problem": problem,
        "fixed": links.questionnaire_is_fixed(link.study),
        "questions": questionnaire_html(questionnaire, {}),
    }
    return render(request, "link/questionnaire.html", context)


def pay_page(request: HttpRequest, name: str) -> HttpResponse:
    link = link_named(name)
    study, statement = link.study, statement_of(link.study)
    form = link_forms.PayForm({"pilot": name, "payment": statement.payment} | request.GET.dict())
    form.is_valid()  # a field with an error is left out below
    asked = form.cleaned_data
    timing, finishers = pay.timing(link, asked.get("pilot")), list(pay.to_be_paid(study))
    context = {
        "study": study,
        "tab": "link",
        "form": form,
        "sentences": timing.sentences(asked.get("payment"), statement.currency) if timing else [pay.NOBODY_TIMED],
        "rates": pay.PROLIFIC_RATES if platforms.platform_of(link.id_parameter).name == "Prolific" else "",
        "finished": len(finishers),
        "ids": "".join(pay.id_lines(finishers)),
        "bonuses": "".join(pay.bonus_lines(finishers, asked["bonus"])) if asked.get("bonus") else "",
    }
    return render(request, "link/pay.html", context)
