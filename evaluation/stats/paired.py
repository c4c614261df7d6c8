"""The difference between two systems at the planned size, with the dialogue as the unit."""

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


def difference(d: np.ndarray, dialogue: np.ndarray, rater: np.ndarray, level: float, bound: float) -> Difference:
    """`d` is system a minus system b for each rating, and cannot pass ±`bound`."""
    dialogue, rater = dense(dialogue), dense(rater)
    means = group_means(d, dialogue)
    n, theta = len(means), float(means.mean())
    if n < 2:
        return Difference(estimate=theta)
    if np.ptp(means) < NO_SPREAD:
        # A clean sweep: the exact two-sided sign test over dialogues.
        return Difference(estimate=theta, p=2 * 0.5**n if abs(theta) > NO_SPREAD else None)
    by_dialogue = means.var(ddof=1) / n
    these = t_interval(theta, by_dialogue, n - 1, level, bound)
    result = Difference(these.low, these.high, these.p, theta)
    if rater.max() + 1 >= NEW_RATERS_FROM:
        weights = 1 / (n * np.bincount(dialogue)[dialogue])
        errors = weights * (d - theta)
        sums, shares = np.bincount(rater, errors), np.bincount(rater, weights)
        by_rater = (sums**2 / (1 - shares)).sum()
        variance = max(by_dialogue + by_rater - (errors**2).sum(), by_dialogue, by_rater)
        df = variance**2 / (by_dialogue**2 / (n - 1) + by_rater**2 / (1 / (shares**2).sum() - 1))
        result.new_raters = t_interval(theta, variance, df, level, bound)
    return result
