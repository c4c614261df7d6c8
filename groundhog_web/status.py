"""Whether the server, its database and its workers are well."""

import shutil

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from modelzoo.jobs import queue


def health(request: HttpRequest) -> HttpResponse:
    try:
        workers = queue.live_workers().count()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok", "workers": workers})


def status_page(request: HttpRequest) -> HttpResponse:
    context = {
        "workers": queue.live_workers().order_by("name"),
        "disk": shutil.disk_usage(settings.HOME),
        "home": settings.HOME,
        "database": connection.display_name,
        "queue": "embedded" if settings.EMBEDDED_QUEUE else settings.BROKER_URL.partition(":")[0],
        "address": settings.PUBLIC_URL,
    }
    return render(request, "status.html", context)
