"""How many ratings each of a round's tasks needs."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from evaluation.models import Study


def rated_twice(study: Study, tasks: int) -> int:
    return math.ceil(tasks * study.percent_twice / 100)


def places_in(study: Study, tasks: int) -> int:
    return tasks * study.ratings_per_pair + rated_twice(study, tasks)


def places_for(
    study: Study, positions: Sequence[int], dialogues: Sequence[str], systems: Sequence[Hashable]
) -> Iterator[tuple[int, int]]:
    """Each task's `needed` and `planned`, from its position in the round, its dialogue and its systems."""
    twice = set(random.Random(study.seed).sample(range(len(positions)), rated_twice(study, len(positions))))
    needed = [study.ratings_per_pair + (position in twice) for position in positions]
    if study.find_best:  # two systems meet once on a dialogue, whatever the stand-ins are
        return zip(needed, needed, strict=True)
    planned: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for dialogue, both, places in zip(dialogues, systems, needed, strict=True):
        planned[both][dialogue] += places
    return zip(
        needed, (planned[both][dialogue] for dialogue, both in zip(dialogues, systems, strict=True)), strict=True
    )
