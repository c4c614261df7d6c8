"""Exports as HTTP responses, for the pages and the API alike."""

from django.http import FileResponse, Http404, HttpResponseBase

from evaluation.export import figures, ratings, reports
from evaluation.export.publication import publication_zip
from evaluation.models import Study
from evaluation.results.loading import study_results
from evaluation.stats.analysis import Results
from groundhog_common.web.downloads import download

REPORTS = {reports.filename("results", form): form for form in reports.FORMATS}
RATINGS = {file: form for form, file in ratings.FORMATS.items()}
FIGURES = [f"{name}.{form}" for name in figures.TITLES for form in figures.FORMATS]
PUBLICATION = "publication.zip"
STUDY_FILES = [*RATINGS, *REPORTS, *FIGURES, PUBLICATION]


def study_file(study: Study, file: str) -> HttpResponseBase:
    if file in RATINGS:
        return download(ratings.export_ratings(study, RATINGS[file]), f"{study.name}-{file}")
    if file == PUBLICATION:
        return FileResponse(publication_zip(study), as_attachment=True, filename=f"{study.name}-{file}")
    return results_file(study_results(study), study.name, file)


def results_file(results: Results, stem: str, file: str) -> HttpResponseBase:
    if file in REPORTS:
        return download([reports.render(results, REPORTS[file])], f"{stem}-{file}")
    name, _, form = file.partition(".")
    if file not in FIGURES or name not in figures.available(results):
        raise Http404
    response = download([figures.render(results, name, form)], f"{stem}-{file}")
    # matplotlib's SVG has inline styles.
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    return response
