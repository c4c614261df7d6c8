"""Sizes for 80% power at the 5% level, with one rating for each dialogue."""

import math

POWER_FACTOR = 7.85  # (z of 0.975 + z of 0.8) squared
USUAL_TIE_RATE = 0.28  # the paper's


def dialogues_needed(gap: float, tie_rate: float = USUAL_TIE_RATE) -> int:
    """Rounded up to tens."""
    return max(10, 10 * math.ceil(POWER_FACTOR * (1 - tie_rate - gap**2) / gap**2 / 10))


def detectable_gap(dialogues: int, tie_rate: float = USUAL_TIE_RATE) -> float:
    return math.sqrt(POWER_FACTOR * (1 - tie_rate) / (dialogues + POWER_FACTOR))
