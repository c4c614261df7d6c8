"""Ratings as the analysis takes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from evaluation.stats.design import Design

A, EQUAL, B = 1, 0, -1


class Rating(NamedTuple):
    dialogue: str
    rater: str
    system_a: str
    system_b: str  # the same as `system_a` where there is one output
    preference: int = EQUAL  # the lead one: above 0 for a, by as many grades
    scores: Sequence[float] = ()  # each output's, for each of the design's scales in turn; NaN for no answer
    item: str = ""
    left: int = 0  # A or B, or 0 where the side is not known
    identical: bool = False
    longer: int = 0  # A or B, or 0 for the same or an unknown length
    planned: int = 1  # ratings that this dialogue is to get for these systems
    further: Sequence[int] = ()  # the other preferences
    both_bad: Sequence[bool] = ()  # for each preference, where the design offers that answer
    shared: Sequence[float] = ()  # for each of the design's shared scales
    round: int = 1
    tags: Mapping[str, str] = {}  # these and the lengths are loaded only where they are needed
    lengths: tuple[int, int, int] | None = None  # in characters: the context's, a's and b's


@dataclass(frozen=True)
class Columns:
    """Ratings as arrays, with system a before system b by code point, in an order that no input order changes."""

    system_a: np.ndarray
    system_b: np.ndarray
    dialogue: np.ndarray
    item: np.ndarray
    rater: np.ndarray
    margins: np.ndarray  # [ratings, preferences]; one column of ties where there is no preference
    both_bad: np.ndarray  # [ratings, preferences]
    left: np.ndarray
    identical: np.ndarray
    longer: np.ndarray
    planned: np.ndarray
    scores: np.ndarray  # [ratings, scales, outputs]
    shared: np.ndarray  # [ratings, shared scales]
    systems: list[str]
    raters: list[str]

    @classmethod
    def of(cls, ratings: Iterable[Rating], design: Design) -> "Columns":
        rows = list(ratings)
        given = dict(zip(Rating._fields, zip(*rows, strict=True) if rows else [()] * len(Rating._fields), strict=True))

        def table(field: str, kind: type, *shape: int) -> np.ndarray:
            return np.array(given[field] if all(shape) else [], kind).reshape(len(rows), *shape)

        systems, both = coded(given["system_a"] + given["system_b"])
        first, second = both.reshape(2, -1)
        raters, rater = coded(given["rater"])
        identical, swapped = table("identical", bool), first > second
        turn = np.select([identical, swapped], [0, -1], 1)
        preferences = max(len(design.preferences), 1)
        margins = np.hstack([table("preference", int, 1), table("further", int, preferences - 1)])
        scores = table("scores", float, len(design.scales), design.outputs)
        columns = cls(
            system_a=np.minimum(first, second),
            system_b=np.maximum(first, second),
            dialogue=coded(given["dialogue"])[1],
            item=coded(given["item"])[1],
            rater=rater,
            margins=margins * turn[:, None],
            both_bad=table("both_bad", bool, preferences) if design.offers_both_bad else np.zeros(margins.shape, bool),
            left=table("left", int) * turn,
            identical=identical,
            longer=table("longer", int) * turn,
            planned=table("planned", int),
            scores=np.where(swapped[:, None, None], np.flip(scores, axis=2), scores),
            shared=table("shared", float, len(design.shared_scales)),
            systems=systems,
            raters=raters,
        )
        keys = (columns.preference, rater, columns.item, columns.dialogue, columns.system_b, columns.system_a)
        return columns[np.lexsort(keys)]

    @property
    def preference(self) -> np.ndarray:
        """Who won the lead preference: A, EQUAL or B."""
        return np.sign(self.margins[:, 0])

    def __len__(self) -> int:
        return len(self.dialogue)

    def __getitem__(self, rows: np.ndarray | slice) -> "Columns":
        arrays = {f.name: getattr(self, f.name) for f in fields(self)}
        return replace(self, **{name: a[rows] for name, a in arrays.items() if isinstance(a, np.ndarray)})  # type: ignore[arg-type]

    def among(self, systems: list[int]) -> "Columns":
        """The ratings between these systems, whose codes must be in order."""
        kept = self[np.isin(self.system_a, systems) & np.isin(self.system_b, systems)]
        a, b = np.searchsorted(systems, kept.system_a), np.searchsorted(systems, kept.system_b)
        return replace(kept, system_a=a, system_b=b, systems=[self.systems[code] for code in systems])

    def comparisons(self) -> Iterator["Columns"]:
        """The ratings of each pair of systems; with one output, of each system."""
        starts = np.flatnonzero(run_starts(self.system_a, self.system_b))
        for start, end in zip(starts, [*starts[1:], len(self)], strict=False):
            yield self[start:end]

    def comparison_numbers(self) -> np.ndarray:
        """The same number for ratings of the same systems."""
        return np.cumsum(run_starts(self.system_a, self.system_b)) - 1

    def pair_numbers(self) -> np.ndarray:
        """The same number for ratings of the same task."""
        return np.cumsum(run_starts(self.system_a, self.system_b, self.dialogue, self.item)) - 1


def coded(names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    distinct = sorted(set(names))
    codes = {name: code for code, name in enumerate(distinct)}
    return distinct, np.fromiter(map(codes.__getitem__, names), int, len(names))


def run_starts(*keys: np.ndarray) -> np.ndarray:
    return np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0)


def dense(codes: np.ndarray) -> np.ndarray:
    """The codes renumbered from 0 in the same order. They are small, so counting is faster than sorting."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    groups = dense(groups)
    return np.bincount(groups, values) / np.bincount(groups)


def dialogue_mean(values: np.ndarray, dialogue: np.ndarray) -> float | None:
    return float(group_means(values, dialogue).mean()) if len(values) else None
