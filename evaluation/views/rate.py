"""The pages that a rater can reach. They are drawn from cards, and never given the study or a pair."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from evaluation import assigning, cards, lookups, raters, rating
from evaluation.models import Assignment, AssignmentState, PairKind, Rater, Study, StudyState
from evaluation.stats.records import A
from groundhog_web import errors
from groundhog_web.core import sql
from groundhog_web.core.pace import too_fast
from groundhog_web.core.text import storable

COOKIE = "rater"
SIGNED_IN_FOR = timedelta(days=30)
PROGRESS = ("served", "rated", "answered", "checks_served", "cursor", "lean")  # what rating changes in a Rater
Screen = dict[str, Any]


class NotSaved(Exception):
    pass


def dead_link(request: HttpRequest) -> HttpResponse:
    text = "Check that you copied all of it, or ask the person who invited you for a new one."
    return errors.page(request, 403, "This link does not work", text)


def signed_in(response: HttpResponse, rater: Rater) -> HttpResponse:
    """The cookie is for this rater's pages only, so one browser can hold several raters."""
    response.set_cookie(
        COOKIE,
        raters.credential(rater, "cookie"),
        max_age=SIGNED_IN_FOR,
        path=reverse("rate", args=[rater.handle]),
        secure=settings.HTTPS,
        httponly=True,
        samesite="Lax",
    )
    return response


@login_not_required
@csrf_exempt  # the token in the address is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def invite(request: HttpRequest, token: str) -> HttpResponse:
    """A GET changes nothing, because mail scanners open links."""
    handle, version = raters.holder_of(token, "invite") or ("", 0)
    rater = Rater.objects.filter(handle=handle, link_version=version, revoked=False).select_related("study").first()
    if rater is None:
        response = dead_link(request)
    elif request.method == "POST":
        response = signed_in(HttpResponseRedirect(reverse("rate", args=[handle]), status=303), rater)
    else:
        context = {"name": rater.name, "rubric": rater.study.rubric, "returning": rater.served > 0}
        response = HttpResponse(render_to_string("rate/welcome.html", context))
    response["Referrer-Policy"] = "no-referrer"
    return response


@login_not_required
@csrf_exempt  # a POST needs the form's signed ticket, which also outlives the cookie
@require_http_methods(["GET", "POST"])
def rate(request: HttpRequest, handle: str, number: int | None = None) -> HttpResponse:
    posted, scripted = request.method == "POST", "X-Fragment" in request.headers
    token = request.POST.get("ticket", "") if posted else request.COOKIES.get(COOKIE, "")
    holder = raters.holder_of(token, "ticket" if posted else "cookie")
    if holder is None or holder[0] != handle:
        return errors.page(
            request, 403, "Open your link to go on", "Use the link that you were sent. Your work is kept."
        )
    if too_fast(handle):
        return errors.page(request, 429, "Too many requests", "Wait a minute, then try again.")

    with transaction.atomic():
        if not (found := lookups.lock_study_of(handle)):
            raise Http404
        study, rater = found
        if rater.revoked or rater.link_version != holder[1]:
            return dead_link(request)
        problem, screen = "", None
        if posted:
            answered = assignment_numbered(rater, request.POST.get("number", ""))
            try:
                store(study, rater, answered, request.POST)
                number = answered.number if has_feedback(answered) else None
            except NotSaved as error:
                problem, screen = str(error), pair_screen(study, rater, answered, request.POST)
        if screen is None and (scripted or not posted):
            shown = assignment_numbered(rater, str(number)) if number else assigning.next_assignment(study, rater)
            screen = pair_screen(study, rater, shown) if shown else idle_screen(study, rater)
        sql.update(rater, *PROGRESS)

    # The transaction has committed, so whatever is acknowledged below is on disk.
    if screen is None:
        address = reverse("rate", args=[handle, number] if number else [handle])
        return signed_in(HttpResponseRedirect(address + "?saved", status=303), rater)
    saved = not problem and (posted or "saved" in request.GET)
    screen |= common(study, rater) | {"problem": problem, "saved": saved}
    html = render_to_string("rate/screen.html" if scripted else "rate/page.html", screen)
    headers = {"X-Saved": "no" if problem else "yes"} if posted else {}
    response = HttpResponse(html, status=422 if problem else 200, headers=headers)
    return signed_in(response, rater) if COOKIE not in request.COOKIES else response


