"""Makes a study from another."""

from collections.abc import Sequence

from evaluation.models import Item, Study, System, Task, TaskKind
from evaluation.studies import drafts, links, practice, shown_texts
from evaluation.studies.drafts import Draft
from evaluation.studies.options import OPTIONS
from evaluation.studies.pool import Pooled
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
    chosen = list(main.values_list("item", "a__system__name", "b__system__name")[:size])
    sources = original.sources()
    names = sorted(sources if study.find_best else {name for _, *both in chosen for name in both if name is not None})
    study.stop_when_decided &= len(names) == 2  # a later round may have brought a third
    systems = {name: System(study=study, name=name, source=sources[name]) for name in names}
    items = in_chunks(original.items.filter(practice=False).prefetch_related("outputs__system"))
    pool = {item.pk: pooled(item) for item in items}
    drawn_from = dict(original.items.exclude(position=None).values_list("pk", "position"))
    used = dict.fromkeys([*drawn_from, *(pk for pk, _, _ in chosen)])
    sampled = {pk: pool.pop(pk).as_rows(study, systems) for pk in used}
    for pk, position in drawn_from.items():
        sampled[pk].item.position = position

    tasks = []
    for position, (pk, a, b) in enumerate(chosen):
        item, by_system = sampled[pk]
        tasks.append(Task(study=study, position=position, item=item, a=by_system[a], b=by_system.get(b)))
    whole = drafts.dialogues_needed_whole(tasks)
    sampled |= {pk: pool.pop(pk).as_rows(study, systems) for pk, one in list(pool.items()) if one.dialogue in whole}
    display = shown_texts.display_for(sources, words)
    draft = Draft(study, list(systems.values()), tasks, list(sampled.values()), pool.values(), display, size)
    study = drafts.store(draft)
    practice.copy_practice(original, study)
    links.copy_link(original, study)
    return study


def pooled(item: Item) -> Pooled:
    contents = {output.system.name: output.content for output in item.outputs.all() if output.system}
    return Pooled(key=item.key, dialogue=item.dialogue, tags=item.tags, contents=contents, **vars(item.exact))
