"""Sets up a study that finds the best: the items that it draws from, and who can meet on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, count

import numpy as np

from evaluation.importing.entry import Entry
from evaluation.stats.best import log_evidence, threshold
from evaluation.studies.pool import Chosen, Pool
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


def every_output(pool: Pool, drawn_from: Iterable[str]) -> Iterator[Chosen]:
    """These tasks get every text of a contest ready for raters, so that none is worked on while one waits."""
    for key in drawn_from:
        names = list(pool[key].contents)
        yield from (Chosen(key, (names[0], other)) for other in names[1:])


def meetings_on(pool: Pool, drawn_from: Iterable[str]) -> Counter[tuple[str, str]]:
    """How many each two systems can have."""
    possible: Counter[tuple[str, str]] = Counter()
    for names, times in Counter(tuple(sorted(pool[key].contents)) for key in drawn_from).items():
        possible.update(dict.fromkeys(combinations(names, 2), times))
    return possible
