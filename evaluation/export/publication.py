"""One zip to publish beside a paper."""

import io
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import PurePath
from typing import IO, Any

from django.db.models import Prefetch, QuerySet

from evaluation.export import figures, ratings, reports
from evaluation.export.methods import methods_paragraph
from evaluation.importing.ratings import Row, rating_from
from evaluation.models import ExclusionEvent, Study, TaskKind
from evaluation.models.reasons import ExclusionCategory, SkipCategory
from evaluation.results.completion import skipped
from evaluation.results.loading import design_of
from evaluation.stats.analysis import analyze
from evaluation.stats.wording import headline
from evaluation.studies import runs
from evaluation.studies.options import OPTIONS
from groundhog_common.tables import markdown_text
from groundhog_common.web.paging import in_chunks

NEWCOMER = "rater-new"  # invited or renamed while the zip was being written
CONTENTS = """\
| File | Holds |
|---|---|
| `ratings.csv` | Every rating, safe to open in a spreadsheet. Raters have pseudonyms, and comments are left out |
| `items.jsonl` | Each dialogue with every system's exact reply, and the reply as shown where that differs |
| `rubric.json` | The instructions, criteria and labels, word for word |
| `study.json` | The design, the seed, and each system's model and decoding settings |
| `exclusions.json` | Each exclusion of a rater with its reason from a fixed list, and each one undone |
| `skips.json` | Each pair that a rater skipped, with the reason from a fixed list |
| `results.*`, `figures/` | The tables and figures |

`groundhog analyze ratings.csv` computes the results again.
"""


def publication_zip(study: Study) -> IO[bytes]:
    aliases = {
        name: f"rater-{n:02}"
        for n, name in enumerate(study.raters.order_by("handle").values_list("name", flat=True), 1)
    }
    design, counting = design_of(study), []
    keys = [scale.key for scale in design.scales]
    categories = {event.rater.name: event.get_category_display() for event in exclusion_events(study)}

    def anonymous_rows() -> Iterator[dict[str, Any]]:
        for row in ratings.rows_of(study):
            if row["excluded_reason"].startswith(ratings.RATER_EXCLUDED):
                category = categories.get(row["rater"], ExclusionCategory.OTHER.label)
                row["excluded_reason"] = ratings.RATER_EXCLUDED + category
            row |= {
                "rater": aliases.get(row["rater"], NEWCOMER),
                "comment": "",
                "study_status": design.status,
                "excluded_after_end": design.excluded_after_end,
            }
            # The tables come from these very rows, so they match the file even while people rate.
            if not row["excluded"]:
                counting.append(rating_from(Row("", {column: str(value) for column, value in row.items()}), keys))
            yield row

    file = tempfile.TemporaryFile()  # noqa: SIM115 (the caller reads and closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        write(archive, "ratings.csv", ratings.lines(ratings.columns_of(study), anonymous_rows(), "csv"))
        write(archive, "items.jsonl", item_lines(study))
        results = analyze(counting, design)
        for name, content in (
            ("rubric", study.rubric.as_dict() | {"criteria": study.rubric.criteria()}),
            ("study", facts(study)),
            ("exclusions", exclusions(study, aliases)),
            ("skips", skips(study, aliases)),
        ):
            archive.writestr(f"{name}.json", json.dumps(content, indent=2, ensure_ascii=False))
        for form in reports.FORMATS:
            archive.writestr(reports.filename("results", form), reports.render(results, form))
        for name in figures.available(results):
            for form in figures.FORMATS:
                archive.writestr(f"figures/{name}.{form}", figures.render(results, name, form))
        methods = methods_paragraph(study, results)
        archive.writestr("methods.txt", methods + "\n")
        parts = [f"# {markdown_text(study.name)}", *map(markdown_text, (headline(results), methods)), CONTENTS]
        archive.writestr("README.md", "\n\n".join(parts))
    file.seek(0)
    return file


def write(archive: zipfile.ZipFile, name: str, lines: Iterable[str]) -> None:
    with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), encoding="utf-8", newline="") as member:
        member.writelines(lines)


def item_lines(study: Study) -> Iterator[str]:
    """In the layout of an outputs file, so that the study can be run again."""
    main = Prefetch("tasks", study.tasks.filter(kind=TaskKind.MAIN))
    for item in in_chunks(study.items.prefetch_related("outputs__system", main)):
        rated = {pk for task in item.tasks.all() for pk in (task.a_id, task.b_id)}
        responses = {
            output.system.name: output for output in item.outputs.all() if output.system and output.pk in rated
        }
        turns = [
            {"id": str(n), "speaker": speaker, "text": text, "reply_to": None if parent is None else str(parent + 1)}
            for n, (speaker, text, parent) in enumerate(item.turns, 1)
        ]
        record = {
            "id": item.key,
            "dialogue": item.dialogue,
            "title": item.title,
            "grounding": item.grounding,
            "turns": turns,
            "reply_to": str(item.answers + 1),
            "speaker": item.speaker,
            "responses": {name: response.text for name, response in responses.items()},
            "shown": {name: response.shown for name, response in responses.items() if response.shown != response.text},
        }
        if item.blinded:
            record["shown_context"] = item.blinded
        if responses:
            yield json.dumps(record, ensure_ascii=False) + "\n"


def facts(study: Study) -> dict[str, Any]:
    return {
        "name": study.name,
        "groundhog_version": version("groundhog-eval"),
        "pairs": study.task_count,
        **{option: getattr(study, option) for option in ("seed", *OPTIONS, "hide")},
        "systems": {name: without_places(runs.reported(source)) for name, source in study.sources().items()},
    }


def without_places(value: Any) -> Any:
    """A model's folder or an endpoint's address can name its owner."""
    if isinstance(value, dict):
        return {key: without_places(entry) for key, entry in value.items() if key != "url"}
    local = isinstance(value, str) and "\n" not in value and PurePath(value).is_absolute()
    return PurePath(value).name if local else value


def exclusion_events(study: Study) -> QuerySet[ExclusionEvent]:
    return ExclusionEvent.objects.filter(rater__study=study).select_related("rater").order_by("pk")


def exclusions(study: Study, aliases: Mapping[str, str]) -> list[dict[str, Any]]:
    return [
        {
            "rater": aliases.get(event.rater.name, NEWCOMER),
            "action": "excluded" if event.reason else "restored",
            "reason": event.get_category_display() if event.reason else "",
            "at": event.at.isoformat(timespec="seconds"),
        }
        for event in exclusion_events(study)
    ]


def skips(study: Study, aliases: Mapping[str, str]) -> list[dict[str, Any]]:
    rows = skipped(study).order_by("pk").values_list("rater__name", "task__item__key", "skip_category")
    return [
        {"rater": aliases.get(rater, NEWCOMER), "item": item, "reason": SkipCategory(category).label}
        for rater, item, category in rows
    ]
