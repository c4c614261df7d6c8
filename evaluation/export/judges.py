"""The judges' own answers, as files."""

import math
from collections.abc import Iterator
from typing import Any

from evaluation.export.items import as_line
from evaluation.export.ratings import lines
from evaluation.importing.judges.exported import COLUMNS
from evaluation.judges import stored
from evaluation.models import Study
from evaluation.stats.records import A, B

FILE, WRITTEN = "judges.csv", "judges-written.jsonl"


def answer_rows(study: Study) -> Iterator[dict[str, Any]]:
    """As importing/judges/exported.py reads them. About one output, `system_b` is empty."""
    for judge in stored.current_judges(study):
        for (dialogue, item, a, b), key, value, left in stored.verdicts_of(judge, study):
            about = dialogue, item, a, b if a != b else "", key, {A: a, B: b}.get(left, "")
            yield dict(zip(COLUMNS, (judge.name, *about, None if math.isnan(value) else value), strict=True))


def answer_lines(study: Study) -> Iterator[str]:
    return lines(COLUMNS, answer_rows(study), "csv")


def written_lines(study: Study) -> Iterator[str]:
    """All that models wrote, readable or not."""
    for judge in stored.current_judges(study):
        answers = judge.answers.filter(failed=False).exclude(text="").order_by("pk")
        fields = ("task__item__key", "task__a__system__name", "task__b__system__name", "left", "text")
        for item, a, b, left, text in answers.values_list(*fields).iterator():
            shown = [a, b][::left] if b else [a]
            yield as_line({"judge": judge.name, "item": item, "shown_in_order": shown, "text": text})
