from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from groundhog_web.core.downloads import download
from groundhog_web.core.forms import errors_on
from modelzoo import experiments
from modelzoo.forms import ExperimentForm, experiment_arguments
from modelzoo.models import Experiment, JobStatus
from modelzoo.scoring.tables import experiment_tables


def start(request: HttpRequest) -> HttpResponse:
    form = ExperimentForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_on(form):
            return redirect("experiment", experiments.start_experiment(**experiment_arguments(form.cleaned_data)).name)
    lead = "Trains each setting with each seed, generates replies to the same test targets, and scores them."
    return render(request, "jobs/start.html", {"form": form, "title": "Run an experiment", "lead": lead})


def experiment_page(request: HttpRequest, name: str) -> HttpResponse:
    experiment = get_object_or_404(Experiment, name=name)
    jobs, tables = list(experiment.jobs.order_by("pk").defer("curve")), experiment_tables(experiment.results)
    runs = [[run for run in seeds if run and run.ready] for seeds in experiments.runs_of(experiment).values()]
    context = {
        "experiment": experiment,
        "notes": experiments.notes(experiment),
        "jobs": jobs if any(job.status != JobStatus.DONE for job in jobs) else [],
        "active": any(job.active for job in jobs),
        "tables": [table for table in tables if not table.key.startswith("confusion")],
        "confusions": [table for table in tables if table.key.startswith("confusion")],
        "runs": [run for seeds in runs for run in seeds],
        "suggested": [run.name for seeds in (runs[0], runs[-1]) for run in seeds[:1]],
    }
    return render(request, "models/experiment.html", context)


def experiment_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    forms = {file: form for form, file in experiments.FORMATS.items()}
    if file not in forms:
        raise Http404
    return download(
        [experiments.render(get_object_or_404(Experiment, name=name, ready=True), forms[file])], f"{name}-{file}"
    )
