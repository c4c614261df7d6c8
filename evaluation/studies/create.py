"""Makes a study from outputs."""

from typing import Any

from evaluation.importing.content import Context
from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from evaluation.importing.report import report
from evaluation.models import Study, System, Task
from evaluation.questions.presets import DEFAULT, preset
from evaluation.questions.rubric import Rubric
from evaluation.studies import contests, drafts, sampling, shown_texts
from evaluation.studies.drafts import Draft
from evaluation.studies.pool import ItemRows, Pooled
from evaluation.studies.rubrics import missing_part
from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.text import listed

NO_CONTEXT = Context((), 0)


def create_study(
    name: str, outputs: Outputs, size: int | None = None, rubric: Rubric | None = None, **options: Any
) -> Study:
    """`outputs` were gathered for this rubric."""
    drafts.check_name_is_free(name)
    return drafts.store(draft_study(name, outputs, size, rubric, **options))


@collection_paused()
def draft_study(
    name: str, outputs: Outputs, size: int | None = None, rubric: Rubric | None = None, **options: Any
) -> Draft:
    rubric = rubric or preset(DEFAULT)
    assert outputs.per_task == rubric.outputs
    study = Study(name=name, report=report(outputs), rubric_fields=rubric.as_dict(), **options)
    study.hide = shown_texts.checked_words(study.hide)
    entries, planned = outputs.usable(), sampling.checked_size(outputs, size, find_best=study.find_best)
    drawn_from = contests.entries_to_draw_from(entries, planned, study.seed) if study.find_best else []
    matches = sampling.choose_tasks(drawn_from or entries, outputs.per_task, planned, study.seed)
    check_some_differ(outputs)
    names = sorted({name for match in matches for name in match.systems}.union(*(one.replies for one in drawn_from)))
    systems = {name: System(study=study, name=name, source=outputs.systems[name]) for name in names}

    sampled: dict[str, ItemRows] = {}
    for position, entry in enumerate(drawn_from):
        sampled[entry.key] = pooled(entry).as_rows(study, systems)
        sampled[entry.key].item.position = position
    tasks = []
    for position, match in enumerate(matches):
        if match.entry.key not in sampled:
            sampled[match.entry.key] = pooled(match.entry).as_rows(study, systems)
        item, by_system = sampled[match.entry.key]
        b = None if match.system_b is None else by_system[match.system_b]
        tasks.append(Task(study=study, position=position, item=item, a=by_system[match.system_a], b=b))
    items = [rows.item for rows in sampled.values()]
    study.report += [missing_part(part) for part in rubric.show if not any(getattr(item, part) for item in items)]

    whole = drafts.dialogues_needed_whole(tasks)
    for key, entry in outputs.entries.items():
        if entry.thread in whole and key not in sampled:
            sampled[key] = pooled(entry).as_rows(study, systems)
    rest = (pooled(entry) for key, entry in outputs.entries.items() if key not in sampled)
    display = shown_texts.display_for(outputs.systems, study.hide)
    draft = Draft(study, list(systems.values()), tasks, list(sampled.values()), rest, display, size)
    if study.find_best:
        contests.check_can_drop_one(entries, len(systems))
    return draft


def check_some_differ(outputs: Outputs) -> None:
    paired = (entry for entry in outputs.entries.values() if len(entry.replies) > 1)
    if outputs.per_task == 2 and all(len(set(entry.replies.values())) == 1 for entry in paired):
        problem = "The two replies of every pair are identical, so there is nothing to compare."
        if outputs.unused:
            problem += (
                f" These columns are not used as replies: {listed(outputs.unused, 12)}. If one of them has the "
                "replies, give it the role response, in the preview or with --column NAME=response."
            )
        raise InputError(problem)


def pooled(entry: Entry) -> Pooled:
    context = entry.shared_context or NO_CONTEXT
    documents = (entry.title, entry.grounding, entry.reference)
    thread = (context.answers, context.speaker, context.turns)
    return Pooled(entry.key, entry.thread, *documents, *thread, entry.tags, entry.replies)
