"""A study's tasks with their answers, and its comments."""

from collections import Counter

from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluation.models import Assignment, Study, Task
from evaluation.results import browsing
from evaluation.results.answer_tables import answer_table
from evaluation.results.comments import comments_of
from evaluation.results.slicing import tasks_in_slice
from evaluation.views.studies import study_named
from groundhog_common.web.forms import page_of

ON_A_PAGE = 20
FROM_A_LINK = ("versus", "loser", "by", "value", "item", "round")  # filters that the page has no control for


def tasks(request: HttpRequest, name: str) -> HttpResponse:
    study, query = study_named(name), request.GET.dict()
    rubric, assignments = study.rubric, browsing.matching_assignments(study, query)
    if query.get("by"):
        page, shown, matches = in_slice(request, study, assignments)
    else:
        page = page_of(request, browsing.tasks_of(assignments), ON_A_PAGE)
        shown, matches = list(page), assignments.count()
    context = {
        "study": study,
        "rubric": rubric,
        "tab": "pairs",
        "page": page,
        "tables": [answer_table(task, rubric) for task in shown],
        "matches": matches,
        "carried": [(name, query[name]) for name in FROM_A_LINK if query.get(name)],
        "shows": browsing.filters_for(rubric),
        "preference": browsing.preference_in(query, rubric),
        "systems": list(study.systems.order_by("pk").values_list("name", flat=True)),
        "raters": study.raters.order_by("pk").values_list("name", flat=True),
    }
    return render(request, "studies/pairs.html", context)


def in_slice(request: HttpRequest, study: Study, assignments: QuerySet[Assignment]) -> tuple[Page, list[Task], int]:
    """The page, its tasks and the number of answers. A slice may have more tasks than a query can name."""
    wanted = tasks_in_slice(study, request.GET["by"], request.GET.get("value", ""))
    answers = Counter(
        task for task in assignments.order_by("task__position").values_list("task", flat=True) if task in wanted
    )
    page = page_of(request, list(answers), ON_A_PAGE)
    return page, list(browsing.tasks_of(assignments.filter(task__in=list(page)))), answers.total()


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
