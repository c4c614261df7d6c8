"""The judges' own answers, as files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evaluation.export.items import as_line
from evaluation.export.ratings import lines
from evaluation.judges import stored
from evaluation.models import Study
from evaluation.stats.records import A, B
from evaluation.stats.verdicts import SCORE

FILE, WRITTEN = "judges.csv", "judges-written.jsonl"
COLUMNS = ["judge", "dialogue", "item", "system_a", "system_b", "question", "first_system", "answer"]


def answer_rows(study: Study) -> Iterator[dict[str, Any]]:
    """A row for each answer that could be read. About one output, `system_b` is empty."""
    for judge in study.judges.order_by("pk"):
        for key, verdict in () if stored.is_outdated(judge, study) else stored.stored_verdicts(judge, study):
            if verdict:
                dialogue, item, a, b = verdict.unit
                first = defaultdict(str, {A: a, B: b})[verdict.left]
                cells = judge.name, dialogue, item, a, b if a != b else "", "score" if key == SCORE else key
                yield dict(zip(COLUMNS, (*cells, first, verdict.value), strict=True))


def answer_lines(study: Study) -> Iterator[str]:
    return lines(COLUMNS, answer_rows(study), "csv")


def written_lines(study: Study) -> Iterator[str]:
    """All that models wrote, readable or not."""
    for judge in study.judges.order_by("pk"):
        answers = judge.answers.filter(failed=False).exclude(text="").order_by("pk")
        fields = ("task__item__key", "task__a__system__name", "task__b__system__name", "left", "text")
        for item, a, b, left, text in answers.values_list(*fields).iterator():
            shown = [a, b][::left] if b else [a]
            yield as_line({"judge": judge.name, "item": item, "shown_in_order": shown, "text": text})
