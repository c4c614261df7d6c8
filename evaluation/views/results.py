"""A study's results."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from evaluation.export import downloads, figures, training
from evaluation.export.methods import methods_paragraph
from evaluation.export.tables import main_tables
from evaluation.results import browsing
from evaluation.results.loading import study_results, uncounted
from evaluation.stats.analysis import Results
from evaluation.stats.headline import headline
from evaluation.stats.judge_sentences import leading_sentences
from evaluation.stats.notes import notes
from evaluation.studies import completion
from evaluation.views.studies import study_named

MAIN_TABLES = ("best", "primary", "ranking", "means")  # open however long they are
DETAILS = ("other-differences", "intervals")  # closed however short
MOST_OPEN_ROWS = 29


def report(results: Results) -> dict[str, Any]:
    tables = main_tables(results)
    short = [table.key for table in tables if len(table.rows) <= MOST_OPEN_ROWS and table.key not in DETAILS]
    return {
        "results": results,
        "headline": headline(results),
        "notes": notes(results),
        "tables": tables,
        "open_tables": {*MAIN_TABLES, *short},
        "figures": {name: figures.TITLES[name] for name in figures.available(results) if name != "slices"},
    }


def results_page(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    results = study_results(study)
    context = {
        "study": study,
        "tab": "results",
        "part": "overview",
        "judge_sentences": leading_sentences(results.judges, results.design),
        "training": training.summary_of(study) if study.rubric.lead_preference and results.ratings else "",
        "pairs_url": reverse("study-pairs", args=[name]),
        "skipped": completion.skipped(study).count(),
        "needs_raters": completion.needs_more_raters(study),
        "uncounted": uncounted(study),
        "waiting_corrections": browsing.matching_assignments(study, {"show": "after-closing"}).count(),
        "methods": methods_paragraph(study, results),
    }
    return render(request, "studies/results.html", context | report(results))


def study_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    return downloads.study_file(study_named(name), file, request.GET)
