"""The pages that a rater can reach. They are drawn from cards, and never given the study or a task."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from evaluation.collecting import about_you, assign, corrections, credentials, notices, queries, screens, shares, submit
from evaluation.collecting.screens import Screen
from evaluation.models import DONE, Assignment, AssignmentState, Rater, Study
from evaluation.views.cookies import COOKIE, signed_in
from groundhog_common.web import error_pages, sql
from groundhog_common.web.throttle.limiting import too_fast
from groundhog_common.web.urgent import urgent_transaction

# What rating changes in a Rater.
PROGRESS = ("served", "rated", "answered", "checks_served", "cursor", "balance", "seen_at", "revision")
ANSWERED_ELSEWHERE = "That one was already answered in another browser, and that answer stands."


def shut_out(request: HttpRequest, title: str, text: str) -> HttpResponse:
    """The header tells our refusal from a proxy's, which may pass."""
    response = error_pages.page(request, 403, title, text)
    response["X-Shut-Out"] = "yes"
    return response


def dead_link(request: HttpRequest) -> HttpResponse:
    text = "Check that you copied all of it, or ask the person who invited you for a new one."
    return shut_out(request, "This link does not work", text)


def too_many_requests(request: HttpRequest) -> HttpResponse:
    return error_pages.page(request, 429, "Too many requests", "Wait a minute, then try again.")


@login_not_required
@csrf_exempt  # the token in the address is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def invite(request: HttpRequest, token: str) -> HttpResponse:
    """A GET changes nothing, because mail scanners open links."""
    holder = credentials.holder_of(token, "invite") or credentials.Holder("", 0)
    rater = Rater.objects.filter(handle=holder.handle, study__in=Study.objects.listed()).select_related("study").first()
    if rater is None or not holder.is_of(rater):
        response = dead_link(request)
    elif request.method == "POST":
        response = signed_in(HttpResponseRedirect(reverse("rate", args=[rater.handle]), status=303), rater)
    else:
        context = {
            "name": rater.name,
            "rubric": rater.study.rubric,
            "returning": rater.served > 0,
            "idle": notices.no_work(rater.study, rater),
        }
        response = HttpResponse(render_to_string("rate/welcome.html", context))
    response["Referrer-Policy"] = "no-referrer"
    return response


@login_not_required
@csrf_exempt  # a POST needs the form's signed ticket, which also outlives the cookie
@require_http_methods(["GET", "POST"])
def rate(request: HttpRequest, handle: str, number: int | None = None) -> HttpResponse:
    posted = request.method == "POST"
    token = request.POST.get("ticket", "") if posted else request.COOKIES.get(COOKIE, "")
    holder = credentials.holder_of(token, "ticket" if posted else "cookie")
    if holder is None or holder.handle != handle:
        return shut_out(request, "Open your link to go on", "Use the link that brought you here. Your work is kept.")
    if too_fast(f"rater {handle}"):
        return too_many_requests(request)

    with urgent_transaction():
        found = queries.lock_study_of(handle)
        if not found or not holder.is_of(found[1]):
            return dead_link(request)
        (study, rater), browser = found, holder.browser
        rater.seen_at = timezone.now()
        if "active" in request.POST:
            return note_activity(study, rater, assignment_numbered(rater, request.POST.get("number", "")))
        screen = receive(request, study, rater, browser) if posted else look(request, study, rater, browser, number)
        sql.update(rater, *PROGRESS)

    # The transaction has committed, so whatever is acknowledged below is on disk.
    if "go_to" in screen:
        return signed_in(HttpResponseRedirect(screen["go_to"], status=303), rater, browser)
    response = drawn(request, screen | screens.frame(study, rater, browser))
    return signed_in(response, rater, browser) if COOKIE not in request.COOKIES else response


def note_activity(study: Study, rater: Rater, on_screen: Assignment) -> HttpResponse:
    if rater.joined:
        shares.renew(study, rater)
    else:
        assign.renew(study, rater, on_screen)
    sql.update(rater, "seen_at")
    return JsonResponse({"warning": notices.warning(study, rater, on_screen)})


