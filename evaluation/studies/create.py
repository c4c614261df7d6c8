"""Makes a study from outputs."""

from collections.abc import Mapping
from typing import Any

from evaluation.importing.items import Entry, Outputs
from evaluation.importing.report import report
from evaluation.models import Item, Output, Study, System, Task
from evaluation.questions.presets import DEFAULT, preset
from evaluation.questions.rubric import Rubric
from evaluation.studies import drafts, sampling, shown_texts
from evaluation.studies.drafts import Draft, ItemRows
from evaluation.studies.rubrics import missing_part


def create_study(
    name: str, outputs: Outputs, size: int | None = None, rubric: Rubric | None = None, **options: Any
) -> Study:
    """`outputs` were gathered for this rubric."""
    drafts.check_name_is_free(name)
    return drafts.store(draft_study(name, outputs, size, rubric, **options))


def draft_study(
    name: str, outputs: Outputs, size: int | None = None, rubric: Rubric | None = None, **options: Any
) -> Draft:
    rubric = rubric or preset(DEFAULT)
    assert outputs.per_task == rubric.outputs
    study = Study(name=name, report=report(outputs), rubric_fields=rubric.as_dict(), **options)
    study.hide = shown_texts.checked_words(study.hide)
    matches = sampling.choose_tasks(outputs, size, study.seed)
    names = sorted({name for match in matches for name in match.systems})
    systems = {name: System(study=study, name=name, source=outputs.systems[name]) for name in names}

    sampled: dict[str, ItemRows] = {}
    tasks = []
    for position, match in enumerate(matches):
        if match.entry.key not in sampled:
            sampled[match.entry.key] = rows_for(match.entry, study, systems)
        item, by_system = sampled[match.entry.key]
        b = None if match.system_b is None else by_system[match.system_b]
        tasks.append(Task(study=study, position=position, item=item, a=by_system[match.system_a], b=b))
    items = [rows.item for rows in sampled.values()]
    study.report += [missing_part(part) for part in rubric.show if not any(getattr(item, part) for item in items)]

    whole = drafts.dialogues_needed_whole(tasks)
    for key, entry in outputs.entries.items():
        if entry.thread in whole and key not in sampled:
            sampled[key] = rows_for(entry, study, systems)
    rest = (rows_for(entry, study, systems) for key, entry in outputs.entries.items() if key not in sampled)
    display = shown_texts.display_for(outputs.systems, study.hide)
    return Draft(study, list(systems.values()), tasks, list(sampled.values()), rest, display, size)


def rows_for(entry: Entry, study: Study, systems: Mapping[str, System]) -> ItemRows:
    item = Item(study=study, key=entry.key, dialogue=entry.thread, turns=(), answers=0)
    item.title, item.grounding, item.reference = entry.title, entry.grounding, entry.reference
    if entry.context and not entry.own_histories:
        item.turns, item.answers, item.speaker = entry.context.turns, entry.context.answers, entry.context.speaker
    outputs = {name: Output.of(reply, item, systems[name]) for name, reply in entry.replies.items() if name in systems}
    return ItemRows(item, outputs)
