"""Where a system wins and loses: a study's results by a tag or a length."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from evaluation.export.forest import forests
from evaluation.export.tables import parts, rounds_query
from evaluation.results import details
from evaluation.results.loading import study_results
from evaluation.stats.analysis import Results
from evaluation.stats.departures import departure_sentences, sliced_scale
from evaluation.views.studies import study_named

MOST_FORESTS = 16


def breakdown(results: Results, system: str = "") -> dict[str, Any]:
    every = forests(results, system)
    tables = parts.slices(results) if not results.comparisons else []
    return {
        "forests": every[:MOST_FORESTS],
        "more_forests": len(every[MOST_FORESTS:]),
        "departures": [] if system else departure_sentences(results),
        "exploratory": parts.exploratory(results),
        "scale": sliced_scale(results),
        "slice_tables": tables,
        "in_rounds": urlencode(rounds_query(results)),
    }


def slices_page(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    tags = details.tags_of(study)
    by = request.GET.get("by") or details.telling_tag(study)
    results, system = study_results(study, [by]), request.GET.get("system", "")
    context = {
        "study": study,
        "tab": "results",
        "part": "slices",
        "results": results,
        "tags": tags,
        "by": by,
        "system": system,
        "systems": [summary.system for summary in results.systems],
        "pairs_url": reverse("study-pairs", args=[name]),
    }
    return render(request, "studies/slices.html", context | breakdown(results, system))
