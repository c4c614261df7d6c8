"""A study's tasks with their answers, and its comments."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluation.results import browsing
from evaluation.results.answer_tables import answer_table
from evaluation.results.comments import comments_of
from evaluation.views.studies import study_named
from groundhog_common.web.forms import page_of


def tasks(request: HttpRequest, name: str) -> HttpResponse:
    study, query = study_named(name), request.GET.dict()
    rubric, assignments = study.rubric, browsing.matching_assignments(study, query)
    page = page_of(request, browsing.tasks_of(assignments), 20)
    context = {
        "study": study,
        "rubric": rubric,
        "tab": "pairs",
        "page": page,
        "tables": [answer_table(task, rubric) for task in page],
        "matches": assignments.count(),
        "shows": browsing.filters_for(rubric),
        "preference": browsing.preference_in(query, rubric),
        "systems": list(study.systems.order_by("pk").values_list("name", flat=True)),
        "raters": study.raters.order_by("pk").values_list("name", flat=True),
    }
    return render(request, "studies/pairs.html", context)


def comments(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    found = comments_of(study, request.GET.get("search", ""), request.GET.get("rater", ""))
    context = {
        "study": study,
        "tab": "comments",
        "page": page_of(request, found, 100),
        "raters": study.raters.order_by("pk").values_list("name", flat=True),
    }
    return render(request, "studies/comments.html", context)
