"""Seeded orders that depend on ids alone, never on the order of a file."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def draw(*parts: object) -> int:
    """A 63-bit number that is fixed by its arguments and otherwise looks random."""
    digest = hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def drawn_id(*parts: object) -> str:
    """An id for what has none but its text."""
    return f"{draw(*parts):016x}"


def spread_over_threads(entries: Iterable[T], key: Callable[[T], tuple[str, str]], seed: int) -> list[T]:
    """A shuffle that takes one entry from each thread before a second from any. `key` gives (thread, id)."""
    threads: defaultdict[str, list[T]] = defaultdict(list)
    for entry in entries:
        threads[key(entry)[0]].append(entry)
    laps: defaultdict[int, list[T]] = defaultdict(list)
    for thread in sorted(threads, key=lambda thread: draw(seed, thread)):
        members = threads.pop(thread)
        if len(members) > 1:
            members.sort(key=lambda member: draw(seed, *key(member)))
        for lap, entry in enumerate(members):
            laps[lap].append(entry)
    return [entry for lap in laps.values() for entry in lap]
