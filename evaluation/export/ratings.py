"""A study's ratings, a row at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import F

from evaluation.models import Item, PairKind, Rating, Study
from evaluation.results import status_of
from evaluation.stats.records import EQUAL, A, B
from groundhog_web.core.paging import in_chunks
from groundhog_web.core.spreadsheet import BOM, csv_line, inert

FORMATS = {"csv": "ratings.csv", "raw-csv": "ratings-raw.csv", "jsonl": "ratings.jsonl"}
LEADING = ("dialogue", "item", "rater", "system_a", "system_b", "winner", "left_system")
TRAILING = (
    *("context", "response_a", "response_b", "comment", "seconds", "rated_at", "excluded", "excluded_reason"),
    *("late", "identical", "order", "planned", "study_status", "stop_when_decided"),
)
FROM_PAIR = {
    "dialogue": "item__dialogue",
    "item": "item__key",
    "turns": "item__turns",
    "system_a": "a__system__name",
    "system_b": "b__system__name",
    "response_a": "a__text",
    "response_b": "b__text",
    "identical": "identical",
    "planned": "planned",
    "position": "position",
}


def columns_of(study: Study) -> list[str]:
    keys = [criterion.key for criterion in study.rubric.criteria]
    scores = [f"{key}_{side}" for key in keys for side in "ab"]
    return [*LEADING, *scores, *TRAILING, *(f"{key}_range" for key in keys)]


def rows_of(study: Study) -> Iterator[dict[str, Any]]:
    """Every rating of a main pair. Those that do not count are marked `excluded`, with the reason."""
    constants = {"study_status": status_of(study), "stop_when_decided": study.stop_when_decided}
    constants |= {f"{criterion.key}_range": criterion.scale.span for criterion in study.rubric.criteria}
    # `+ 0` keeps the database off the study's index: it then walks the primary key and never sorts.
    ratings = (
        Rating.objects.alias(study=F("assignment__study") + 0)
        .filter(study=study.pk, assignment__pair__kind=PairKind.MAIN)
        .values(
            *("pk", "preference", "scores", "comment", "seconds", "rated_at", "late", "after_close", "counted"),
            rater=F("assignment__rater__name"),
            exclusion=F("assignment__rater__exclusion"),
            left=F("assignment__left"),
            **{name: F(f"assignment__pair__{path}") for name, path in FROM_PAIR.items()},
        )
    )
    columns = columns_of(study)
    for row in in_chunks(ratings):
        names = {A: row["system_a"], EQUAL: "equal", B: row["system_b"]}
        row |= constants | {
            "winner": names[row["preference"]],
            "left_system": "" if row["identical"] else names[row["left"]],
            "context": Item(turns=row["turns"]).context,
            "seconds": round(row["seconds"], 2),
            "rated_at": row["rated_at"].isoformat(timespec="seconds"),
            "excluded": not row["counted"],
            "excluded_reason": "" if row["counted"] else why_not_counted(row["exclusion"], row["after_close"]),
            "order": row["position"] + 1,
        }
        row |= {f"{key}_{side}": s for key, both in row["scores"].items() for side, s in zip("ab", both, strict=True)}
        yield {column: row[column] for column in columns}


def why_not_counted(exclusion: str, after_close: bool) -> str:
    if exclusion:
        return f"rater excluded: {exclusion}"
    return "sent after the study closed" if after_close else "the pair's places were taken"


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
