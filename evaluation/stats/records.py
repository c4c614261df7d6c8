"""What the analysis takes: ratings, and the few facts about their study that decide the method."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

RUNNING, COMPLETE, CLOSED_EARLY, DECIDED = STATUSES = ("running", "complete", "closed-early", "decided")
A, EQUAL, B = 1, 0, -1


class Rating(NamedTuple):
    dialogue: str
    rater: str
    system_a: str
    system_b: str
    preference: int  # A, EQUAL or B
    scores: Sequence[float] = ()  # a's and then b's for each scale in turn; NaN where one is missing
    item: str = ""
    left: int = 0  # A or B, or 0 where the side is not known
    identical: bool = False
    longer: int = 0  # A or B, or 0 for the same or an unknown length
    planned: int = 1  # ratings that this dialogue is to get for this pair of systems


@dataclass(frozen=True)
class Scale:
    key: str
    label: str
    span: float  # highest point minus lowest


@dataclass(frozen=True)
class Design:
    scales: tuple[Scale, ...] = ()
    status: str = COMPLETE
    stop_when_decided: bool = False
    excluded_after_end: int = 0  # raters whose ratings were taken out once the study had its planned size
    left_out: tuple[str, ...] = ()  # of a ratings file: a sentence for each kind of row that was not read


@dataclass(frozen=True)
class Columns:
    """Ratings as arrays, with system a before system b by code point, in an order that no input order changes."""

    system_a: np.ndarray
    system_b: np.ndarray
    dialogue: np.ndarray
    item: np.ndarray
    rater: np.ndarray
    preference: np.ndarray
    left: np.ndarray
    identical: np.ndarray
    longer: np.ndarray
    planned: np.ndarray
    scores: np.ndarray  # [ratings, scales, (a, b)]
    systems: list[str]
    raters: list[str]

    @classmethod
    def of(cls, ratings: Iterable[Rating], scale_count: int) -> "Columns":
        rows = list(ratings)
        given = dict(zip(Rating._fields, zip(*rows, strict=True) if rows else [()] * len(Rating._fields), strict=True))
        systems, both = coded(given["system_a"] + given["system_b"])
        first, second = both.reshape(2, -1)
        raters, rater = coded(given["rater"])
        turn = np.where(first < second, 1, -1)
        identical = np.array(given["identical"], bool)
        scores = np.array(given["scores"], float).reshape(len(rows), scale_count, 2)
        columns = cls(
            system_a=np.minimum(first, second),
            system_b=np.maximum(first, second),
            dialogue=coded(given["dialogue"])[1],
            item=coded(given["item"])[1],
            rater=rater,
            preference=np.array(given["preference"], int) * turn * ~identical,
            left=np.array(given["left"], int) * turn * ~identical,
            identical=identical,
            longer=np.array(given["longer"], int) * turn * ~identical,
            planned=np.array(given["planned"], int),
            scores=np.where((turn > 0)[:, None, None], scores, scores[:, :, ::-1]),
            systems=systems,
            raters=raters,
        )
        keys = (columns.preference, rater, columns.item, columns.dialogue, columns.system_b, columns.system_a)
        return columns[np.lexsort(keys)]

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
        """The ratings of each pair of systems."""
        starts = np.flatnonzero(run_starts(self.system_a, self.system_b))
        for start, end in zip(starts, [*starts[1:], len(self)], strict=False):
            yield self[start:end]

    def pair_numbers(self) -> np.ndarray:
        """The same number for ratings of the same two replies."""
        return np.cumsum(run_starts(self.system_a, self.system_b, self.dialogue, self.item)) - 1


def coded(names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    distinct = sorted(set(names))
    codes = {name: code for code, name in enumerate(distinct)}
    return distinct, np.fromiter(map(codes.__getitem__, names), int, len(names))


def run_starts(*keys: np.ndarray) -> np.ndarray:
    return np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0)


def dense(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    groups = dense(groups)
    return np.bincount(groups, values) / np.bincount(groups)
