"""Gets a new round's texts ready for raters.

The old texts in it are blinded again, with the new systems in mind: a difference in that would tell old from new.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evaluation.display.texts import Display
from evaluation.models import Item, Output, Task
from evaluation.studies import drafts, shown_texts
from evaluation.studies.pool import ItemRows

Text = Item | Output


class Shown(NamedTuple):
    changed: list[Text]  # stored rows, to be saved
    before: list[dict[str, Any]]  # what raters had seen of those


def texts_of(tasks: Sequence[Task]) -> dict[int, Text]:
    """By identity, since unsaved rows have no id."""
    texts: list[Text] = [*(task.item for task in tasks), *(output for task in tasks for output in task.outputs)]
    return {id(text): text for text in texts}


def as_shown(text: Text) -> dict[str, Any]:
    if isinstance(text, Item):
        return {"id": text.key, "shown": vars(text.shown)}
    return {"id": text.item.key, "system": text.system.name if text.system else "", "shown": text.shown}


def show(new: Sequence[Task], old: Sequence[Task], pool: Mapping[str, ItemRows], display: Display) -> Shown:
    """`old` are unsaved likenesses of the study's tasks, over the same rows as `new`."""
    every, needed, seen = [*old, *new], texts_of(new), texts_of(old)
    before = {key: as_shown(text) for key, text in needed.items() if text.pk}
    keys, whole = {task.item.key for task in every}, drafts.dialogues_needed_whole(every)
    involved = [rows for key, rows in pool.items() if key in keys or rows.item.dialogue in whole]
    shown_texts.show_tasks(every, list(drafts.outputs_of(involved)), display)
    changed = [key for key in before if as_shown(needed[key]) != before[key]]
    return Shown([needed[key] for key in changed], [before[key] for key in changed if key in seen])
