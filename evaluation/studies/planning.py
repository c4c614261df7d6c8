"""How many ratings each of a round's tasks needs."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from evaluation.models import Study


def rated_twice(study: Study, tasks: int) -> int:
    return math.ceil(tasks * study.percent_twice / 100)


def places_in(study: Study, tasks: int) -> int:
    return tasks * study.ratings_per_pair + rated_twice(study, tasks)


def places_for(study: Study, meetings: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Each task's `needed` and `planned`. `meetings` has its dialogue together with its systems."""
    twice = set(random.Random(study.seed).sample(range(len(meetings)), rated_twice(study, len(meetings))))
    needed = [study.ratings_per_pair + (place in twice) for place in range(len(meetings))]
    if study.find_best:  # two systems meet once on a dialogue, whatever the stand-ins are
        return zip(needed, needed, strict=True)
    planned: Counter[Hashable] = Counter()
    for meeting, places in zip(meetings, needed, strict=True):
        planned[meeting] += places
    return zip(needed, [planned[meeting] for meeting in meetings], strict=True)
