"""Makes a study from outputs."""

from typing import Any

from evaluation.importing.items import Outputs
from evaluation.importing.report import report
from evaluation.models import Study, System
from evaluation.questions.presets import DEFAULT, preset
from evaluation.questions.rubric import Rubric
from evaluation.studies import contests, drafts, sampling, shown_texts
from evaluation.studies.drafts import Draft
from evaluation.studies.pool import PoolOfEntries, chosen_from
from evaluation.studies.rubrics import missing_part
from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.text import listed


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
    systems = [System(study=study, name=name, source=outputs.systems[name]) for name in names]
    used = [*drawn_from, *(match.entry for match in matches)]
    study.report += [missing_part(part) for part in rubric.show if not any(getattr(entry, part) for entry in used)]
    tasks, display = chosen_from(matches), shown_texts.display_for(outputs.systems, study.hide)
    del matches, used
    pool, keys = PoolOfEntries(outputs.entries, names), [entry.key for entry in drawn_from]
    draft = Draft(study, systems, pool, tasks, keys, display, size)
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
