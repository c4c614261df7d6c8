"""Sets up a study that finds the best: the items that it draws from, and who can meet on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, count

import numpy as np

from evaluation.importing.entry import Entry
from evaluation.models import Matchup, Study, System, Task
from evaluation.stats.best import log_evidence, threshold
from evaluation.studies.pool import ItemRows
from groundhog_common.errors import InputError
from groundhog_common.sampling import draw, spread_over_threads


def entries_to_draw_from(entries: Sequence[Entry], budget: int, seed: int) -> list[Entry]:
    """Shuffled. A dialogue is one bet, so no two systems have two items of one; nor more than the budget can use."""
    kept_of: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
    times: Counter[frozenset[str]] = Counter()
    chosen = []
    shuffled = spread_over_threads(entries, lambda entry: (entry.thread, entry.key), seed)
    for entry in sorted(shuffled, key=lambda entry: -len(entry.replies)):
        systems = frozenset(entry.replies)
        if times[systems] < budget and all(len(systems & other) < 2 for other in kept_of[entry.thread]):
            kept_of[entry.thread].append(systems)
            times[systems] += 1
            chosen.append(entry)
    return sorted(chosen, key=lambda entry: draw(seed, "contest", entry.key))


def fewest_losses(systems: int) -> int:
    """That can put a system out."""
    return next(wins for wins in count(1) if log_evidence(np.ones(wins)) >= math.log(threshold(systems)))


def check_can_drop_one(entries: Sequence[Entry], systems: int) -> None:
    needed = fewest_losses(systems)
    if (dialogues := len({entry.thread for entry in entries})) < needed:
        raise InputError(
            f"Among {systems} systems, one is dropped after {needed} straight losses at the soonest, each on another "
            f"dialogue. These files have {dialogues}, so finding the best would never end. Make an ordinary study."
        )


def drawn_from(sampled: Sequence[ItemRows]) -> list[ItemRows]:
    return [rows for rows in sampled if rows.item.position is not None]


def tasks_for_every_output(sampled: Sequence[ItemRows]) -> list[Task]:
    """They are never stored. They get every text ready for raters, so that none is worked on while one waits."""
    return [
        Task(item=item, a=first, b=other)
        for item, outputs in drawn_from(sampled)
        for first, *others in [list(outputs.values())]
        for other in others
    ]


def meetings_on(items: Sequence[ItemRows]) -> Counter[tuple[str, str]]:
    """How many each two systems can have."""
    possible: Counter[tuple[str, str]] = Counter()
    for names, times in Counter(tuple(sorted(rows.outputs)) for rows in items).items():
        possible.update(dict.fromkeys(combinations(names, 2), times))
    return possible


def matchups_for(
    study: Study, systems: Sequence[System], possible: Counter[tuple[str, str]], items: int
) -> list[Matchup]:
    """Each starts somewhere else. Otherwise the leader's reply would come again and again, and give it away."""
    named = {system.name: system for system in systems}
    return [
        Matchup(study=study, a=named[a], b=named[b], possible=times, lap=items, start=draw(study.seed, a, b) % items)
        for (a, b), times in possible.items()
    ]
