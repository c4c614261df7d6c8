"""The alternative annotator test (Calderon, Reichart and Dror, 2025): may a judge stand in for a rater?"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from groundhog_common.errors import InputError

FOR_EXPERTS, FOR_A_CROWD = 0.2, 0.1  # the lead that a rater is allowed, since the judge is cheaper
FEWEST_UNITS = 30  # of a rater
Closeness = Callable[[float, Counter[float]], float]


@dataclass
class AltTest:
    winning_rate: float
    advantage: float
    passed: bool
    epsilon: float
    raters: int  # those with enough units


def checked_epsilon(epsilon: float) -> float:
    if not 0 <= epsilon < 1:
        raise InputError("Epsilon is at least 0 and below 1, such as 0.2 for experts or 0.1 for a crowd.")
    return epsilon


def share_alike(answer: float, others: Counter[float]) -> float:
    return others[answer] / others.total()


def minus_rmse(answer: float, others: Counter[float]) -> float:
    # Rounded, or two answers that are equally far off could differ in the last digit.
    return -round((sum(times * (answer - other) ** 2 for other, times in others.items()) / others.total()) ** 0.5, 9)


def alt_test(
    units: Iterable[tuple[float, Mapping[str, float]]], closeness: Closeness, epsilon: float
) -> AltTest | None:
    """Each unit has the judge's answer, and each rater's. None where no rater shares enough units with another."""
    leads = defaultdict(list)  # +1 where the rater is closer to the others than the judge is
    for judged, by_rater in units:
        answers = Counter(by_rater.values())
        for rater, own in by_rater.items():
            if others := answers - Counter([own]):
                leads[rater].append(np.sign(closeness(own, others) - closeness(judged, others)))
    tested = [np.array(found) for found in leads.values() if len(found) >= FEWEST_UNITS]
    if not tested:
        return None
    from scipy.stats import false_discovery_control  # here, since it takes half a second

    corrected = false_discovery_control([p_below(d, epsilon) for d in tested], method="by")
    winning_rate = float(np.mean(corrected <= 0.05))
    advantage = float(np.mean([np.mean(d <= 0) for d in tested]))
    return AltTest(winning_rate, advantage, winning_rate >= 0.5, epsilon, len(tested))


def p_below(d: np.ndarray, epsilon: float) -> float:
    """The one-sided t-test that the mean is below epsilon."""
    if np.ptp(d) == 0:
        return float(d[0] >= epsilon)
    return float(stdtr(len(d) - 1, (d.mean() - epsilon) / np.sqrt(d.var(ddof=1) / len(d))))
