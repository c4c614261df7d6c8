"""The progress of long changes."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from evaluation.collecting import changes
from evaluation.models import Change, Study

View = Callable[..., HttpResponseBase]
SILENT_FOR = timedelta(seconds=10)  # the process that was storing it is gone


def at_work() -> QuerySet[Change]:
    alive = Q(begun_at__isnull=False) | Q(worked_at__gt=timezone.now() - SILENT_FOR, done__gt=0)
    return Change.objects.filter(alive).order_by("pk")


def progress(request: HttpRequest) -> HttpResponse:
    """A page that waits for one study names it, and is loaded again when that is ready."""
    name = request.GET.get("study")
    found = at_work().filter(study__name=name).exclude(begun_at=None) if name else at_work()
    if name and not found:
        return HttpResponseClientRefresh()
    return render(request, "studies/changes.html", {"changes": found, "waits_for": name})


def or_progress(view: View) -> View:
    """A study's page shows how far its change is, in place of waiting for it."""

    @wraps(view)
    def page(request: HttpRequest, name: str, **more: Any) -> HttpResponseBase:
        study = Study.objects.listed().filter(name=name, changing=True).first() if request.method == "GET" else None
        if study is None or not changes.work(study.pk, changes.PATIENCE_SECONDS):
            return view(request, name, **more)
        if "HX-Request" in request.headers:
            return HttpResponse(status=204)  # a part of a page keeps what it has
        context = {"study": study, "changes": changes.under_way().filter(study=study), "waits_for": name}
        return render(request, "studies/changing.html", context)

    return page
