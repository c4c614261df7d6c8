"""Stores the judges' verdicts and the metrics' scores that a file has."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

from evaluation.collecting import changes
from evaluation.importing.choices import Choices
from evaluation.importing.judges.matching import Units
from evaluation.importing.judges.read import read_judges
from evaluation.judges import stored
from evaluation.models import Judge, JudgeAnswer, Step, Study
from evaluation.stats.design import Design
from evaluation.stats.judges import is_steady
from evaluation.stats.verdicts import Unit, Verdict
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.text import counted, listed
from groundhog_common.web import sql
from groundhog_common.web.pacing import portions


class Row(NamedTuple):
    """Of JudgeAnswer."""

    task: int | None
    output: int | None
    left: int
    answers: dict[str, Any]


def upload(study: Study, design: Design, file: File, choices: Choices, name: str = "") -> list[str]:
    """Returns what to tell the admin. A judge that the study has keeps its answers on all that the file leaves out."""
    read_at = revisions(study)
    tasks, outputs = dict[Unit, int](), dict[Unit, int]()
    fields = ("pk", "a", "b", "item__dialogue", "item__key", "a__system__name", "b__system__name")
    for task, a, b, dialogue, item, system_a, system_b in stored.tasks_to_judge(study).values_list(*fields):
        unit = Unit(dialogue, item, system_a, system_b or system_a)
        tasks[unit] = task
        outputs |= dict(zip(unit.outputs, (a, b or a), strict=True))
    items = study.items.filter(practice=False)
    units, raters = (
        Units(tasks, list(items.values_list("dialogue", "key"))),
        study.raters.values_list("name", flat=True),
    )
    panel, notes = read_judges(file, choices, design, units, list(raters), name)
    if len({stored.spelling_of(study, one).casefold() for one in panel}) < len(panel):
        raise InputError(f"Two of the file's judges differ only in case or spacing: {listed(list(panel))}. Rename one.")
    said, steps = [], list[Step]()
    for given_name, verdicts in panel.items():
        known = study.judges.filter(name=(judge_name := stored.spelling_of(study, given_name))).first()
        clearing = stored.renewing(known, study) if known else []
        rows = list(answers_of(verdicts, tasks, outputs))
        count = sum(len(row.answers) for row in rows)
        replaced = take_over_earlier(known, rows) if known and not clearing else 0
        steps += [*clearing, *storing(judge_name, rows)]
        earlier = f", in place of {replaced:,} earlier" if replaced else ""
        said.append(f"{judge_name}: stored {counted(count, 'answer')}{earlier}.")
    with changes.prepared(study, "Storing the judges' answers", steps) as study:
        if revisions(study) != read_at:
            raise InputError("Nothing was stored: the study's judges changed just now. Try again.")
        for judge_name in panel:
            stored.judge_named(study, judge_name, {"kind": stored.FILE})
    return [*said, *notes]


def revisions(study: Study) -> tuple[int, set[tuple[int, int]]]:
    return study.questions_since, set(study.judges.filter(source__kind=stored.FILE).values_list("pk", "revision"))


def storing(judge: str, rows: list[Row]) -> Iterator[Step]:
    """All answers about one thing are in one step, which replaces the earlier ones about it."""
    about: defaultdict[tuple[int | None, int | None], list[Row]] = defaultdict(list)
    for row in rows:
        about[row.task, row.output].append(row)
    for some in portions(about.values(), len):
        yield changes.step("judge-answers", name=judge, rows=[row for together in some for row in together])


def store_answers(study: Study, name: str, rows: list[list[Any]]) -> None:
    judge, given = study.judges.get(name=stored.spelling_of(study, name)), [Row(*row) for row in rows]
    judge.answers.filter(task__in={row.task for row in given} - {None}).delete()
    judge.answers.filter(output__in={row.output for row in given} - {None}).delete()
    cells = [(judge.pk, row.task, row.output, row.left, json.dumps(row.answers)) for row in given]
    sql.insert_many(JudgeAnswer, ("judge_id", "task_id", "output_id", "left", "answers"), cells)
    stored.note_change(judge)


def answers_of(verdicts: list[Verdict], tasks: dict[Unit, int], outputs: dict[Unit, int]) -> Iterator[Row]:
    given: defaultdict[tuple[Unit, int], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for verdict in verdicts:
        given[verdict.unit, verdict.left][verdict.key].append(verdict.value)
    for (unit, left), by_key in given.items():
        if unit.is_pair:
            votes = {key: one_vote(values) for key, values in by_key.items()}
            yield Row(tasks[unit], None, left, votes)
        else:
            scores = {key: [None if math.isnan(one) else one for one in values] for key, values in by_key.items()}
            yield Row(None, outputs[unit], 0, scores)


def one_vote(values: list[float]) -> float | None:
    if not (readable := [value for value in values if not math.isnan(value)]):
        return None
    return fmean(readable) if is_steady(readable) else 0


def take_over_earlier(judge: Judge, rows: list[Row]) -> int:
    """Moves into `rows` the earlier answers about the same things that they do not replace, and counts those they do.

    An answer in one order leaves that in the other. One with no order replaces both, and is replaced by either.
    """
    new: defaultdict[tuple[int | None, int | None], dict[int, Row]] = defaultdict(dict)
    for row in rows:
        new[row.task, row.output][row.left] = row
    given, replaced = {(row.task, row.output, row.left): set(row.answers) for row in rows}, 0
    for old in map(Row._make, judge.answers.values_list(*Row._fields)):
        if (about := (old.task, old.output)) not in new:
            continue
        orders = [left for left in (-1, 0, 1) if left == old.left or 0 in (left, old.left)]
        kept = {k: v for k, v in old.answers.items() if not any(k in given.get((*about, one), ()) for one in orders)}
        replaced += len(old.answers) - len(kept)
        if old.left in new[about]:
            new[about][old.left].answers.update(kept)
        elif kept:
            rows.append(old._replace(answers=kept))
    return replaced
