"""The difference between two systems that were rated side by side, with the dialogue as the unit."""

from dataclasses import dataclass

import numpy as np

from evaluation.stats.records import dense, group_means
from groundhog_common.intervals import Interval, t_interval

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


def difference(d: np.ndarray, dialogue: np.ndarray, rater: np.ndarray, level: float, bound: float) -> Difference:
    """`d` is system a minus system b for each rating, and cannot pass ±`bound`."""
    dialogue, rater = dense(dialogue), dense(rater)
    means = group_means(d, dialogue)
    n, theta = len(means), float(means.mean())
    if n < 2:
        return Difference(estimate=theta)
    if np.ptp(means) < NO_SPREAD:
        return Difference(estimate=theta, p=sweep_p(n) if abs(theta) > NO_SPREAD else None)
    by_dialogue = means.var(ddof=1) / n  # the one-sample t-test's
    these = t_interval(theta, by_dialogue, n - 1, level, bound)
    result = Difference(these.low, these.high, these.p, theta)
    if rater.max() + 1 >= NEW_RATERS_FROM:
        variance, df = for_new_raters(d - theta, dialogue, rater, by_dialogue)
        result.new_raters = t_interval(theta, variance, df, level, bound)
    return result


def sweep_p(dialogues: int) -> float:
    """The exact two-sided sign test, where every dialogue goes the same way."""
    return 2 * 0.5**dialogues


def for_new_raters(
    deviations: np.ndarray, dialogue: np.ndarray, rater: np.ndarray, by_dialogue: float
) -> tuple[float, float]:
    """The estimate's variance and its degrees of freedom, with raters as a sample too.

    This is two-way clustering (Cameron, Gelbach and Miller, 2011, as the R package multiwayvcov describes it): the
    variance by dialogue plus the variance by rater, minus the single ratings' part, which both include. The
    allowances for few raters are our own, and `bench statistics` checks them.
    """
    n = int(dialogue.max()) + 1
    weights = 1 / (n * np.bincount(dialogue)[dialogue])  # each rating's, in the mean of the dialogues' means
    errors = weights * deviations
    sums, shares = np.bincount(rater, errors), np.bincount(rater, weights)
    # A rater pulls the estimate towards their own answers by their share, which makes their errors look too small.
    by_rater = (sums**2 / (1 - shares)).sum()
    # The subtraction can leave less than either kind of clustering gives alone.
    variance = max(by_dialogue + by_rater - (errors**2).sum(), by_dialogue, by_rater)
    equally_busy_raters = 1 / (shares**2).sum()
    return variance, satterthwaite(variance, (by_dialogue, n - 1), (by_rater, equally_busy_raters - 1))


def satterthwaite(variance: float, *parts: tuple[float, float]) -> float:
    """The degrees of freedom of a variance made of parts, each with its own, as in Welch's test."""
    return variance**2 / sum(part**2 / df for part, df in parts)
