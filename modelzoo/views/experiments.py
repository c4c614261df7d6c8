from collections.abc import Callable

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from groundhog_common.web.downloads import download
from modelzoo.models import Experiment, Job
from modelzoo.scoring.tables import experiment_tables
from modelzoo.views.forms import ExperimentForm
from modelzoo.views.jobs import job_form, overview
from modelzoo.workflows import experiment, experiment_replies, experiment_report


def start(request: HttpRequest) -> HttpResponse:
    return job_form(
        request,
        ExperimentForm,
        experiment.start,
        title="Run an experiment",
        lead="Trains each setting with each seed, generates replies to the same test targets, and scores them.",
    )


def experiment_page(request: HttpRequest, name: str) -> HttpResponse:
    row = get_object_or_404(Experiment, name=name)
    tables = experiment_tables(row.results)
    runs = [[run for run in seeds if run and run.ready] for seeds in experiment_replies.runs_of(row).values()]
    context = {
        "experiment": row,
        "question": "Delete this experiment and its tables, and cancel its jobs? Finished models and runs stay.",
        "notes": experiment_report.notes(row),
        "narrowing": experiment_report.narrowing(row),
        "tables": [table for table in tables if not table.key.startswith("confusion")],
        "confusions": [table for table in tables if table.key.startswith("confusion")],
        "runs": [run for seeds in runs for run in seeds],
        "suggested": [run.name for seeds in (runs[0], runs[-1]) for run in seeds[:1]],
    }
    return render(request, "models/experiment.html", context | overview(row.jobs.all()))


@require_POST
def change_jobs(request: HttpRequest, name: str, change: Callable[[QuerySet[Job]], None]) -> HttpResponse:
    change(get_object_or_404(Experiment, name=name).jobs.all())
    return redirect("experiment", name)


def experiment_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    forms = {file: form for form, file in experiment_report.FORMATS.items()}
    if file not in forms:
        raise Http404
    return download(
        [experiment_report.render(get_object_or_404(Experiment, name=name, ready=True), forms[file])], f"{name}-{file}"
    )
