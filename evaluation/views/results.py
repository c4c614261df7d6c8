"""Results of a study or of an uploaded file, and the pairs behind them."""

from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from evaluation.export import downloads, figures
from evaluation.export.methods import methods_paragraph
from evaluation.export.tables import result_tables
from evaluation.importing.ratings import read_ratings
from evaluation.results import browsing, completion
from evaluation.results.loading import study_results, uncounted
from evaluation.stats.analysis import Results, analyze
from evaluation.stats.headline import headline
from evaluation.stats.notes import notes
from evaluation.studies import uploads
from evaluation.views.forms import RatingsFileForm
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.web.forms import errors_on, read_upload

MAIN_TABLES = ("primary", "ranking", "means")  # open however long they are
DETAILS = ("other-differences", "intervals")  # closed however short
MOST_OPEN_ROWS = 29


def report(results: Results) -> dict[str, Any]:
    tables = result_tables(results)
    short = [table.key for table in tables if len(table.rows) <= MOST_OPEN_ROWS and table.key not in DETAILS]
    return {
        "results": results,
        "headline": headline(results),
        "notes": notes(results),
        "tables": tables,
        "open_tables": {*MAIN_TABLES, *short},
        "figures": {name: figures.TITLES[name] for name in figures.available(results)},
    }


def results_page(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    results = study_results(study)
    context = {
        "study": study,
        "tab": "results",
        "pairs_url": reverse("study-pairs", args=[name]),
        "skipped": completion.skipped(study).count(),
        "needs_raters": completion.needs_more_raters(study),
        "uncounted": uncounted(study),
        "waiting_corrections": browsing.matching_assignments(study, {"show": "after-closing"}).count(),
        "methods": methods_paragraph(study, results),
    }
    return render(request, "studies/results.html", context | report(results))


def study_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    return downloads.study_file(study_named(name), file)


def upload_ratings(request: HttpRequest) -> HttpResponse:
    form = RatingsFileForm(request.POST, request.FILES) if request.method == "POST" else RatingsFileForm()
    if form.is_valid():
        with errors_on(form):
            file = read_upload(form.cleaned_data["file"])
            results = analyze(*read_ratings(file, form.cleaned_data["primary"]))
            token = uploads.keep([file], primary=form.cleaned_data["primary"])
            cache.set(f"analysis:{token}", (file.name, results))
            return redirect("analysis", token)
    return render(request, "analysis/upload.html", {"form": form})


def uploaded_results(token: str) -> tuple[str, Results]:
    if (found := cache.get(f"analysis:{token}")) is None:
        files, choices = uploads.fetch(token)
        if not files:
            raise InputError("This upload has no ratings file.")
        found = files[0].name, analyze(*read_ratings(files[0], choices.get("primary", "")))
        cache.set(f"analysis:{token}", found)
    return found


def analysis_page(request: HttpRequest, token: str) -> HttpResponse:
    name, results = uploaded_results(token)
    return render(request, "analysis/results.html", {"name": name} | report(results))


def analysis_file(request: HttpRequest, token: str, file: str) -> HttpResponseBase:
    return downloads.results_file(uploaded_results(token)[1], "analysis", file)
