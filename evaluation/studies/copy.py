"""Makes a study from another."""

from collections.abc import Mapping, Sequence

from evaluation.models import Item, Output, Study, System, Task, TaskKind
from evaluation.studies import drafts, practice, shown_texts
from evaluation.studies.drafts import Draft, ItemRows
from evaluation.studies.options import OPTIONS
from groundhog_common.errors import InputError
from groundhog_common.web.paging import in_chunks


def copy_study(original: Study, name: str, size: int | None = None, hide: Sequence[str] = ()) -> Study:
    """The same settings, rubric, pool and first `size` tasks, with no raters or ratings. `hide` adds words to hide."""
    if size is not None and size < 1:
        raise InputError(f"A copy needs at least one {original.rubric.task_noun}.")
    drafts.check_name_is_free(name)
    settings = {field: getattr(original, field) for field in (*OPTIONS, "seed", "rubric_fields")}
    words = shown_texts.checked_words([*original.hide, *hide])
    study = Study(name=name, report=[f"Copied from {original.name}."], hide=words, **settings)

    main = original.tasks.filter(kind=TaskKind.MAIN).order_by("position")
    chosen = list(main.values_list("item", "a__system__name", "b__system__name")[:size])
    sources = original.sources()
    names = sorted({name for _, a, b in chosen for name in (a, b) if name is not None})
    systems = {name: System(study=study, name=name, source=sources[name]) for name in names}
    items = in_chunks(original.items.filter(practice=False).prefetch_related("outputs__system"))
    pool = {item.pk: copied_rows(item, study, systems) for item in items}

    tasks = []
    for position, (pk, a, b) in enumerate(chosen):
        item, by_system = pool[pk]
        tasks.append(Task(study=study, position=position, item=item, a=by_system[a], b=by_system.get(b)))
    sampled = [pool.pop(pk) for pk in dict.fromkeys(pk for pk, _, _ in chosen)]
    whole = drafts.dialogues_needed_whole(tasks)
    sampled += [pool.pop(pk) for pk, rows in list(pool.items()) if rows.item.dialogue in whole]
    display = shown_texts.display_for(sources, words)
    study = drafts.store(Draft(study, list(systems.values()), tasks, sampled, pool.values(), display, size))
    practice.copy_practice(original, study)
    return study


def copied_rows(item: Item, study: Study, systems: Mapping[str, System]) -> ItemRows:
    copy = Item(study=study, key=item.key, dialogue=item.dialogue, tags=item.tags, **vars(item.exact))
    outputs = {
        output.system.name: Output.of(output.content, copy, systems[output.system.name])
        for output in item.outputs.all()
        if output.system and output.system.name in systems
    }
    return ItemRows(copy, outputs)
