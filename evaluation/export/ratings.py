"""A study's ratings, a row at a time."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db.models import F, QuerySet

from evaluation.collecting import corrections
from evaluation.export.tags import TagColumn, tag_columns
from evaluation.importing.content import transcript
from evaluation.importing.ratings import stated_design
from evaluation.models import Rating, Study, TaskKind
from evaluation.questions.base import EACH, Question
from evaluation.questions.preference import Preference, direction
from evaluation.questions.rubric import Rubric
from evaluation.results.loading import design_of, questions_of
from evaluation.stats.design import Design
from evaluation.stats.records import EQUAL, A, B
from groundhog_common.spreadsheet import BOM, csv_line, inert
from groundhog_common.turns import Turn
from groundhog_common.web.paging import in_chunks

FORMATS = {"csv": "ratings.csv", "raw-csv": "ratings-raw.csv", "jsonl": "ratings.jsonl"}
LEADING = ("dialogue", "item", "rater", "system", "system_a", "system_b", "winner", "left_system")
TRAILING = (
    *("context", "response", "response_a", "response_b", "comment", "seconds", "rated_at", "excluded"),
    *("excluded_reason", "late", "identical", "order", "planned", "study_status", "stop_when_decided"),
)
LAST = ("longer_system", "excluded_after_end", "rubric_version", stated_design.COLUMN)
NOT_WITH = {
    1: {"system_a", "system_b", "winner", "left_system", "response_a", "response_b", "identical", "longer_system"},
    2: {"system", "response"},
}
ANSWER = ("preference", "answers", "comment", "rated_at", "rubric_version")
TRUTH = {True: "true", False: "false"}
RATER_EXCLUDED = "rater excluded: "
Stored = dict[str, Any]  # a rating with its task, as `with_their_tasks` selects it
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
    "tags": "item__tags",
    "sealed": "sealed",
    stated_design.ROUND: "round__number",
}


def columns_for(question: Question, design: Design) -> list[str]:
    if question.about == EACH and design.outputs == 2:
        return [f"{question.key}_a", f"{question.key}_b"]
    if isinstance(question, Preference) and not stated_design.has_own_column(question.measure(), design):
        return []
    return [question.key]


def ranges(design: Design) -> dict[str, float]:
    return {f"{measure.key}_range": measure.span for measure in design.about_each if not measure.options}


def own_columns(study: Study) -> list[str]:
    design = questions_of(study)
    answers = [column for question in study.rubric.questions for column in columns_for(question, design)]
    every = [*LEADING, *answers, *TRAILING, *ranges(design), *LAST]
    every += [stated_design.ROUND] if study.round_count > 1 and not study.find_best else []
    return [column for column in every if column not in NOT_WITH[design.outputs]]


def tags_of(study: Study, *, to_publish: bool = False) -> list[TagColumn]:
    return tag_columns(study, own_columns(study), to_publish=to_publish)


def columns_of(study: Study, tags: Sequence[TagColumn]) -> list[str]:
    return [*own_columns(study), *(tag.heading for tag in tags)]


def stored_rows(study: Study) -> Iterator[Stored]:
    """Every rating of a main task, then each correction that waits for the study to be opened again."""
    return chain(stored_ratings(study), waiting_corrections(study))


def rows_from(
    stored: Iterable[Stored], study: Study, design: Design, tags: Sequence[TagColumn]
) -> Iterator[dict[str, Any]]:
    """Those that do not count are marked `excluded`, with the reason."""
    rubric, columns = study.rubric, own_columns(study)
    places = [(question, names) for question in rubric.questions if (names := columns_for(question, design))]
    plain = stated_design.goes_without_saying(design) and len(design.measures) == len(rubric.questions)
    constants = {
        "study_status": design.status,
        "stop_when_decided": design.stop_when_decided,
        "excluded_after_end": design.excluded_after_end,
        stated_design.COLUMN: "" if plain else stated_design.stated(design),
        **ranges(design),
    }
    for rating in stored:
        row = {**rating, **constants, **worked_out(rating, rubric)}
        for question, names in places:
            answer = rating["answers"][question.key]
            for name, given in zip(names, answer if question.about == EACH else [answer], strict=True):
                row[name] = question.cell(given)
        yield {column: row[column] for column in columns} | {tag.heading: tag.cell(rating) for tag in tags}


def rows_of(study: Study, tags: Sequence[TagColumn]) -> Iterator[dict[str, Any]]:
    yield from rows_from(stored_rows(study), study, design_of(study), tags)


def with_their_tasks(ratings: QuerySet[Rating]) -> QuerySet[Rating, dict[str, Any]]:
    return ratings.filter(assignment__task__kind=TaskKind.MAIN).values(
        *("pk", *ANSWER, "seconds", "late", "after_close", "over_cap", "counted", "after_round", "extra"),
        rater=F("assignment__rater__name"),
        exclusion=F("assignment__rater__exclusion"),
        left=F("assignment__left"),
        **{name: F(f"assignment__task__{path}") for name, path in FROM_TASK.items()},
    )


def stored_ratings(study: Study) -> Iterator[Stored]:
    # `+ 0` keeps the database off the study's index: it then walks the primary key and never sorts.
    ratings = Rating.objects.alias(study=F("assignment__study") + 0).filter(study=study.pk)
    return in_chunks(with_their_tasks(ratings))


def waiting_corrections(study: Study) -> Iterator[Stored]:
    for correction in corrections.waiting().filter(rating__assignment__study=study).order_by("pk"):
        for row in with_their_tasks(Rating.objects.filter(pk=correction.rating_id)):
            yield row | {field: getattr(correction, field) for field in ANSWER} | {"counted": False, "corrects": True}


def worked_out(row: Stored, rubric: Rubric) -> dict[str, Any]:
    names = {A: row["system_a"], EQUAL: "equal", B: row["system_b"]}
    return {
        "system": row["system_a"],
        "response": row["response_a"],
        "winner": "" if row["preference"] is None else names[direction(row["preference"])],
        "left_system": "" if row["identical"] else names[row["left"]],
        "longer_system": names[row["longer"]],
        "context": transcript(Turn(*turn) for turn in row["turns"]),
        "seconds": round(row["seconds"], 2),
        "rated_at": row["rated_at"].isoformat(timespec="seconds"),
        "excluded": not row["counted"],
        "excluded_reason": "" if row["counted"] else why_not_counted(row, rubric.task_noun),
        "order": row["position"] + 1,
    }


def why_not_counted(row: Stored, task: str) -> str:
    if row.get("corrects"):
        return f"a correction sent after {'its round ended' if row['sealed'] else 'the study closed'}"
    if row["extra"]:
        return f"an extra rating of a {task} that raters disagreed on"
    if row["exclusion"]:
        return RATER_EXCLUDED + row["exclusion"]
    if row["over_cap"]:
        return "the rater had reached the cap"
    if row["after_round"] and not row["after_close"]:
        return "it had no place when its round ended"
    return "sent after the study closed" if row["after_close"] else f"the {task}'s places were taken"


class Echo:
    """A file that hands back what is written, so that one CSV writer serves all rows."""

    def write(self, line: str) -> str:
        return line


def lines(columns: list[str], rows: Iterable[dict[str, Any]], form: str) -> Iterator[str]:
    if form == "jsonl":
        yield from (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return
    safe = form == "csv"

    def cell(value: object) -> object:
        if isinstance(value, str):
            return inert(value) if safe else value
        return TRUTH[value] if isinstance(value, bool) else value

    # The last column tells `analyze` to undo the escapes. Quotes keep a semicolon from starting a new cell in a
    # spreadsheet that splits on it.
    heading, mark = (["export"], ["csv"]) if safe else ([], [])
    yield (BOM if safe else "") + csv_line([*map(cell, columns), *heading])
    writer = csv.writer(Echo(), quoting=csv.QUOTE_NONNUMERIC if safe else csv.QUOTE_MINIMAL)
    for row in rows:
        yield writer.writerow([*map(cell, row.values()), *mark])


def export_ratings(study: Study, form: str) -> Iterator[str]:
    """The first line at once, then the rest in blocks."""
    tags = tags_of(study)
    remaining = lines(columns_of(study, tags), rows_of(study, tags), form)
    yield from islice(remaining, 1)
    while block := "".join(islice(remaining, 100)):
        yield block
