"""The first page of a study's open link. A GET stores nothing about anyone."""

import secrets
import time
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from evaluation.collecting import credentials, endings, gate, places, platforms
from evaluation.collecting.endings import Reason
from evaluation.collecting.question_html import questionnaire_html
from evaluation.display.markdown import linked_markdown_html
from evaluation.models import OpenLink, Rater
from evaluation.raters import admission, queries
from evaluation.raters.admission import Person
from evaluation.studies import links
from evaluation.views import cookies
from evaluation.views.rate import dead_link, shut_out, too_many_requests
from groundhog_common import limits
from groundhog_common.web import error_pages
from groundhog_common.web.throttle import limiting

KEY_CHARACTERS = 32
ONCE = limiting.Limit(uses=1, seconds=3600)
CONSENT_CHANGED = "The text below was changed just now. Please read it again."


@login_not_required
@csrf_exempt  # whoever has the address may join
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    link = queries.link_with_token(token)
    try:
        response = visit(request, link) if link else no_such_link(request)
    except admission.BadId as error:
        advice = "Go back to where you found the study, and open it from there."
        response = error_pages.page(request, 400, "This id cannot be used", f"{error} {advice}")
    response["Referrer-Policy"] = "no-referrer"  # the address has the person's id
    return response


def no_such_link(request: HttpRequest) -> HttpResponse:
    text = "It may have been replaced. Open the study again from where you found it; any work that you did is kept."
    return shut_out(request, "This link does not work", text)


def visit(request: HttpRequest, link: OpenLink) -> HttpResponse:
    person = admission.person_with_id(request.GET.getlist(link.id_parameter)) if link.id_parameter else guest(request)
    if person is None:
        return preview(request, link)
    if not limiting.allow(f"link {link.token}", limiting.Limit(limits.LINK_REQUESTS_A_MINUTE, 60)):
        return too_many_requests(request)
    if rater := admission.known(link, person) or remembered_guest(request, link):
        return come_back(request, link, rater)
    if "decline" in request.POST:
        if limiting.allow(f"decline {request.POST.get('key')}", ONCE):  # a reload sends the same form again
            admission.count_decline(link)
        return last_page(link, Reason.DECLINED, person)
    if "consent" in request.POST:  # only the page with the text sends it
        return agree(request, link, person)
    reason = admission.obstacle(link, person)
    return last_page(link, reason, person) if reason else consent_page(link)


def guest(request: HttpRequest) -> Person:
    key = request.POST.get("key", "")
    return Person.of_form(key if len(key) == KEY_CHARACTERS else new_key())


def new_key() -> str:
    return secrets.token_hex(KEY_CHARACTERS // 2)


def cookie_name(link: OpenLink) -> str:
    return f"joined-{link.pk}"


def last_here(request: HttpRequest, link: OpenLink) -> credentials.Holder | None:
    """Who last came through this link in this browser."""
    return credentials.holder_of(request.COOKIES.get(cookie_name(link), ""), "cookie")


def remembered_guest(request: HttpRequest, link: OpenLink) -> Rater | None:
    holder = last_here(request, link)
    if holder is None or link.id_parameter or "new" in request.GET:
        return None
    return link.study.raters.filter(handle=holder.handle).first()


def agree(request: HttpRequest, link: OpenLink, person: Person) -> HttpResponse:
    with places.locked(pk=link.study_id):
        # The admin may have changed the link, and a second click may have been first.
        if (link_now := queries.link_with_token(link.token)) is None:
            return no_such_link(request)
        link = link_now
        known = admission.known(link, person)
        same_text = request.POST["consent"] == str(link.consent_id)
        outcome = admission.admit(link, person, arrival(request)) if same_text and not known else None
    if known:
        return come_back(request, link, known)
    if outcome is None:
        return consent_page(link, problem=CONSENT_CHANGED)
    return last_page(link, outcome, person) if isinstance(outcome, Reason) else go_on(link, outcome, browser=0)


def arrival(request: HttpRequest) -> datetime:
    opened = request.POST.get("opened", "")
    return datetime.fromtimestamp(int(opened) if opened.isdecimal() and len(opened) < 11 else time.time(), UTC)


def come_back(request: HttpRequest, link: OpenLink, rater: Rater) -> HttpResponse:
    if rater.revoked:
        return dead_link(request)
    if request.method != "POST" or "decline" in request.POST:
        context = {
            "own_id": rater.own_id,
            "may_be_another": not link.id_parameter,
            "declined": "decline" in request.POST,
            "ended": bool(rater.outcome),
        }
        return HttpResponse(render_to_string("join/back.html", context))
    holder = last_here(request, link)
    if holder and holder.is_of(rater):
        return go_on(link, rater, holder.browser)
    if rater.platform_id:
        return go_on(link, rater, credentials.new_browser())
    # A guest's second click has their form's key. One whose link was revoked has only an old cookie.
    return go_on(link, rater, 0) if guest(request).identity == rater.identity else dead_link(request)


def go_on(link: OpenLink, rater: Rater, browser: int) -> HttpResponse:
    response = HttpResponseRedirect(reverse("rate", args=[rater.handle]), status=303)
    # For every open link's path, so that it outlasts the replacing of this one.
    cookies.set_cookie(response, cookie_name(link), f"{settings.PATH_PREFIX}/join/", rater, browser)
    return cookies.signed_in(response, rater, browser)


def consent_page(link: OpenLink, **more: Any) -> HttpResponse:
    study = link.study
    context = {
        "consent": mark_safe(linked_markdown_html(link.consent.text)),
        "consent_id": link.consent_id,
        "key": new_key(),
        "opened": int(time.time()),
        "rubric": study.rubric,
        "tasks": links.share_with_checks(link),
        "practice": study.practice_count,
        "gate": gate.terms(study, link.pass_mark),
        "questions": len(link.questions),
        "platform": platforms.platform_of(link.id_parameter).name,
    }
    return HttpResponse(render_to_string("join/consent.html", context | more))


def preview(request: HttpRequest, link: OpenLink) -> HttpResponse:
    if request.method != "POST":
        return consent_page(link, preview=True)
    context = {
        "questions": "" if "decline" in request.POST else questionnaire_html(link.questionnaire, {}),
        "platform": platforms.platform_of(link.id_parameter).name,
    }
    return HttpResponse(render_to_string("join/preview.html", context))


def last_page(link: OpenLink, reason: Reason, person: Person) -> HttpResponse:
    context = {"ending": endings.ending(link, reason, person.platform_id)}
    return HttpResponse(render_to_string("join/last.html", context))
