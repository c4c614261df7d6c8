"""Gives a study that finds the best further systems, items or budget. Its evidence holds at any time, so it goes on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import cycle, islice
from typing import NamedTuple

from evaluation.collecting import contest
from evaluation.importing.items import Outputs
from evaluation.models import Item, Matchup, Study, System, Task
from evaluation.studies import contests, drafts
from evaluation.studies.pool import ItemRows
from evaluation.studies.sampling import BUDGET_FOR_EACH_SYSTEM, MOST_TASKS
from groundhog_common.errors import InputError
from groundhog_common.text import counted


class Growth(NamedTuple):
    drawn: list[Item]  # that the study now draws from too
    matchups: list[Matchup]  # the further meetings of each two systems, as if they were new
    stand_ins: list[Task]

    def sentence(self, budget: int) -> str:
        items = f"{counted(len(self.drawn), 'further dialogue')} to draw from, and " if self.drawn else ""
        return f"The contest goes on, with {items}a budget of {counted(budget + len(self.stand_ins), 'pair')}."


def grow(
    study: Study, outputs: Outputs, pool: Mapping[str, ItemRows], new_systems: Collection[System], size: int | None
) -> Growth:
    """`pool` has the new outputs too, unsaved. Nothing is saved here."""
    old = sorted(contests.drawn_from(list(pool.values())), key=lambda rows: rows.item.position or 0)
    systems = [*study.systems.all(), *new_systems]
    usual = BUDGET_FOR_EACH_SYSTEM * len(systems) - study.task_count
    more = max(usual, BUDGET_FOR_EACH_SYSTEM * len(new_systems)) if size is None else size
    if not (size is None or 1 <= size <= MOST_TASKS - study.task_count):
        raise InputError(f"Add at least 1 pair to the budget, which may be up to {MOST_TASKS:,} in all.")
    had = {rows.item.dialogue for rows in old}
    unused = [entry for entry in outputs.usable() if entry.thread not in had]
    drawn = [pool[entry.key] for entry in contests.entries_to_draw_from(unused, study.task_count + more, study.seed)]
    for position, rows in enumerate(drawn, len(old)):
        rows.item.position = position

    keep_one_item_a_dialogue(old)
    in_all = contests.meetings_on([*old, *drawn])
    before = Counter({(a, b): count for a, b, count in study.matchups.values_list("a__name", "b__name", "possible")})
    possible, room = in_all - before, in_all.total() - study.task_count
    count = min(more, room, MOST_TASKS - study.task_count)
    if new_systems:
        check_can_be_dropped(study, in_all, new_systems)
    else:
        check_can_go_on(study, in_all)
    if count <= 0 and not possible:
        raise InputError("There is nothing to add to the study: its budget already covers all of its dialogues.")
    likenesses = islice(cycle(contests.tasks_for_every_output([*old, *drawn])), max(count, 0))
    stand_ins = [Task(study=study, item=one.item, a=one.a, b=one.b, stand_in=True) for one in likenesses]
    matchups = contests.matchups_for(study, systems, possible, len(old) + len(drawn))
    return Growth([rows.item for rows in drawn], matchups, stand_ins)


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


def keep_one_item_a_dialogue(old: list[ItemRows]) -> None:
    """With new outputs on two items of one dialogue, two systems could meet twice on it."""
    by_dialogue = defaultdict(list)
    for item, by_system in old:
        by_dialogue[item.dialogue].append(by_system)
    for items in by_dialogue.values():
        for outputs in reversed(items):
            for name in [name for name, output in outputs.items() if output.pk is None]:
                if any(
                    name in other and len(other.keys() & outputs.keys()) > 1 for other in items if other is not outputs
                ):
                    del outputs[name]


def store(study: Study, growth: Growth) -> None:
    """Under the study's lock, once the texts are stored."""
    known = {(one.a_id, one.b_id): one for one in study.matchups.all()}
    for more in growth.matchups:
        if old := known.get((more.a.pk, more.b.pk)):
            old.possible += more.possible
    Matchup.objects.bulk_update(known.values(), ["possible"], batch_size=200)
    drafts.insert([one for one in growth.matchups if (one.a.pk, one.b.pk) not in known])
    first_round = study.rounds.get(number=1)  # any stand-in may become any pair, so all are of one round
    drafts.append_tasks(study, growth.stand_ins, first_round)
