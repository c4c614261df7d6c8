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
from groundhog_common.errors import InputError
from groundhog_common.text import listed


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
    draft = Draft(study, list(systems.values()), tasks, list(sampled.values()), rest, display, size)
    if all(task.identical for task in tasks):
        check_some_differ(outputs, all_were_drawn=len(tasks) == sampling.possible_tasks(outputs))
    return draft


def check_some_differ(outputs: Outputs, *, all_were_drawn: bool) -> None:
    if all_were_drawn or all(len(set(entry.replies.values())) == 1 for entry in outputs.usable()):
        problem = "The two replies of every pair are identical, so there is nothing to compare."
        if outputs.unused:
            problem += (
                f" These columns are not used as replies: {listed(outputs.unused, 12)}. If one of them has the "
                "replies, give it the role response, in the preview or with --column NAME=response."
            )
        raise InputError(problem)


def rows_for(entry: Entry, study: Study, systems: Mapping[str, System]) -> ItemRows:
    item = Item(study=study, key=entry.key, dialogue=entry.thread, turns=(), answers=0)
    item.title, item.grounding, item.reference = entry.title, entry.grounding, entry.reference
    item.tags = entry.tags
    if context := entry.shared_context:
        item.turns, item.answers, item.speaker = context.turns, context.answers, context.speaker
    outputs = {name: Output.of(reply, item, systems[name]) for name, reply in entry.replies.items() if name in systems}
    return ItemRows(item, outputs)
