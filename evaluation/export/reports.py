"""The whole report in each format."""

import json
from dataclasses import asdict
from typing import Any

from evaluation.export.tables import result_tables
from evaluation.stats.analysis import Results
from evaluation.stats.wording import headline, notes
from groundhog_common import tables

FORMATS = ("text", "json", "csv", "md", "tex")


def as_json(results: Results) -> dict[str, Any]:
    fields = asdict(results)
    design, ranking = fields.pop("design"), fields.pop("ranking")
    for comparison in fields["comparisons"]:
        del comparison["preference"]["mean_a"], comparison["preference"]["mean_b"]
    return {
        "headline": headline(results),
        "notes": notes(results),
        "status": design["status"],
        **fields,
        "ranking": ranking["ranks"],
    }


def render(results: Results, form: str) -> str:
    if form == "json":
        return json.dumps(as_json(results), indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    return tables.FORMATS[form](result_tables(results), [headline(results), *notes(results)])


def filename(stem: str, form: str) -> str:
    return f"{stem}.{'txt' if form == 'text' else form}"
