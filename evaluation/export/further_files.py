"""The files that the zip to publish has only for some studies."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from evaluation.export import judges, reports, training
from evaluation.export.tables import parts
from evaluation.export.tags import may_name_a_person
from evaluation.models import Round, Study
from evaluation.results import details, disagreements
from evaluation.stats import rounds
from evaluation.stats.analysis import Results
from evaluation.stats.records import Rating
from evaluation.stats.slices import LENGTHS, slices_of
from groundhog_common.tables import as_csv

MOST_SLICED_COMPARISONS, MOST_SLICED_TAGS = 45, 6  # each takes as long as the whole analysis


class Member(NamedTuple):
    name: str
    holds: str
    lines: Iterable[str]


def as_file(content: Any) -> list[str]:
    return [json.dumps(content, indent=2, ensure_ascii=False)]


def with_slices(study: Study, results: Results, ratings: Sequence[Rating]) -> Results:
    if not results.ratings or len(results.comparisons) > MOST_SLICED_COMPARISONS:
        return results
    tags = [tag for tag in details.tags_of(study) if tag not in LENGTHS and not may_name_a_person(tag)]
    main = rounds.main_part(list(details.with_details(study, ratings)), results.design)
    found = [part for by in (*tags[:MOST_SLICED_TAGS], *LENGTHS) for part in slices_of(main, results.design, by)]
    return replace(results, slices=found)


def round_json(one: Round) -> dict[str, Any]:
    before = list(one.shown_before.order_by("pk").values_list("text", flat=True))
    return {field: getattr(one, field) for field in ("number", "kind", "size", "systems", "extra")} | {
        "shown_before": before
    }


def members(study: Study, results: Results) -> Iterator[Member]:
    if results.slices:
        tables = [replace(table, header=[table.title, *table.header[1:]]) for table in parts.slices(results)]
        yield Member("slices.csv", "The primary question by tags and lengths; exploratory", [as_csv(tables)])
        yield Member("slices.json", "The same for every question", as_file(reports.slices_json(results)))
    if study.round_count > 1:
        holds = "Each round, and the texts that raters saw before it had them blinded anew"
        yield Member("rounds.json", holds, as_file(list(map(round_json, study.rounds.order_by("number")))))
    if disputes := disagreements.disputes_if_followed_up(study):
        found = [disagreements.as_json(one, study.rubric) for one in disputes]
        yield Member("disagreements.json", "What raters disagreed on, with extra ratings and rulings", as_file(found))
    if results.judges:
        yield Member(judges.FILE, "The judges' and metrics' answers", judges.answer_lines(study))
        if study.judges.filter(answers__text__gt="").exists():
            yield Member(judges.WRITTEN, "What the judging models wrote", judges.written_lines(study))
    if study.rubric.lead_preference and results.ratings:
        preferences = training.Preferences(study)
        yield Member(training.FILE, f"Training data in TRL's layout. {preferences.summary()}", preferences.lines())
