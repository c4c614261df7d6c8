"""A study's ratings, a row at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from django.db.models import F, QuerySet

from evaluation.collecting import corrections
from evaluation.importing.content import transcript
from evaluation.models import Rating, Study, TaskKind
from evaluation.results.loading import design_of
from evaluation.stats.records import EQUAL, A, B
from groundhog_common.spreadsheet import BOM, csv_line, inert
from groundhog_common.turns import Turn
from groundhog_common.web.paging import in_chunks

FORMATS = {"csv": "ratings.csv", "raw-csv": "ratings-raw.csv", "jsonl": "ratings.jsonl"}
LEADING = ("dialogue", "item", "rater", "system_a", "system_b", "winner", "left_system")
TRAILING = (
    *("context", "response_a", "response_b", "comment", "seconds", "rated_at", "excluded", "excluded_reason"),
    *("late", "identical", "order", "planned", "study_status", "stop_when_decided"),
)
LAST = ("longer_system", "excluded_after_end")
ANSWER = ("preference", "answers", "comment", "rated_at")
RATER_EXCLUDED = "rater excluded: "
FROM_TASK = {
    "dialogue": "item__dialogue",
    "item": "item__key",
    "turns": "item__turns",
    "system_a": "a__system__name",
    "system_b": "b__system__name",
    "response_a": "a__text",
    "response_b": "b__text",
    "identical": "identical",
    "longer": "longer",
    "planned": "planned",
    "position": "position",
}


def columns_of(study: Study) -> list[str]:
    keys = [scale.key for scale in design_of(study).scales]
    scores = [f"{key}_{side}" for key in keys for side in "ab"]
    return [*LEADING, *scores, *TRAILING, *(f"{key}_range" for key in keys), *LAST]


def rows_of(study: Study) -> Iterator[dict[str, Any]]:
    """Every rating of a main pair, then each correction that waits for the study to be opened again.

    Those that do not count are marked `excluded`, with the reason.
    """
    design = design_of(study)
    constants = {
        "study_status": design.status,
        "stop_when_decided": design.stop_when_decided,
        "excluded_after_end": design.excluded_after_end,
        **{f"{scale.key}_range": scale.span for scale in design.scales},
    }
    columns = columns_of(study)
    for stored in chain(stored_ratings(study), waiting_corrections(study)):
        row = stored | constants | worked_out(stored)
        yield {column: row[column] for column in columns}


def with_their_tasks(ratings: QuerySet[Rating]) -> QuerySet[Rating, dict[str, Any]]:
    return ratings.filter(assignment__task__kind=TaskKind.MAIN).values(
        *("pk", *ANSWER, "seconds", "late", "after_close", "over_cap", "counted"),
        rater=F("assignment__rater__name"),
        exclusion=F("assignment__rater__exclusion"),
        left=F("assignment__left"),
        **{name: F(f"assignment__task__{path}") for name, path in FROM_TASK.items()},
    )


def stored_ratings(study: Study) -> Iterator[dict[str, Any]]:
    # `+ 0` keeps the database off the study's index: it then walks the primary key and never sorts.
    ratings = Rating.objects.alias(study=F("assignment__study") + 0).filter(study=study.pk)
    return in_chunks(with_their_tasks(ratings))


def waiting_corrections(study: Study) -> Iterator[dict[str, Any]]:
    for correction in corrections.waiting().filter(rating__assignment__study=study).order_by("pk"):
        for row in with_their_tasks(Rating.objects.filter(pk=correction.rating_id)):
            yield row | {field: getattr(correction, field) for field in ANSWER} | {"counted": False, "corrects": True}


def worked_out(row: dict[str, Any]) -> dict[str, Any]:
    names = {A: row["system_a"], EQUAL: "equal", B: row["system_b"]}
    return {
        "winner": names[row["preference"]],
        "left_system": "" if row["identical"] else names[row["left"]],
        "longer_system": names[row["longer"]],
        "context": transcript(Turn(*turn) for turn in row["turns"]),
        "seconds": round(row["seconds"], 2),
        "rated_at": row["rated_at"].isoformat(timespec="seconds"),
        "excluded": not row["counted"],
        "excluded_reason": "" if row["counted"] else why_not_counted(row),
        "order": row["position"] + 1,
        **{
            f"{key}_{side}": s
            for key, both in row["answers"].items()
            if key != "preference"
            for side, s in zip("ab", both, strict=True)
        },
    }


def why_not_counted(row: dict[str, Any]) -> str:
    if row.get("corrects"):
        return "a correction sent after the study closed"
    if row["exclusion"]:
        return RATER_EXCLUDED + row["exclusion"]
    if row["over_cap"]:
        return "the rater had reached the cap"
    return "sent after the study closed" if row["after_close"] else "the pair's places were taken"


def lines(columns: list[str], rows: Iterable[dict[str, Any]], form: str) -> Iterator[str]:
    if form == "jsonl":
        yield from (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return
    safe = form == "csv"

    def cell(value: object) -> object:
        if isinstance(value, bool):
            return str(value).lower()
        return inert(value) if safe and isinstance(value, str) else value

    # The last column tells `analyze` to undo the escapes. Quotes keep a semicolon from starting a new cell in a
    # spreadsheet that splits on it.
    yield (BOM if safe else "") + csv_line([*columns, *["export"] * safe])
    for row in rows:
        yield csv_line([*map(cell, row.values()), *["csv"] * safe], quote_text=safe)


def export_ratings(study: Study, form: str) -> Iterator[str]:
    """The first line at once, then the rest in blocks."""
    remaining = lines(columns_of(study), rows_of(study), form)
    yield from islice(remaining, 1)
    while block := "".join(islice(remaining, 100)):
        yield block
