"""Gives a study that finds the best further systems, items or budget. Its evidence holds at any time, so it goes on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import cycle, islice
from typing import NamedTuple

from evaluation.collecting import contest
from evaluation.importing.items import Outputs
from evaluation.models import Item, Study, System
from evaluation.studies import contests
from evaluation.studies.pool import Chosen, Pool, Pooled, systems_of
from evaluation.studies.sampling import BUDGET_FOR_EACH_SYSTEM, MOST_TASKS
from groundhog_common.errors import InputError
from groundhog_common.text import counted


class Growth(NamedTuple):
    drawn: list[str]  # the keys of the items that the study now draws from too
    meetings: Counter[tuple[str, str]]  # how many more each two systems can have
    stand_ins: list[Chosen]

    def sentence(self, budget: int) -> str:
        items = f"{counted(len(self.drawn), 'further dialogue')} to draw from, and " if self.drawn else ""
        return f"The contest goes on, with {items}a budget of {counted(budget + len(self.stand_ins), 'pair')}."


def grow(
    study: Study, outputs: Outputs, pool: Pool, stored: Mapping[str, Item], new_systems: list[System], size: int | None
) -> Growth:
    """`pool` has the new outputs too. Nothing is saved here."""
    old = drawn_from(stored.values())
    systems = [*study.systems.all(), *new_systems]
    usual = BUDGET_FOR_EACH_SYSTEM * len(systems) - study.task_count
    more = max(usual, BUDGET_FOR_EACH_SYSTEM * len(new_systems)) if size is None else size
    if not (size is None or 1 <= size <= MOST_TASKS - study.task_count):
        raise InputError(f"Add at least 1 pair to the budget, which may be up to {MOST_TASKS:,} in all.")
    had = {pool[key].dialogue for key in old}
    unused = [entry for entry in outputs.usable() if entry.thread not in had]
    drawn = [entry.key for entry in contests.entries_to_draw_from(unused, study.task_count + more, study.seed)]

    keep_one_item_a_dialogue([pool[key] for key in old], stored)
    in_all = contests.meetings_on(pool, [*old, *drawn])
    before = Counter({(a, b): count for a, b, count in study.matchups.values_list("a__name", "b__name", "possible")})
    possible, room = in_all - before, in_all.total() - study.task_count
    count = min(more, room, MOST_TASKS - study.task_count)
    if new_systems:
        check_can_be_dropped(study, in_all, new_systems)
    else:
        check_can_go_on(study, in_all)
    if count <= 0 and not possible:
        raise InputError("There is nothing to add to the study: its budget already covers all of its dialogues.")
    stand_ins = islice(cycle(contests.every_output(pool, [*old, *drawn])), max(count, 0))
    return Growth(drawn, possible, list(stand_ins))


def drawn_from(items: Iterable[Item]) -> list[str]:
    """Their keys, in the contest's order."""
    return [key for _, key in sorted((item.position, item.key) for item in items if item.position is not None)]


def check_can_be_dropped(study: Study, meetings: Counter[tuple[str, str]], new_systems: Collection[System]) -> None:
    needed = contests.fewest_losses(study.systems.count() + len(new_systems))
    for system in new_systems:
        if (most := max((times for pair, times in meetings.items() if system.name in pair), default=0)) < needed:
            raise InputError(
                f"{system.name} can meet another system on {counted(most, 'dialogue')} of this study, and it takes "
                f"{needed} to drop one. Give its replies to more of the study's items."
            )


def check_can_go_on(study: Study, meetings: Counter[tuple[str, str]]) -> None:
    standing, _ = contest.contest_of(study)
    names = list(study.systems.order_by("pk").values_list("name", flat=True))
    for (a, b), times in meetings.items():
        pair = names.index(a), names.index(b)
        standing.plan(*pair, standing.chosen[pair], times)
    if not standing.next_pair():
        raise InputError(
            "There is nothing to add: the systems that are still in have no dialogue left. Give more items."
        )


def keep_one_item_a_dialogue(old: list[Pooled], stored: Mapping[str, Item]) -> None:
    """With new outputs on two items of one dialogue, two systems could meet twice on it."""
    by_dialogue = defaultdict(list)
    for item in old:
        by_dialogue[item.dialogue].append(item)
    for items in by_dialogue.values():
        for item in reversed(items):
            own, others = item.contents, [other.contents for other in items if other is not item]
            for name in sorted(own.keys() - systems_of(stored[item.key])):
                if any(name in other and len(other.keys() & own.keys()) > 1 for other in others):
                    del own[name]
