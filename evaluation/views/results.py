"""A study's results."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from evaluation.export import downloads, figures, training
from evaluation.export.methods import methods_paragraph
from evaluation.export.tables import differences, main_tables
from evaluation.results import browsing
from evaluation.results.loading import study_results, uncounted
from evaluation.stats.analysis import Results
from evaluation.stats.headline import headline
from evaluation.stats.judge_sentences import leading_sentences
from evaluation.stats.notes import notes
from evaluation.studies import completion
from evaluation.views.studies import study_named
from groundhog_common.tables import Table
from groundhog_common.web.forms import page_of

MAIN_TABLES = ("best", "primary", "ranking", "means")  # open however long they are
DETAILS = ("other-differences", "intervals")  # closed however short
MOST_OPEN_ROWS = 29
MOST_SYSTEMS, MOST_ROWS = 30, 600  # of a table that is sent unasked


def report(request: HttpRequest, results: Results) -> dict[str, Any]:
    """With many systems, the tables of each two of them would make a page of megabytes. They come on request."""
    is_long = len(results.systems) > MOST_SYSTEMS or len(results.comparisons) * len(results.design.tested) > MOST_ROWS
    asked = request.GET.get("table")
    every = main_tables(results, by_pairs=not is_long or asked is not None)
    on_request = {table.key: table.title for table in every if is_too_long(table, results)}
    on_request = (tables_by_pairs(results) if is_long else {}) | on_request
    if chosen := next((table for table in every if table.key == asked and asked in on_request), None):
        page = page_of(request, chosen.rows, MOST_ROWS)
        return {
            "results": results,
            "asked_table": replace(chosen, rows=list(page)),
            "page": page,
            "open_tables": [asked],
        }
    tables = [table for table in every if table.key not in on_request]
    short = [table.key for table in tables if len(table.rows) <= MOST_OPEN_ROWS and table.key not in DETAILS]
    return {
        "on_request": on_request,
        "results": results,
        "headline": headline(results),
        "notes": notes(results),
        "tables": tables,
        "open_tables": {*MAIN_TABLES, *short},
        "figures": {name: figures.TITLES[name] for name in figures.available(results) if name != "slices"},
    }


def is_too_long(table: Table, results: Results) -> bool:
    return len(table.rows) > max(MOST_ROWS, len(results.systems))


def tables_by_pairs(results: Results) -> dict[str, str]:
    """Their titles by their keys, without making them whole."""
    few = replace(results, comparisons=results.comparisons[:2])
    found = {"head-to-head": "Head to head"} if results.design.preferences and len(results.systems) > 2 else {}
    led = results.design.led_by_preference
    tables = [differences.of_all(few)] if led else [differences.of_primary(few), differences.of_others(few)]
    return found | {table.key: table.title for table in tables if table and table.rows}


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
    return render(request, "studies/results.html", context | report(request, results))


def study_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    return downloads.study_file(study_named(name), file, request.GET)
