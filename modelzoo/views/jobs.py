from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from groundhog_web.core.forms import errors_on, page_of
from modelzoo.charts import loss_chart
from modelzoo.jobs import queue
from modelzoo.models import Job, JobStatus

LOG_LINES = 200


def job_form(
    request: HttpRequest, form_class: type[forms.Form], start: Callable[[dict[str, Any]], Job], **context: Any
) -> HttpResponse:
    """A page that starts a job and then shows it."""
    form = (
        form_class(request.POST, request.FILES) if request.method == "POST" else form_class(initial=request.GET.dict())
    )
    if form.is_valid():
        with errors_on(form):
            return redirect("job", start(form.cleaned_data).pk)
    return render(request, "jobs/start.html", {"form": form, **context})


def job_list(request: HttpRequest) -> HttpResponse:
    running = Job.objects.filter(status=JobStatus.RUNNING).order_by("pk").first()
    context = {
        "page": page_of(request, Job.objects.order_by("-pk").defer("curve")),
        "no_worker": not queue.live_workers().exists(),
    }
    return render(request, "jobs/list.html", context | (details(running) if running else {}))


def details(job: Job) -> dict[str, Any]:
    return {
        "job": job,
        "waiting": queue.waiting_reason(job),
        "chart": loss_chart(job.curve),
        "log": "\n".join(reversed(job.log.order_by("-pk").values_list("text", flat=True)[:LOG_LINES])),
    }


def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "jobs/detail.html", details(get_object_or_404(Job, pk=pk)))


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    queue.cancel(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    queue.retry(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)
