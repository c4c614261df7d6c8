"""Which tasks a study has, and in which order."""

import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import comb
from typing import NamedTuple

from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from groundhog_common.errors import InputError
from groundhog_common.sampling import draw, spread_over_threads

FROM_RUNS = 250
FOR_SEVERAL_SYSTEMS = 2000
BUDGET_FOR_EACH_SYSTEM = 250  # in a study that finds the best
MOST_TASKS = 250_000


class Match(NamedTuple):
    entry: Entry
    system_a: str  # the earlier name by code point
    system_b: str | None = None

    @property
    def systems(self) -> tuple[str, ...]:
        return (self.system_a,) if self.system_b is None else (self.system_a, self.system_b)


def checked_size(outputs: Outputs, size: int | None, *, find_best: bool = False) -> int:
    if size is None and find_best:
        size = BUDGET_FOR_EACH_SYSTEM * len(outputs.systems)
    size = default_size(outputs) if size is None else size
    if not 1 <= size <= MOST_TASKS:
        raise InputError(f"A study has from 1 to {MOST_TASKS:,} {'pairs' if outputs.per_task == 2 else 'tasks'}.")
    return size


def choose_tasks(entries: Sequence[Entry], per_task: int, size: int, seed: int) -> list[Match]:
    return choose_pairs(entries, size, seed) if per_task == 2 else choose_outputs(entries, size, seed)


def possible_tasks(outputs: Outputs) -> int:
    return sum(comb(len(entry.replies), outputs.per_task) for entry in outputs.entries.values())


def default_size(outputs: Outputs) -> int:
    systems = len({system for entry in outputs.usable() for system in entry.replies})
    return usual_size(outputs, possible_tasks(outputs), systems)


def usual_size(outputs: Outputs, possible: int, systems: int) -> int:
    if any(source["source"] == "run" for source in outputs.systems.values()):
        return min(possible, FROM_RUNS if outputs.per_task == 2 else FROM_RUNS * systems)
    if outputs.per_task == 2 and systems > 2:
        return min(possible, FOR_SEVERAL_SYSTEMS)
    if possible > MOST_TASKS:
        noun = "pairs" if outputs.per_task == 2 else "tasks"
        raise InputError(
            f"These replies give {possible:,} {noun}, and a study may have up to {MOST_TASKS:,}. To rate a random "
            "sample, give its size (in the preview, with --size, or as `size` in the API); or split the file."
        )
    return possible


def choose_outputs(entries: Sequence[Entry], size: int, seed: int) -> list[Match]:
    """Equally many of each system, on the same items where they share them, and spread evenly over the order."""
    by_system: defaultdict[str, list[Match]] = defaultdict(list)
    for entry in spread_over_threads(entries, lambda entry: (entry.thread, entry.key), seed):
        for system in entry.replies:
            by_system[system].append(Match(entry, system))
    # Each has its place among its system's outputs, and a lot, so that the systems take their turns in no fixed order.
    drawn = [
        (place, draw(seed, system, match.entry.key), match)
        for system, matches in by_system.items()
        for place, match in enumerate(matches)
    ]
    chosen = sorted(drawn, key=lambda one: one[:2])[:size]
    counts = Counter(match.system_a for _, _, match in chosen)
    spread = [((place + 0.5) / counts[match.system_a], lot, match) for place, lot, match in chosen]
    return [match for _, _, match in sorted(spread, key=lambda one: one[:2])]


def choose_pairs(entries: Sequence[Entry], size: int, seed: int) -> list[Match]:
    shuffled = spread_over_threads(entries, lambda entry: (entry.thread, entry.key), seed)
    systems = sorted({system for entry in entries for system in entry.replies})
    if len(systems) > 2:
        random.Random(seed).shuffle(systems)
        return list(islice(balanced(shuffled, systems), size))
    # Dialogue by dialogue, so that each completes early; and earlier turns first, since a later item's context shows
    # the true reply to an earlier one.
    chosen = sorted(shuffled[:size], key=lambda e: (draw(seed, e.thread), len(e.context.turns) if e.context else 0))
    return [Match(entry, *systems) for entry in chosen]


def balanced(entries: Sequence[Entry], systems: list[str]) -> Iterator[Match]:
    """Every possible pair, in an order whose every start is balanced over pairs of systems, systems and items."""
    items, pairs = WaitingItems(entries), list(round_robin(systems))
    while pairs:
        met = []
        for a, b in pairs:
            if entry := items.take(a, b):
                met.append((a, b))
                yield Match(entry, a, b)
        pairs = met


class WaitingItems:
    """A queue, which an item joins again whenever it is used. No two systems pass the same place in it twice."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.queue: list[Entry | None] = []  # None where an item has left its place
        self.places_of: defaultdict[str, list[int]] = defaultdict(list)  # of each system's items
        self.passed: dict[tuple[str, str], int] = {}  # the last place at which the two took an item
        self.pairs_on: dict[str, set[tuple[str, str]]] = {}  # by the key of an item that has more to give
        for entry in entries:
            self.join(entry)

    def join(self, entry: Entry) -> None:
        place = len(self.queue)
        self.queue.append(entry)
        for system in entry.replies:
            self.places_of[system].append(place)

    def take(self, a: str, b: str) -> Entry | None:
        """The first that the two can still meet on."""
        places = min(self.places_of[a], self.places_of[b], key=len)
        del places[: next((n for n, place in enumerate(places) if self.queue[place]), len(places))]
        for n in range(bisect(places, self.passed.get((a, b), -1)), len(places)):
            entry = self.queue[places[n]]
            if entry and a in entry.replies and b in entry.replies and (a, b) not in self.pairs_on.get(entry.key, ()):
                self.passed[a, b], self.queue[places[n]] = places[n], None
                used = self.pairs_on.pop(entry.key, set())
                used.add((a, b))
                if len(used) < comb(len(entry.replies), 2):
                    self.pairs_on[entry.key] = used
                    self.join(entry)
                return entry
        return None


def round_robin(systems: list[str]) -> Iterator[tuple[str, str]]:
    """A tournament's schedule: in each round, each system plays once."""
    seats: list[str | None] = [*systems, *[None] * (len(systems) % 2)]
    for _ in range(len(seats) - 1):
        for a, b in zip(seats[: len(seats) // 2], reversed(seats), strict=False):
            if a is not None and b is not None:
                yield min(a, b), max(a, b)
        seats.insert(1, seats.pop())
