"""The whole report in each format."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from evaluation.export.tables import result_tables
from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import Comparison
from evaluation.stats.departures import departure_sentences
from evaluation.stats.design import Design, RoundPlan
from evaluation.stats.headline import headline
from evaluation.stats.judge_sentences import judge_sentence, leading_sentences
from evaluation.stats.notes import notes
from evaluation.stats.paired import Difference
from evaluation.stats.summaries import SystemSummary
from groundhog_common import tables

FORMATS = ("text", "json", "csv", "md", "tex")
ROWS_ON_A_PAGE, MOST_PAGES = 40, 12  # LaTeX holds back only so many tables


def as_json(results: Results) -> dict[str, Any]:
    fields, design = (
        asdict(replace(results, systems=[], comparisons=[], rounds=[], pooled=[], slices=[])),
        results.design,
    )
    del fields["design"]
    for agreement in fields["agreement"].values():
        del agreement["chance"]  # it only words a note
    return {
        "headline": headline(results),
        "notes": notes(results),
        "status": design.status,
        "outputs": design.outputs,
        "primary": design.primary_key,
        **fields,
        "systems": [system_json(summary) for summary in results.systems],
        "comparisons": [comparison_json(comparison, design) for comparison in results.comparisons],
        "ranking": fields["ranking"]["ranks"],
        "rounds": [round_json(plan, own) for plan, own in results.rounds],
        "pooled": [comparison_json(comparison, design) for comparison in results.pooled],
        "slices": slices_json(results),
        "judges": [asdict(one) | {"sentence": judge_sentence(one, design)} for one in results.judges],
    }


def round_json(plan: RoundPlan, own: Results) -> dict[str, Any]:
    whole = as_json(own)
    kept = ("headline", "status", "method", "level", "ratings", "raters", "dialogues", "systems", "comparisons")
    return {"round": plan.number, "kind": plan.kind, **{key: whole[key] for key in kept}}


def slices_json(results: Results) -> list[dict[str, Any]]:
    return [
        vars(part)
        | {"systems": [system_json(summary) for summary in part.systems]}
        | {"comparisons": [comparison_json(comparison, results.design) for comparison in part.comparisons]}
        for part in results.slices
    ]


def system_json(summary: SystemSummary) -> dict[str, Any]:
    fields = asdict(summary)
    lead: dict[str, int] = next(iter(fields["preferences"].values()), {})
    return {"system": summary.system, **{key: lead.get(key) for key in ("better", "equal", "worse")}, **fields}


def difference_json(found: Difference) -> dict[str, Any]:
    """As `asdict` gives it, which takes seconds for those of many systems."""
    return vars(found) | {"new_raters": found.new_raters and dict(vars(found.new_raters))}


def comparison_json(comparison: Comparison, design: Design) -> dict[str, Any]:
    fields = vars(comparison) | {
        "preferences": {key: difference_json(found) for key, found in comparison.preferences.items()},
        "criteria": {key: difference_json(found) for key, found in comparison.criteria.items()},
    }
    for votes in fields["preferences"].values():
        del votes["mean_a"], votes["mean_b"]
    lead: dict[str, Any] = next(iter(fields["preferences"].values()), {})
    return {
        "system_a": comparison.system_a,
        "system_b": comparison.system_b,
        **{key: lead.get(key) for key in ("wins_a", "wins_b", "equal")},
        "preferred": None if design.primary.options else comparison.on(design.primary_key).higher,
        "preference": lead or None,
        **fields,
    }


def render(results: Results, form: str) -> str:
    return in_forms(results, [form])[form]


def in_forms(results: Results, forms: Sequence[str]) -> dict[str, str]:
    """The tables are made once for all of them."""
    texts = {}
    if "json" in forms:
        texts["json"] = json.dumps(as_json(results), indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    if others := [form for form in forms if form != "json"]:
        found, lead = result_tables(results), [headline(results), *notes(results), *further_sentences(results)]
        for form in others:
            parts = [part for table in found for part in in_pages(table)] if form == "tex" else found
            texts[form] = tables.FORMATS[form](parts, lead)
    return texts


def further_sentences(results: Results) -> list[str]:
    return [*departure_sentences(results), *leading_sentences(results.judges, results.design)]


def in_pages(table: tables.Table) -> Iterator[tables.Table]:
    """LaTeX lets a long table run off its page."""
    pages = min(math.ceil(len(table.rows) / ROWS_ON_A_PAGE), MOST_PAGES)
    size = math.ceil(len(table.rows) / pages)
    yield replace(table, rows=table.rows[:size])
    for start in range(size, len(table.rows), size):
        yield replace(table, title=f"{table.title}, continued", rows=table.rows[start : start + size], note="")


def filename(stem: str, form: str) -> str:
    return f"{stem}.{'txt' if form == 'text' else form}"
