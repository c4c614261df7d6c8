"""An experiment's tables with their notes, in each format."""

import json

from groundhog_common import tables
from groundhog_common.text import counted, listed
from modelzoo.models import Experiment
from modelzoo.scoring.results import Results
from modelzoo.scoring.tables import experiment_tables
from modelzoo.workflows.experiment import ANALYSED
from modelzoo.workflows.experiment_replies import coverage_of

FORMATS = {
    "text": "results.txt",
    "json": "results.json",
    "csv": "results.csv",
    "md": "results.md",
    "tex": "results.tex",
}


def narrowing(experiment: Experiment) -> str:
    """Why the scores cover fewer targets than some run could give; empty where they do not."""
    if not experiment.ready:
        return ""
    results: Results = experiment.results
    coverage = results.get("coverage") or coverage_of(experiment)
    scored = sum(found["targets"] for found in results["scores"]["sets"])
    most = max((run["replies"] + run["missing"] for run in coverage), default=0)
    if scored >= min(most, experiment.asked.request.limit or most):
        return ""
    counts = [
        f"{run['run']} {run['replies']:,}" + (f" ({run['missing']:,} refused or failed)" if run["missing"] else "")
        for run in coverage
    ]
    then = {run["run"]: run["replies"] for run in coverage}
    gained = [run["run"] for run in coverage_of(experiment) if run["replies"] > then[run["run"]]]
    since = f" {listed(gained)} gained replies since; a new experiment would score them." if gained else ""
    return (
        f"Systems are compared on the same targets, so these tables cover only the {counted(scored, 'target')} that "
        f"every run answered. Replies: {', '.join(counts)}.{since}"
    )


def notes(experiment: Experiment) -> list[str]:
    spec = experiment.asked
    recipe = f", {spec.recipe.name} recipe" if spec.recipe else ""
    lines = [f"Experiment {experiment.name} on {experiment.corpus_name}{recipe}."]
    unlabelled = [layer for layer in ANALYSED if layer not in spec.annotators]
    if parser := spec.deleted_parser:
        unlabelled.remove("discourse")
        lines.append(
            f"The replies are not labelled with discourse: the parser {parser}, which labelled the corpus, has been "
            "deleted. Name another in a new experiment."
        )
    if unlabelled:
        lines.append(f"The replies are not labelled with {' or '.join(unlabelled)}: no annotator was used or named.")
    return lines


def render(experiment: Experiment, form: str) -> str:
    if form == "json":
        return json.dumps(experiment.results, indent=2, ensure_ascii=False) + "\n"
    lines = [line for line in (*notes(experiment), narrowing(experiment)) if line]
    return tables.FORMATS[form](experiment_tables(experiment.results), lines)
