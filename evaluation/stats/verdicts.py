"""Single answers, by a rater, a judge or a metric, in the one shape in which they are compared."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluation.stats.design import Design
from evaluation.stats.records import Rating

SCORE = ""  # in place of a question's key: a metric's score, which is about none of them


class Unit(NamedTuple):
    """A pair, with its systems in order by code point; or an output, with its system twice."""

    dialogue: str
    item: str
    system_a: str
    system_b: str

    @classmethod
    def of(cls, rating: Rating) -> "Unit":
        a, b = rating.system_a, rating.system_b
        return cls(rating.dialogue, rating.item, min(a, b), max(a, b))

    @property
    def is_pair(self) -> bool:
        return self.system_a != self.system_b

    @property
    def outputs(self) -> tuple["Unit", "Unit"]:
        return self._replace(system_b=self.system_a), self._replace(system_a=self.system_b)


class Verdict(NamedTuple):
    unit: Unit
    key: str  # of a preference or a scale, or SCORE
    value: float  # of a preference: above 0 for `system_a`. NaN where a judge's could not be read
    left: int = 0  # A or B, or 0 where it is not known which was shown first


@dataclass
class Panelist:
    """A judge or a metric, with all that it said."""

    name: str
    verdicts: list[Verdict] = field(default_factory=list)
    unreadable: dict[str, int] = field(default_factory=dict)  # answers, by the key that they lack

    @classmethod
    def of(cls, name: str, verdicts: Sequence[Verdict]) -> "Panelist":
        """Where one order could not be read, the other may be nothing but a liking for its side. So neither counts."""
        lost = [verdict for verdict in verdicts if math.isnan(verdict.value)]
        halves = {(one.unit, one.key) for one in lost if one.left}
        kept = [one for one in verdicts if not math.isnan(one.value) and (one.unit, one.key) not in halves]
        return cls(name, kept, dict(Counter(one.key for one in lost)))


def verdicts_in(rating: Rating, design: Design) -> Iterator[Verdict]:
    """Nobody chooses between two identical outputs, so they give no preference."""
    a, b = rating.system_a, rating.system_b
    turn = 1 if a <= b else -1
    if not rating.identical:
        pair = Unit.of(rating)
        for measure, margin in zip(design.preferences, (rating.preference, *rating.further), strict=False):
            yield Verdict(pair, measure.key, turn * margin, turn * rating.left)
    for number, scale in enumerate(design.scales):
        scores = rating.scores[number * design.outputs : (number + 1) * design.outputs]
        for system, score in zip((a, b), scores, strict=False):
            if not math.isnan(score):
                yield Verdict(Unit(rating.dialogue, rating.item, system, system), scale.key, score)
