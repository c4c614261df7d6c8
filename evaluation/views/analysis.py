"""Results of an uploaded ratings file, beside how it was read."""

from dataclasses import dataclass, field
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from evaluation.export import downloads
from evaluation.importing.batch import Batch
from evaluation.importing.doubts import Doubt, Unsure
from evaluation.importing.overview import Overview
from evaluation.importing.ratings.details import tags_in
from evaluation.importing.ratings.roles import ROLES
from evaluation.importing.ratings.understand import understand_ratings
from evaluation.importing.tables.grids import Misfit
from evaluation.results.files import file_results, ratings_and_judges
from evaluation.stats.analysis import Results
from evaluation.studies import uploads
from evaluation.views import file_choices
from evaluation.views.forms import AnalysisForm, RatingsFileForm
from evaluation.views.judges import judged
from evaluation.views.results import report
from evaluation.views.slices import breakdown
from groundhog_common.errors import InputError
from groundhog_common.web.forms import errors_on, read_upload


@dataclass
class Outcome:
    overviews: list[Overview] = field(default_factory=list)
    results: Results | None = None
    doubts: list[Doubt] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    problem: str = ""
    is_hopeless: bool = False  # no choice on the page could make the file a table


def outcome_of(batch: Batch, typed: dict[str, str]) -> Outcome:
    """The ratings come first in the batch, and then any judge's file."""
    outcome, (file, *judges) = Outcome(), batch.files
    choices = file_choices.choices_from(typed, [one.name for one in batch.files])
    try:
        reading = understand_ratings(file, choices)
        outcome.overviews = [Overview.of(reading)]
        outcome.tags = tags_in(reading)
        by, epsilon = [typed["by"]] if typed.get("by") else [], downloads.read_epsilon(typed.get("epsilon", ""))
        outcome.results = file_results(reading, choices, typed.get("primary", ""), by, judges, epsilon)
    except Unsure as unsure:
        outcome.doubts = unsure.doubts
    except InputError as error:
        outcome.problem, outcome.is_hopeless = str(error), not outcome.overviews and not isinstance(error, Misfit)
    return outcome


def show(batch: Batch, typed: dict[str, str], outcome: Outcome) -> HttpResponse:
    """Each way to read a file has its own address, so that an older tab's downloads match its tables."""
    token = uploads.keep(batch, **typed)
    cache.set(f"analysis:{token}", outcome)
    return redirect("analysis", token)


def upload_ratings(request: HttpRequest) -> HttpResponse:
    form = RatingsFileForm(request.POST, request.FILES) if request.method == "POST" else RatingsFileForm()
    if form.is_valid():
        with errors_on(form):
            given = [read_upload(upload) for name in ("file", "judge") if (upload := form.cleaned_data[name])]
            batch, typed = Batch(ratings_and_judges(given)), {"primary": form.cleaned_data["primary"]}
            outcome = outcome_of(batch, typed)
            if outcome.is_hopeless:
                raise InputError(outcome.problem)
            return show(batch, typed, outcome)
    return render(request, "analysis/upload.html", {"form": form})


def kept(token: str) -> tuple[list[str], dict[str, str]]:
    """The files' names, and the form's values."""
    about = uploads.about(token)
    if "primary" not in about["choices"]:
        raise InputError("This upload has no ratings file.")
    return about["names"], about["choices"]


def kept_outcome(token: str) -> Outcome:
    _, typed = kept(token)
    outcome: Outcome = cache.get_or_set(f"analysis:{token}", lambda: outcome_of(uploads.fetch(token), typed))  # type: ignore[assignment]
    return outcome


def analysis_page(request: HttpRequest, token: str) -> HttpResponseBase:
    names, typed = kept(token)
    if request.method == "POST":
        posted, batch = file_choices.with_answer(request.POST.dict()), uploads.fetch(token)
        typed = file_choices.fields_in(posted) | {name: posted.get(name, "")[:200] for name in AnalysisForm.base_fields}
        return show(batch, typed, outcome_of(batch, typed))
    outcome = kept_outcome(token)
    context: dict[str, Any] = {
        "name": names[0],
        "form": AnalysisForm(typed, outcome.tags, has_judges=len(names) > 1),
        "panel": file_choices.Panel(names[:1], outcome.overviews, typed, ROLES),
        "doubts": file_choices.questions(outcome.doubts, names),
        "problem": outcome.problem,
    }
    if outcome.results:
        context |= report(request, outcome.results) | breakdown(outcome.results) | judged(outcome.results)
    return render(request, "analysis/results.html", context)


def analysis_file(request: HttpRequest, token: str, file: str) -> HttpResponseBase:
    if (results := kept_outcome(token).results) is None:
        raise InputError("This file has no results yet. Its page says why.")
    return downloads.results_file(results, "analysis", file)
