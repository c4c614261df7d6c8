import gzip
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware, re_accepts_gzip
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect
from whitenoise.middleware import WhiteNoiseFileResponse

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.web import error_pages

View = Callable[[HttpRequest], HttpResponseBase]
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def guard_headers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class CompressText(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if (
            isinstance(response, WhiteNoiseFileResponse)
            and response.status_code == HTTPStatus.OK
            and response.file_to_stream
        ):
            return self.static_file(request, response)
        packed = response.get("Content-Type") in ("application/zip", "application/pdf")
        return response if packed else super().process_response(request, response)

    def static_file(self, request: HttpRequest, file: Any) -> HttpResponseBase:
        """Compressed once, since every rater who arrives asks for a dozen."""
        if not re_accepts_gzip.search(request.headers.get("Accept-Encoding", "")):
            return file
        name = file.file_to_stream.name
        file.file_to_stream.close()
        response = HttpResponse(compressed(name, file["ETag"]), headers=dict(file.headers))
        response["Content-Encoding"], response["Content-Length"] = "gzip", len(response.content)
        response["ETag"], response["Vary"] = f"W/{file['ETag']}", "Accept-Encoding"
        return response


@cache
def compressed(file: str, version: str) -> bytes:
    return gzip.compress(Path(file).read_bytes())


def refuse_bad_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            request.get_host()
        except DisallowedHost:
            return error_pages.wrong_address(request)
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > limits.FILE_BYTES:
            return error_pages.page(request, 413, "Too large", f"Uploads may have {limits.FILE_BYTES // limits.MB} MB.")
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return error_pages.page(request, 400, "Bad address", "An address cannot hold a NUL character.")
        return get_response(request)

    return middleware


def own_page(request: HttpRequest, address: str) -> str:
    """The path and query of an address that the browser sent; empty if it is another site's."""
    if not url_has_allowed_host_and_scheme(address, {request.get_host(), urlsplit(settings.PUBLIC_URL).netloc}):
        return ""
    page = urlsplit(address)._replace(scheme="", netloc="", fragment="").geturl()
    return page if url_has_allowed_host_and_scheme(page, None) else ""


class AdminsOnly(LoginRequiredMiddleware):
    """Every view needs an admin unless it opts out. Raters have no account at all."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        from_htmx, reads = "HX-Request" in request.headers, request.method in ("GET", "HEAD")
        if reads and not from_htmx:
            return super().handle_no_permission(request, view_func)
        # Signing in ends with a GET, so it leads to the page that sent this request, and not to the request's address.
        page = own_page(request, request.headers.get("HX-Current-URL" if from_htmx else "Referer", ""))
        query = {"next": page or reverse("home")} | ({} if reads else {"unsent": "1"})
        address = reverse("sign-in", query=query)
        # htmx would put a redirect's sign-in page inside the current one.
        return HttpResponseClientRedirect(address) if from_htmx else redirect(address)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """A button's address gets opened as a page from the history, a bookmark or a restored tab."""
        refused = request.method == "GET" and response.status_code == HTTPStatus.METHOD_NOT_ALLOWED
        if refused and not request.path_info.startswith("/api/") and request.user.is_authenticated:
            messages.error(request, "That address belongs to a button and has no page, so nothing was changed.")
            return redirect("home")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """A refused action goes back to the page with its button, and says why."""
        if not isinstance(error, InputError):
            return None
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and own_page(request, origin):
            messages.error(request, str(error))
            return redirect(origin)
        return error_pages.page(request, 400, "That did not work", str(error))