def is_hidden(assignment: Assignment, browser: int) -> bool:
    """See credentials.py."""
    return assignment.state in DONE and assignment.browser != browser


def look(request: HttpRequest, study: Study, rater: Rater, browser: int, number: int | None) -> Screen:
    shown = assignment_numbered(rater, str(number)) if number else None
    if shown and is_hidden(shown, browser):
        return screens.hidden_screen(study, rater, shown)
    just_saved = request.GET.get("saved", "")  # without a script, a save ends in a redirect
    outcome = outcome_of(study, rater, assignment_numbered(rater, just_saved)) if just_saved else {}
    return outcome | (screens.task_screen(study, rater, shown) if shown else next_screen(study, rater))


def receive(request: HttpRequest, study: Study, rater: Rater, browser: int) -> Screen:
    if "questionnaire" in request.POST and "number" not in request.POST:
        return about_you.receive(study, rater, request.POST.dict()) or {"go_to": reverse("rate", args=[rater.handle])}
    assignment = assignment_numbered(rater, request.POST.get("number", ""))
    if is_hidden(assignment, browser):
        return next_screen(study, rater) | {"problem": ANSWERED_ELSEWHERE}
    try:
        version = submit.store(study, rater, assignment, request.POST)
    except submit.NotSaved as refusal:
        values = submit.shown_again(study, assignment, request.POST)
        return screens.task_screen(study, rater, assignment, values) | {"problem": str(refusal)}
    except corrections.Conflict:
        return screens.conflict_screen(study, rater, assignment, request.POST)
    if assignment.browser != browser:
        assignment.browser = browser
        sql.update(assignment, "browser")
    if rater.joined:
        shares.end_if_over(study, rater)  # even if the next page is never loaded
    stays = screens.has_feedback(assignment)
    if "X-Fragment" not in request.headers:
        address = reverse("rate", args=[rater.handle, assignment.number] if stays else [rater.handle])
        return {"go_to": f"{address}?saved={assignment.number}"}
    outcome = outcome_of(study, rater, assignment) | {"version": version}
    return outcome | (screens.task_screen(study, rater, assignment) if stays else next_screen(study, rater))


def outcome_of(study: Study, rater: Rater, assignment: Assignment) -> Screen:
    if assignment.state != AssignmentState.RATED:
        return {"saved": "Skipped"} if assignment.state == AssignmentState.SKIPPED else {}
    not_counted = notices.why_not_counted(study, rater, assignment)
    return {"saved": "Kept, not counted" if not_counted else "Saved", "not_counted": not_counted}


def next_screen(study: Study, rater: Rater) -> Screen:
    if about_you.is_due(study, rater):
        return about_you.screen(study, {})
    assignment = shares.next_assignment(study, rater) if rater.joined else assign.next_assignment(study, rater)
    return screens.task_screen(study, rater, assignment) if assignment else screens.idle_screen(study, rater)


def drawn(request: HttpRequest, screen: Screen) -> HttpResponse:
    if "draw_card" in screen:
        screen["card"] = screen.pop("draw_card")()
    # A script asks for the screen alone, and says which version of the instructions its page has.
    if instructions := request.headers.get("X-Fragment"):
        screen["new_instructions"] = instructions != screen["rubric_version"]
    html = render_to_string(screen.get("template", "rate/screen.html" if instructions else "rate/page.html"), screen)
    if "problem" in screen:
        return HttpResponse(html, status=422, headers={"X-Saved": "no"})
    headers = {"X-Saved": "yes", "X-Version": screen["version"]} if "version" in screen else {}
    return HttpResponse(html, headers=headers)


def assignment_numbered(rater: Rater, number: str) -> Assignment:
    if assignment := queries.assignment_numbered(rater, submit.whole_number(number)):
        return assignment
    raise Http404
