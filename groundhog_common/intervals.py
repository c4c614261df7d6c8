from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass
class Interval:
    low: float | None = None
    high: float | None = None
    p: float | None = None


def t_interval(estimate: float, variance: float, df: float, level: float, bound: float = np.inf) -> Interval:
    error = np.sqrt(variance)
    half = stdtrit(df, (1 + level) / 2) * error
    p = 2 * stdtr(df, -abs(estimate) / error)
    return Interval(float(max(estimate - half, -bound)), float(min(estimate + half, bound)), float(p))
