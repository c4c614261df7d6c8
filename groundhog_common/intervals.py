from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass
class Interval:
    low: float | None = None
    high: float | None = None
    p: float | None = None


def t_interval(estimate: float, variance: float, df: float, level: float, bound: float = np.inf) -> Interval:
    return t_intervals(np.array([estimate]), np.array([variance]), df, level, bound)[0]


def t_intervals(
    estimates: np.ndarray, variances: np.ndarray, df: np.ndarray | float, level: float, bound: float = np.inf
) -> list[Interval]:
    errors = np.sqrt(variances)
    halves = stdtrit(df, (1 + level) / 2) * errors
    lows, highs = np.maximum(estimates - halves, -bound), np.minimum(estimates + halves, bound)
    return list(map(Interval, lows.tolist(), highs.tolist(), (2 * stdtr(df, -np.abs(estimates) / errors)).tolist()))
