"""Which tasks a study has, and in which order."""

import random
from collections import Counter, OrderedDict, defaultdict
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
    def systems(self) -> list[str]:
        return [self.system_a] if self.system_b is None else [self.system_a, self.system_b]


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
