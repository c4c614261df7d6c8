"""A test and an interval that hold however often one looks."""

import numpy as np

BETS = np.array([-0.4, -0.3, -0.2, -0.1, 0.1, 0.2, 0.3, 0.4])
THRESHOLD = 100.0


def log_evidence(means: np.ndarray, gap: float = 0.0) -> float:
    """log E(gap): how strongly the dialogues' mean preferences speak against that true gap."""
    return tally_log_evidence(*np.unique(means, return_counts=True), gap)


def tally_log_evidence(values: np.ndarray, counts: np.ndarray, gap: float = 0.0) -> float:
    return float(np.logaddexp.reduce(np.log1p(np.outer(BETS, values - gap)) @ counts) - np.log(len(BETS)))


def decides(log_evidence: float, threshold: float = THRESHOLD) -> bool:
    return bool(log_evidence >= np.log(threshold))


def interval(means: np.ndarray, threshold: float = THRESHOLD) -> tuple[float, float]:
    """The gaps with E below the threshold. E is convex and at most 1 at the mean, so each side has one crossing."""
    from scipy.optimize import brentq  # it takes longer to import than most commands take

    def excess(gap: float) -> float:
        return log_evidence(means, gap) - np.log(threshold)

    low, high = (edge if excess(edge) < 0 else brentq(excess, edge, means.mean()) for edge in (-1.0, 1.0))
    return float(low), float(high)
