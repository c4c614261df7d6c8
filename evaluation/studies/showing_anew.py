"""What a new round changes in the texts that a study has stored.

The old texts in it are blinded again, with the new systems in mind: a difference in that would tell old from new.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evaluation.models import Item
from evaluation.studies.pool import Chosen
from evaluation.studies.shown_texts import ShownTexts


class Anew(NamedTuple):
    items: list[str]  # by key
    outputs: list[tuple[str, str]]  # by their item's key and their system
    before: list[dict[str, Any]]  # what raters had seen of those


def outputs_in(tasks: Sequence[Chosen]) -> dict[tuple[str, str], None]:
    return dict.fromkeys((key, system) for key, systems in tasks for system in systems)


def differences(new: Sequence[Chosen], old: Sequence[Chosen], stored: Mapping[str, Item], shown: ShownTexts) -> Anew:
    found, seen_items, seen_outputs = Anew([], [], []), {task.key for task in old}, outputs_in(old)
    keys = [key for key in dict.fromkeys(task.key for task in new) if key in stored]
    for key in keys:
        if (before := stored[key].shown) != shown.scene(shown.pool[key]):
            found.items.append(key)
            found.before.extend([{"id": key, "shown": vars(before)}] if key in seen_items else [])
    rows = {(key, one.system.name): one for key in keys for one in stored[key].outputs.all() if one.system}
    for key, system in outputs_in(new):
        if (row := rows.get((key, system))) and row.shown_content != shown.content(shown.pool[key], system):
            found.outputs.append((key, system))
            if (key, system) in seen_outputs:
                found.before.append({"id": key, "system": system, "shown": row.shown})
    return found
