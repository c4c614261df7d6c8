"""Exports as HTTP responses, for the pages and the API alike."""

from collections.abc import Sequence

from django.http import FileResponse, Http404, HttpResponseBase, QueryDict

from evaluation.export import figure_process, figures, judges, raters, ratings, reports, training
from evaluation.export.publication import publication_zip
from evaluation.export.reporting import files as reporting
from evaluation.models import Rater, Study
from evaluation.results.loading import study_results
from evaluation.stats.analysis import Results
from groundhog_common.errors import InputError
from groundhog_common.web.downloads import download

REPORTS = {reports.filename("results", form): form for form in reports.FORMATS}
RATINGS = {file: form for form, file in ratings.FORMATS.items()}
RATERS = {file: form for form, file in raters.FORMATS.items()}
FIGURES = [f"{name}.{form}" for name in figures.TITLES for form in figures.FORMATS]
PUBLICATION = "publication.zip"
STUDY_FILES = [
    *RATINGS,
    *REPORTS,
    *FIGURES,
    PUBLICATION,
    *RATERS,
    *reporting.FILES,
    training.FILE,
    judges.FILE,
    judges.WRITTEN,
]


def results_asked_for(study: Study, query: QueryDict) -> Results:
    return study_results(study, [by for by in query.getlist("by") if by], read_epsilon(query.get("epsilon", "")))


def read_epsilon(text: str) -> float | None:
    try:
        return float(text) if text.strip() else None
    except ValueError as error:
        raise InputError("Epsilon is a number, such as 0.2.") from error


def study_file(study: Study, file: str, query: QueryDict) -> HttpResponseBase:
    if file in RATERS:
        return raters_file(study, RATERS[file], None, query.get("amount"))
    if file == training.FILE:
        preferences = training.Preferences(study)
        response = download(preferences.lines(), f"{study.name}-{file}")
        response["X-Ties-Left-Out"], response["X-Splits-Left-Out"] = preferences.ties, preferences.split
        return response
    if file in (judges.FILE, judges.WRITTEN):
        lines = judges.answer_lines if file == judges.FILE else judges.written_lines
        return download(lines(study), f"{study.name}-{file}")
    if file in reporting.FILES:
        return download([reporting.files_of(study, study_results(study))[file]], f"{study.name}-{file}")
    if file in RATINGS:
        return download(ratings.export_ratings(study, RATINGS[file]), f"{study.name}-{file}")
    if file == PUBLICATION:
        return FileResponse(publication_zip(study), as_attachment=True, filename=f"{study.name}-{file}")
    return results_file(results_asked_for(study, query), study.name, file)


def raters_file(study: Study, form: str, chosen: Sequence[Rater] | None, amount: str | None) -> HttpResponseBase:
    return download(raters.export_raters(study, form, chosen, amount), f"{study.name}-{raters.FORMATS[form]}")


def results_file(results: Results, stem: str, file: str) -> HttpResponseBase:
    if file in REPORTS:
        return download([reports.render(results, REPORTS[file])], f"{stem}-{file}")
    name, _, form = file.partition(".")
    if file not in FIGURES or name not in figures.available(results):
        raise Http404
    response = download([figure_process.render(results, name, form)], f"{stem}-{file}")
    # matplotlib's SVG has inline styles.
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    return response
