"""Stores the judges' verdicts and the metrics' scores that a file has."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from evaluation.collecting import places
from evaluation.importing.choices import Choices
from evaluation.importing.judges.read import read_judges
from evaluation.judges import stored
from evaluation.models import Judge, JudgeAnswer, Study
from evaluation.stats.design import Design
from evaluation.stats.judges import is_steady
from evaluation.stats.verdicts import Panelist, Unit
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
    panel, notes = read_judges(file, choices, design, tasks.keys() | outputs.keys(), name)
    said = []
    with places.locked(pk=study.pk) as study:
        for panelist in panel:
            judge = stored.judge_named(study, panelist.name, {"kind": stored.FILE})
            rows = list(answers_of(judge, panelist, tasks, outputs))
            replaced = remove_earlier(judge, rows)
            insert(rows)
            stored.note_change(judge)
            earlier = f", in place of {replaced:,} earlier" if replaced else ""
            said.append(f"{judge.name}: stored {counted(len(rows), 'answer')}{earlier}.")
    return [*said, *notes]


def answers_of(
    judge: Judge, panelist: Panelist, tasks: dict[Unit, int], outputs: dict[Unit, int]
) -> Iterator[JudgeAnswer]:
    given: defaultdict[tuple[Unit, int], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for verdict in panelist.verdicts:
        given[verdict.unit, verdict.left][verdict.key].append(verdict.value)
    for (unit, left), by_key in given.items():
        if unit.is_pair:
            votes = {key: fmean(values) if is_steady(values) else 0 for key, values in by_key.items()}
            yield JudgeAnswer(judge=judge, task_id=tasks[unit], left=left, answers=votes)
        else:
            yield JudgeAnswer(judge=judge, output_id=outputs[unit], answers=by_key)


def remove_earlier(judge: Judge, rows: list[JudgeAnswer]) -> int:
    about = {(row.task_id, row.output_id) for row in rows}
    earlier = [pk for pk, *unit in judge.answers.values_list("pk", "task", "output") if tuple(unit) in about]
    for start in range(0, len(earlier), AT_A_TIME):
        JudgeAnswer.objects.filter(pk__in=earlier[start : start + AT_A_TIME]).delete()
    return len(earlier)
