from collections.abc import Sequence

import numpy as np


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction over the tests that could be made.

    statsmodels' version, which the tests compare it with, runs the garbage collector on every call.
    """
    # From the smallest up, each is multiplied by the number of tests left, and may not fall below the one before.
    tested = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    raised = np.maximum.accumulate([p * (len(tested) - rank) for rank, (p, _) in enumerate(tested)])
    corrected = {place: min(1.0, float(p)) for (_, place), p in zip(tested, raised, strict=True)}
    return [corrected.get(place) for place in range(len(p_values))]
