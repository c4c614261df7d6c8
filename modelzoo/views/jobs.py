from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from groundhog_common.web.forms import errors_on, page_of
from modelzoo.errors import MissingStep
from modelzoo.jobs import groups, queue
from modelzoo.models import STOPPED, Job, JobStatus
from modelzoo.views.charts import loss_chart
from modelzoo.views.forms import JobForm

LOG_LINES = 200


def job_form(
    request: HttpRequest, form_class: type[JobForm], start: Callable[[Any], Any], **context: str
) -> HttpResponse:
    """A page that starts work and then shows it. `start` is a workflow's: it gives a job, several, or an experiment."""
    if request.method == "POST":
        form = form_class(request.POST, request.FILES)
    else:
        form = form_class(initial=prefilled(request, form_class))
    if form.is_valid():
        with errors_on(form), links_to_missing_steps(form):
            started = start(form.options())
            return redirect(started[0].page_url if isinstance(started, list) else started.page_url)
    return render(request, "jobs/start.html", {"form": form, **context})


def prefilled(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    return {
        name: field.widget.value_from_datadict(request.GET, request.FILES, name)
        for name, field in form_class.base_fields.items()
        if name in request.GET
    }


@contextmanager
def links_to_missing_steps(form: forms.Form) -> Iterator[None]:
    try:
        yield
    except MissingStep as error:
        form.add_error(None, format_html('{} <a href="{}">{}</a>.', error.problem, error.url, error.step))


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


def overview(rows: QuerySet[Job]) -> dict[str, Any]:
    """Several jobs, with the details of the first that is in the state of the whole."""
    jobs, status = list(rows.order_by("pk").defer("curve")), groups.status_of(rows)
    telling = next((job for job in jobs if job.status == status and status != JobStatus.DONE), None)
    return (details(telling) if telling else {}) | {
        "jobs": jobs,
        "status": status,
        "finished": sum(job.status == JobStatus.DONE for job in jobs),
        "active": any(job.active for job in jobs),
        "stopped": any(job.status in STOPPED for job in jobs),
    }


def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    context = {
        "active": job.active,
        "stopped": job.status in STOPPED,
        "unfinished": job.started_with.exclude(status=JobStatus.DONE).count(),
    }
    return render(request, "jobs/detail.html", details(job) | context)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    queue.cancel(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    queue.retry(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


def jobs_in(group: UUID) -> QuerySet[Job]:
    jobs = Job.objects.filter(group=group)
    if not jobs.exists():
        raise Http404
    return jobs


def group_page(request: HttpRequest, group: UUID) -> HttpResponse:
    return render(request, "jobs/group.html", overview(jobs_in(group)))


@require_POST
def change_group(request: HttpRequest, group: UUID, change: Callable[[QuerySet[Job]], None]) -> HttpResponse:
    change(jobs_in(group))
    return redirect("job-group", group)