def assignment_numbered(rater: Rater, number: str) -> Assignment:
    if number.isdecimal() and len(number) < 10 and (assignment := lookups.assignment_numbered(rater, int(number))):
        return assignment
    raise Http404


def store(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any]) -> None:
    if any(len(values.get(field, "")) > cards.COMMENT_CHARACTERS for field in ("comment", "skip_reason")):
        raise NotSaved(f"A comment may have up to {cards.COMMENT_CHARACTERS:,} characters.")
    if "skip" in values:
        reason, comment = (storable(values.get(field, "")).strip() for field in ("skip_reason", "comment"))
        if not reason:
            raise NotSaved("Say why you are skipping this pair.")
        if assignment.state == AssignmentState.RATED:
            raise NotSaved("You have already rated this pair, so it cannot be skipped. You can correct the rating.")
        rating.skip(study, rater, assignment, f"{reason}\n{comment}".strip())
        return
    if assignment.state == AssignmentState.SKIPPED and assigning.capped(study, rater):
        raise NotSaved("You have rated as many pairs as this study takes from one rater.")
    if values.get("rubric") != str(study.rubric_version):
        raise NotSaved("The questions were changed just now. Check your answers and save again.")
    judgement = cards.read_judgement(values, study.rubric, assignment.left, assignment.pair.identical)
    if judgement is None:
        raise NotSaved("Answer every question, then save again.")
    rating.submit(study, rater, assignment, judgement)


def has_feedback(assignment: Assignment) -> bool:
    return assignment.pair.kind == PairKind.PRACTICE and assignment.state == AssignmentState.RATED


def common(study: Study, rater: Rater) -> Screen:
    left = 0 if study.ended or rater.exclusion else assigning.pairs_left(study, rater)
    return {
        "base": reverse("rate", args=[rater.handle]),
        "ticket": raters.credential(rater, "ticket"),
        "rubric": study.rubric,
        "rubric_version": study.rubric_version,
        "answered": rater.answered,
        "left": left,
        "total": rater.answered + left,
        "ended": study.ended,
    }


def pair_screen(study: Study, rater: Rater, assignment: Assignment, values: Mapping[str, Any] | None = None) -> Screen:
    pair, rated = assignment.pair, assignment.state == AssignmentState.RATED
    if values is None:
        values = cards.form_values(rating.Judgement.of(assignment.rating), assignment.left) if rated else {}
    texts = [pair.a.shown, pair.b.shown][:: 1 if assignment.left == A else -1]
    screen = {
        "card": cards.make_card(pair.item, texts, study.rubric, study.markdown, values),
        "number": assignment.number,
        "previous": assignment.number - 1,
        "next": assignment.number + 1 if assignment.number < rater.served else 0,
        "practice": pair.kind == PairKind.PRACTICE,
        "rated": rated,
        "skipped": assignment.state == AssignmentState.SKIPPED,
        "earlier": assignment.state != AssignmentState.HELD,
        "skip_reason": values.get("skip_reason", ""),
    }
    if has_feedback(assignment):
        side = next(side for side, value in cards.preferences(assignment.left).items() if value == pair.expected)
        screen["feedback"] = {"side": side, "agrees": side == values.get("preference"), "text": pair.feedback}
    return screen


def idle_screen(study: Study, rater: Rater) -> Screen:
    waiting = assigning.may_rate(study, rater) and assigning.takeable(study.assignments.all(), rater).exists()
    reason = "paused" if study.state == StudyState.PAUSED else "waiting" if waiting else "finished"
    return {"idle": "closed" if study.ended else reason, "previous": rater.served}
