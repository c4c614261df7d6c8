"""One zip to publish beside a paper."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import PurePath
from typing import IO, Any

from django.db.models import QuerySet

from evaluation.export import figure_process, figures, further_files, ratings, reports
from evaluation.export.items import item_lines, shown_lines
from evaluation.export.methods import methods_paragraph, ratings_by_version, versions
from evaluation.export.reporting.files import files_of
from evaluation.importing.ratings.stated_design import ROUND
from evaluation.judges.stored import panel_of
from evaluation.models import ExclusionEvent, Study
from evaluation.models.reasons import ExclusionCategory, SkipCategory
from evaluation.questions.base import EACH
from evaluation.questions.text import Text
from evaluation.results.details import with_details
from evaluation.results.loading import design_of, epsilon_for, numbers_in
from evaluation.stats.analysis import analyze
from evaluation.stats.design import Design
from evaluation.stats.headline import headline
from evaluation.stats.records import Rating
from evaluation.studies import runs
from evaluation.studies.completion import skipped
from evaluation.studies.options import OPTIONS
from groundhog_common.tables import markdown_text

NEWCOMER = "rater-new"  # invited or renamed while the zip was being written
CONTENTS = """\
| File | Holds |
|---|---|
| `ratings.csv` | Every rating, safe to open in a spreadsheet. Raters have pseudonyms; their own words are left out |
| `items.jsonl` | Each item with every system's exact output, and as shown (for conversations, in `shown.jsonl`) |
| `rubric.json` | The instructions, questions and labels, word for word |
| `rubric_versions.json` | Each wording of them, with the number of analysed ratings that were given under it |
| `study.json` | The design, the seed, and each system's model and decoding settings |
| `exclusions.json` | Each exclusion of a rater with its reason from a fixed list, and each one undone |
| `skips.json` | Each task that a rater skipped, with the reason from a fixed list |
| `results.*`, `figures/` | The tables and figures |
| `checklist.*`, `datasheet.*` | Section D of the ACL checklist, and a HEDS datasheet |
"""
AGAIN = "`groundhog analyze ratings.csv` computes the raters' results again.\n"


def publication_zip(study: Study) -> IO[bytes]:
    aliases = {
        name: f"rater-{n:02}"
        for n, name in enumerate(study.raters.order_by("handle").values_list("name", flat=True), 1)
    }
    design, counting = design_of(study), []
    categories = {event.rater.name: event.get_category_display() for event in exclusion_events(study)}
    # Like a comment, an answer in a rater's own words can name someone.
    texts = [question for question in study.rubric.questions if isinstance(question, Text)]
    no_words = {text.key: [None] * design.outputs if text.about == EACH else None for text in texts}

    def anonymous() -> Iterator[ratings.Stored]:
        for row in ratings.stored_rows(study):
            row |= {
                "exclusion": categories.get(row["rater"], ExclusionCategory.OTHER.label) if row["exclusion"] else "",
                "rater": aliases.get(row["rater"], NEWCOMER),
                "comment": "",
                "answers": row["answers"] | no_words,
            }
            # The tables come from these very rows, so they match the file even while people rate.
            if row["counted"]:
                counting.append(for_analysis(row, design))
            yield row

    file = tempfile.TemporaryFile()  # noqa: SIM115 (the caller reads and closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive, ThreadPoolExecutor(1) as beside:
        tags = ratings.tags_of(study, to_publish=True)
        rows = ratings.rows_from(anonymous(), study, design, tags)
        write(archive, "ratings.csv", ratings.lines(ratings.columns_of(study, tags), rows, "csv"))
        write(archive, "items.jsonl", item_lines(study, design.noun))
        if design.noun != "reply":
            write(archive, "shown.jsonl", shown_lines(study))
        panel = panel_of(study)
        results = analyze(
            list(with_details(study, counting)) if panel else counting, design, (), panel, epsilon_for(study)
        )
        # Meanwhile, the rest is written.
        drawn = beside.map(
            partial(figure_process.drawer.draw, results, forms=figures.FORMATS), figures.available(results)
        )
        sliced = further_files.with_slices(study, results, counting)
        contents = CONTENTS
        for member in further_files.members(study, sliced):
            write(archive, member.name, member.lines)
            contents += f"| `{member.name}` | {member.holds} |\n"
        for name, content in (
            ("rubric", study.rubric.as_dict() | {"criteria": study.rubric.criteria()}),
            ("rubric_versions", rubric_versions(study)),
            ("study", facts(study)),
            ("exclusions", exclusions(study, aliases)),
            ("skips", skips(study, aliases)),
        ):
            write(archive, f"{name}.json", further_files.as_file(content))
        for form, text in reports.in_forms(results, reports.FORMATS).items():
            archive.writestr(reports.filename("results", form), text)
        for name, files in zip(figures.available(results), drawn, strict=True):
            for form, figure in files.items():
                archive.writestr(f"figures/{name}.{form}", figure)
        if "slices" in figures.available(sliced):
            archive.writestr("figures/slices.pdf", figure_process.render(sliced, "slices", "pdf"))
        for name, text in files_of(study, results).items():
            archive.writestr(name, text)
        methods = methods_paragraph(study, sliced)
        archive.writestr("methods.txt", methods + "\n")
        parts = [f"# {markdown_text(study.name)}", *map(markdown_text, (headline(results), methods)), contents]
        archive.writestr("README.md", "\n\n".join(parts) + "\n" + AGAIN)
    file.seek(0)
    return file


def write(archive: zipfile.ZipFile, name: str, lines: Iterable[str]) -> None:
    with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), encoding="utf-8", newline="") as member:
        member.writelines(lines)


def for_analysis(row: ratings.Stored, design: Design) -> Rating:
    as_stored = ("dialogue", "rater", "system_a", "item", "left", "identical", "longer", "planned")
    numbers = numbers_in(row["answers"], design)._asdict() | {"round": row[ROUND]}
    return Rating(system_b=row["system_b"] or row["system_a"], **{key: row[key] for key in as_stored}, **numbers)


def rubric_versions(study: Study) -> list[dict[str, Any]]:
    counts = ratings_by_version(study)
    return [
        {"version": number, "ratings": counts.get(number, 0), "rubric": rubric.as_dict()}
        for number, rubric in versions(study).items()
    ]


def facts(study: Study) -> dict[str, Any]:
    return {
        "name": study.name,
        "groundhog_version": version("groundhog-eval"),
        f"{study.rubric.task_noun}s": study.task_count,
        **{option: getattr(study, option) for option in ("seed", *OPTIONS, "find_best", "hide")},
        "judges": {judge.name: without_places(judge.source) for judge in study.judges.order_by("pk")},
        "erased_raters": study.erasures.count(),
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
