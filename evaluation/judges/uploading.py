"""Stores the judges' verdicts and the metrics' scores that a file has."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from evaluation.collecting import places
from evaluation.importing.choices import Choices
from evaluation.importing.judges.matching import Units
from evaluation.importing.judges.read import read_judges
from evaluation.judges import stored
from evaluation.models import Judge, JudgeAnswer, Study
from evaluation.stats.design import Design
from evaluation.stats.judges import is_steady
from evaluation.stats.verdicts import Unit, Verdict
from evaluation.studies.drafts import insert
from groundhog_common.files import File
from groundhog_common.text import counted

AT_A_TIME = 500


def upload(study: Study, design: Design, file: File, choices: Choices, name: str = "") -> list[str]:
    """Returns what to tell the admin. A judge that the study has keeps its answers on all that the file leaves out."""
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
    said = []
    with places.locked(pk=study.pk) as study:
        for judge_name, verdicts in panel.items():
            judge = stored.judge_named(study, judge_name, {"kind": stored.FILE})
            rows = list(answers_of(judge, verdicts, tasks, outputs))
            count = sum(len(row.answers) for row in rows)
            replaced = take_over_earlier(judge, rows)
            insert(rows)
            stored.note_change(judge)
            earlier = f", in place of {replaced:,} earlier" if replaced else ""
            said.append(f"{judge.name}: stored {counted(count, 'answer')}{earlier}.")
    return [*said, *notes]


def answers_of(
    judge: Judge, verdicts: list[Verdict], tasks: dict[Unit, int], outputs: dict[Unit, int]
) -> Iterator[JudgeAnswer]:
    given: defaultdict[tuple[Unit, int], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for verdict in verdicts:
        given[verdict.unit, verdict.left][verdict.key].append(verdict.value)
    for (unit, left), by_key in given.items():
        if unit.is_pair:
            votes = {key: one_vote(values) for key, values in by_key.items()}
            yield JudgeAnswer(judge=judge, task_id=tasks[unit], left=left, answers=votes)
        else:
            scores = {key: [None if math.isnan(one) else one for one in values] for key, values in by_key.items()}
            yield JudgeAnswer(judge=judge, output_id=outputs[unit], answers=scores)


def one_vote(values: list[float]) -> float | None:
    if not (readable := [value for value in values if not math.isnan(value)]):
        return None
    return fmean(readable) if is_steady(readable) else 0


def take_over_earlier(judge: Judge, rows: list[JudgeAnswer]) -> int:
    """Moves into `rows` the earlier answers about the same things that they do not replace, and counts those they do.

    An answer in one order leaves that in the other. One with no order replaces both, and is replaced by either.
    """
    new: defaultdict[tuple[int | None, int | None], dict[int, JudgeAnswer]] = defaultdict(dict)
    for row in rows:
        new[row.task_id, row.output_id][row.left] = row
    earlier, replaced = [one for one in judge.answers.all() if (one.task_id, one.output_id) in new], 0
    given = {(row.task_id, row.output_id, row.left): set(row.answers) for row in rows}
    for old in earlier:
        about = old.task_id, old.output_id
        orders = [left for left in (-1, 0, 1) if left == old.left or 0 in (left, old.left)]
        kept = {k: v for k, v in old.answers.items() if not any(k in given.get((*about, one), ()) for one in orders)}
        replaced += len(old.answers) - len(kept)
        if old.left in new[about]:
            new[about][old.left].answers |= kept
        elif kept:
            rows.append(JudgeAnswer(judge=judge, task_id=old.task_id, left=old.left, answers=kept))
    for start in range(0, len(earlier), AT_A_TIME):
        JudgeAnswer.objects.filter(pk__in=[one.pk for one in earlier[start : start + AT_A_TIME]]).delete()
    return replaced
