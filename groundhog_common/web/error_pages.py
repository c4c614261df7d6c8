"""Error pages. They show no navigation, since a rater may be the one who sees them."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def page(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    return HttpResponse(render_to_string("notice.html", {"title": title, "text": text}), status=status)


def wrong_address(request: HttpRequest) -> HttpResponse:
    text = (
        "GroundHog is not set up for the address that you used. Its operator needs to set GROUNDHOG_URL to the "
        "address that people open in their browsers, and start it again."
    )
    return page(request, 400, "Wrong address", text)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "Go back, reload the page and try again. Cookies must be allowed."
    if reason.startswith(("Origin", "Referer")) or settings.HTTPS:
        text += " If it happens again, check that GROUNDHOG_URL is the address in your browser."
    return page(request, 403, "This form could not be checked", text)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return page(request, 400, "Bad request", "The request was malformed, or had more data than a form may hold.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return page(request, 404, "Not found", "There is nothing at this address. It may have been deleted.")


def server_error(request: HttpRequest) -> HttpResponse:
    return page(request, 500, "Something went wrong", "Try again in a moment. The server's log has the cause.")
