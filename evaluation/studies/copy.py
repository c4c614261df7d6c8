"""Makes a study from another."""

from collections.abc import Sequence

from evaluation.models import Study, System, TaskKind
from evaluation.studies import drafts, links, practice, shown_texts
from evaluation.studies.drafts import Draft
from evaluation.studies.options import OPTIONS
from evaluation.studies.pool import Pooled, stored_tasks
from groundhog_common.errors import InputError
from groundhog_common.web.paging import in_chunks


def copy_study(original: Study, name: str, size: int | None = None, hide: Sequence[str] = ()) -> Study:
    """The same settings, rubric, pool and first `size` tasks, with no raters or ratings. `hide` adds words to hide."""
    if size is not None and size < 1:
        raise InputError(f"A copy needs at least one {original.rubric.task_noun}.")
    drafts.check_name_is_free(name)
    settings = {field: getattr(original, field) for field in (*OPTIONS, "seed", "find_best", "rubric_fields")}
    words = shown_texts.checked_words([*original.hide, *hide])
    study = Study(name=name, report=[f"Copied from {original.name}."], hide=words, **settings)

    main = original.tasks.filter(kind=TaskKind.MAIN).order_by("position")
    tasks = stored_tasks(main[:size])
    sources = original.sources()
    names = sorted(sources if study.find_best else {name for task in tasks for name in task.systems})
    study.stop_when_decided &= len(names) == 2  # a later round may have brought a third
    systems = [System(study=study, name=name, source=sources[name]) for name in names]
    items = in_chunks(original.items.filter(practice=False).prefetch_related("outputs__system"))
    pool = {item.key: Pooled.of_item(item, names) for item in items}
    drawn_from = list(original.items.exclude(position=None).order_by("position").values_list("key", flat=True))
    display = shown_texts.display_for(sources, words)
    study = drafts.store(Draft(study, systems, pool, tasks, drawn_from, display, size))
    practice.copy_practice(original, study)
    links.copy_link(original, study)
    return study
