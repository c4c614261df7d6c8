"""How many ratings each of a round's tasks needs."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from evaluation.models import Study


def rated_twice(study: Study, tasks: int) -> int:
    return math.ceil(tasks * study.percent_twice / 100)


def places_in(study: Study, tasks: int) -> int:
    return tasks * study.ratings_per_pair + rated_twice(study, tasks)


def places_for(study: Study, positions: Sequence[int], meetings: Iterable[Hashable]) -> Iterator[tuple[int, int]]:
    """Each task's `needed` and `planned`, from its position in the round, and its dialogue with its systems."""
    twice = set(random.Random(study.seed).sample(range(len(positions)), rated_twice(study, len(positions))))
    needed = [study.ratings_per_pair + (position in twice) for position in positions]
    if study.find_best:  # two systems meet once on a dialogue, whatever the stand-ins are
        return zip(needed, needed, strict=True)
    meetings, planned = list(meetings), Counter[Hashable]()
    for meeting, places in zip(meetings, needed, strict=True):
        planned[meeting] += places
    return zip(needed, [planned[meeting] for meeting in meetings], strict=True)
