"""The difference between two systems that were rated side by side, with the dialogue as the unit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluation.stats.records import run_starts
from groundhog_common.intervals import Interval, t_intervals

NEW_RATERS_FROM = 3
NO_SPREAD = 1e-12


@dataclass
class Difference(Interval):
    estimate: float | None = None
    p_holm: float | None = None
    new_raters: Interval | None = None
    evidence: float | None = None  # the any-time test's E(0)
    mean_a: float | None = None
    mean_b: float | None = None
    higher: str | None = None  # the system that is clearly higher, where one is


class Groups:
    """Ratings in groups, one for each two systems. All are worked on at once, since 200 systems make 20,000 groups."""

    def __init__(self, count: int, group: np.ndarray, dialogue: np.ndarray, rater: np.ndarray) -> None:
        """The ratings are in the order of their groups, and within each in that of their dialogues."""
        self.count, self.group, self.rater = count, group, rater
        starts = run_starts(group, dialogue)
        self.cell, self.group_of_cell = np.cumsum(starts) - 1, group[starts]  # a cell is a group's dialogue
        self.cell_sizes = np.bincount(self.cell)
        self.dialogues = np.bincount(self.group_of_cell, minlength=count)

    def cell_means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell, values) / self.cell_sizes

    def sums(self, of_cells: np.ndarray) -> np.ndarray:
        return np.bincount(self.group_of_cell, of_cells, self.count)

    def means(self, values: np.ndarray) -> list[float | None]:
        """Of each group's dialogues' means."""
        return numbers(self.sums(self.cell_means(values)) / np.maximum(self.dialogues, 1), self.dialogues > 0)


def numbers(values: np.ndarray, known: np.ndarray) -> list[float | None]:
    return [value if is_known else None for value, is_known in zip(values.tolist(), known.tolist(), strict=True)]


def tested(d: np.ndarray, groups: Groups, level: float, bound: float) -> list[Difference]:
    """`d` is system a minus system b for each rating, and cannot pass ±`bound`."""
    results = [Difference(estimate=estimate) for estimate in groups.means(d)]
    means, n = groups.cell_means(d), groups.dialogues
    theta = groups.sums(means) / np.maximum(n, 1)
    highest, lowest = np.full(groups.count, -np.inf), np.full(groups.count, np.inf)
    np.maximum.at(highest, groups.group_of_cell, means)
    np.minimum.at(lowest, groups.group_of_cell, means)
    spread = highest - lowest >= NO_SPREAD
    for group in np.flatnonzero((n > 1) & ~spread & (np.abs(theta) > NO_SPREAD)):
        results[group].p = sweep_p(int(n[group]))
    # The one-sample t-test's.
    by_dialogue = groups.sums((means - theta[groups.group_of_cell]) ** 2) / np.maximum(n * (n - 1), 1)
    these = t_intervals(theta[spread], by_dialogue[spread], n[spread] - 1, level, bound)
    for group, found in zip(np.flatnonzero(spread), these, strict=True):
        results[group].low, results[group].high, results[group].p = found.low, found.high, found.p
    wanted, variance, df = for_new_raters(d - theta[groups.group], groups, by_dialogue, spread)
    for group, found in zip(wanted, t_intervals(theta[wanted], variance, df, level, bound), strict=True):
        results[group].new_raters = found
    return results


def sweep_p(dialogues: int) -> float:
    """The exact two-sided sign test, where every dialogue goes the same way."""
    return 2 * 0.5**dialogues


def for_new_raters(
    deviations: np.ndarray, groups: Groups, by_dialogue: np.ndarray, tested: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups with enough raters, and each estimate's variance and degrees of freedom with raters as a sample too.

    This is two-way clustering (Cameron, Gelbach and Miller, 2011, as the R package multiwayvcov describes it): the
    variance by dialogue plus the variance by rater, minus the single ratings' part, which both include. The
    allowances for few raters are our own, and `bench statistics` checks them.
    """
    # Each rating's, in the mean of its group's dialogues' means.
    weights = 1 / (groups.dialogues[groups.group] * groups.cell_sizes[groups.cell])
    errors, raters = weights * deviations, groups.rater.max(initial=0) + 1
    seats, seat = np.unique(groups.group * raters + groups.rater, return_inverse=True)  # a seat is a group's rater
    sums, shares = np.bincount(seat, errors), np.bincount(seat, weights)
    wanted = np.flatnonzero(tested & (np.bincount(seats // raters, minlength=groups.count) >= NEW_RATERS_FROM))

    def in_each(of_seats: np.ndarray) -> np.ndarray:
        return np.bincount(seats // raters, of_seats, groups.count)[wanted]

    # A rater pulls the estimate towards their own answers by their share, which makes their errors look too small.
    by_rater = in_each(sums**2 / np.maximum(1 - shares, NO_SPREAD))
    by_dialogue, by_rating = by_dialogue[wanted], np.bincount(groups.group, errors**2, groups.count)[wanted]
    # The subtraction can leave less than either kind of clustering gives alone.
    variance = np.max([by_dialogue + by_rater - by_rating, by_dialogue, by_rater], axis=0)
    equally_busy_raters = 1 / in_each(shares**2)
    parts = (by_dialogue, groups.dialogues[wanted] - 1), (by_rater, equally_busy_raters - 1)
    return wanted, variance, satterthwaite(variance, *parts)


def satterthwaite(variance: Any, *parts: tuple[Any, Any]) -> Any:
    """The degrees of freedom of a variance made of parts, each with its own, as in Welch's test."""
    return variance**2 / sum(part**2 / df for part, df in parts)
