"""Trained models."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from groundhog_common.web.downloads import download, zipped_folder
from modelzoo.models import Corpus, Experiment, Run, TrainedModel
from modelzoo.scoring import input_use
from modelzoo.views.charts import loss_chart
from modelzoo.views.forms import TrainForm
from modelzoo.views.jobs import job_form
from modelzoo.workflows import generate, train


def model_list(request: HttpRequest) -> HttpResponse:
    context = {
        "models": TrainedModel.objects.filter(ready=True).order_by("-pk"),
        "runs": Run.objects.filter(ready=True).select_related("corpus").order_by("-pk"),
        "unfinished": generate.stopped_runs(),
        "experiments": Experiment.objects.select_related("corpus").order_by("-pk").defer("results"),
        "has_corpus": Corpus.objects.filter(ready=True).exists(),
    }
    return render(request, "models/list.html", context)


def train_page(request: HttpRequest) -> HttpResponse:
    return job_form(request, TrainForm, train.start, title="Train a model")


def model_page(request: HttpRequest, name: str) -> HttpResponse:
    model = get_object_or_404(TrainedModel, name=name, ready=True)
    use = model.trained.input_use
    context = {
        "model": model,
        "chart": loss_chart(model.trained.curve),
        "runs": model.runs.filter(ready=True),
        "table": input_use.model_table(use) if use else None,
    }
    return render(request, "models/detail.html", context)


@require_POST
def measure_inputs(request: HttpRequest, name: str) -> HttpResponse:
    return redirect(train.measure_inputs(get_object_or_404(TrainedModel, name=name, ready=True)).page_url)


def download_model(request: HttpRequest, name: str) -> HttpResponseBase:
    return download(zipped_folder(get_object_or_404(TrainedModel, name=name, ready=True).folder, name), f"{name}.zip")
