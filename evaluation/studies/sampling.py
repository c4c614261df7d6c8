"""Which pairs a study has, and in which order."""

import random
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import comb
from typing import NamedTuple

from evaluation.importing.items import Entry
from groundhog_common.errors import InputError
from groundhog_common.sampling import draw, spread_over_threads

FROM_RUNS = 250
FOR_SEVERAL_SYSTEMS = 2000
MOST_PAIRS = 250_000


class Match(NamedTuple):
    entry: Entry
    system_a: str  # the earlier name by code point
    system_b: str


def possible_pairs(entries: Sequence[Entry]) -> int:
    return sum(comb(len(entry.replies), 2) for entry in entries)


def default_size(entries: Sequence[Entry], *, from_runs: bool) -> int:
    possible = possible_pairs(entries)
    if from_runs:
        return min(possible, FROM_RUNS)
    if len({system for entry in entries for system in entry.replies}) > 2:
        return min(possible, FOR_SEVERAL_SYSTEMS)
    if possible > MOST_PAIRS:
        raise InputError(
            f"These replies give {possible:,} pairs, and a study may have up to {MOST_PAIRS:,}. To rate a random "
            "sample, give its size (Pairs in the preview, --size, or `size` in the API); or split the file."
        )
    return possible


def choose_pairs(entries: Sequence[Entry], size: int, seed: int) -> list[Match]:
    if not 1 <= size <= MOST_PAIRS:
        raise InputError(f"A study has from 1 to {MOST_PAIRS:,} pairs.")
    shuffled = spread_over_threads(entries, lambda entry: (entry.thread, entry.key), seed)
    systems = sorted({system for entry in entries for system in entry.replies})
    random.Random(seed).shuffle(systems)
    matches = list(islice(balanced(shuffled, systems), size))
    if len(systems) == 2:
        # Dialogue by dialogue, so that each completes early; and earlier turns first, since a later item's
        # context shows the true reply to an earlier one.
        matches.sort(key=lambda m: (draw(seed, m.entry.thread), len(m.entry.context.turns) if m.entry.context else 0))
    return matches


def balanced(entries: Sequence[Entry], systems: list[str]) -> Iterator[Match]:
    """Every possible pair, in an order whose every start is balanced over pairs of systems, systems and items."""
    answered = {system: {entry.key for entry in entries if system in entry.replies} for system in systems}
    unused = {(a, b): len(answered[a] & answered[b]) for a, b in round_robin(systems)}
    least_recent = OrderedDict((entry.key, entry) for entry in entries)
    used: set[tuple[str, str, str]] = set()
    uses: Counter[str] = Counter()
    while unused := {pair: count for pair, count in unused.items() if count}:
        for a, b in unused:
            entry = next(
                e for e in least_recent.values() if a in e.replies and b in e.replies and (e.key, a, b) not in used
            )
            used.add((entry.key, a, b))
            unused[a, b] -= 1
            uses[entry.key] += 1
            least_recent.move_to_end(entry.key)
            if uses[entry.key] == comb(len(entry.replies), 2):
                del least_recent[entry.key]
            yield Match(entry, a, b)


def round_robin(systems: list[str]) -> Iterator[tuple[str, str]]:
    """A tournament's schedule: in each round, each system plays once."""
    seats: list[str | None] = [*systems, *[None] * (len(systems) % 2)]
    for _ in range(len(seats) - 1):
        for a, b in zip(seats[: len(seats) // 2], reversed(seats), strict=False):
            if a is not None and b is not None:
                yield min(a, b), max(a, b)
        seats.insert(1, seats.pop())
