"""Krippendorff's alpha, with a bootstrap over dialogues."""

from dataclasses import dataclass
from typing import Literal

import krippendorff
import numpy as np

from evaluation.stats.records import dense

Level = Literal["nominal", "ordinal"]
RESAMPLES = 1000
MOST_VALUES = 21  # memory grows with the square of the number of distinct answers


@dataclass
class Agreement:
    alpha: float | None = None
    low: float | None = None
    high: float | None = None
    raw: float | None = None  # the share of pairs of answers that are the same
    units: int = 0  # things with two or more answers


def agreement(values: np.ndarray, unit: np.ndarray, dialogue: np.ndarray, level: Level) -> Agreement:
    unit = dense(unit)
    repeated = np.bincount(unit)[unit] > 1
    if not repeated.any():
        return Agreement()
    unit, dialogue = dense(unit[repeated]), dense(dialogue[repeated])
    domain, value = np.unique(values[repeated], return_inverse=True)
    units, size = int(unit.max()) + 1, len(domain)
    if size > MOST_VALUES:
        return Agreement(units=units)
    counts = np.bincount(unit * size + value, minlength=units * size).reshape(units, size)
    answers = counts.sum(axis=1)
    result = Agreement(raw=float((counts * (counts - 1)).sum() / (answers * (answers - 1)).sum()), units=units)
    if size == 1:
        return result
    result.alpha = float(krippendorff.alpha(value_counts=counts, value_domain=domain, level_of_measurement=level))

    dialogue_of_unit = np.empty(units, int)
    dialogue_of_unit[unit] = dialogue
    coincidences = counts[:, :, None] * (counts[:, None, :] - np.eye(size)) / (answers - 1)[:, None, None]
    by_dialogue = np.zeros((dialogue.max() + 1, size * size))
    np.add.at(by_dialogue, dialogue_of_unit, coincidences.reshape(units, -1))
    if len(by_dialogue) > 1:
        alphas = resampled_alphas(by_dialogue, size, level)
        if len(alphas) and np.ptp(alphas) > 0:
            result.low, result.high = map(float, np.quantile(alphas, [0.025, 0.975]))
    return result


def resampled_alphas(by_dialogue: np.ndarray, size: int, level: Level) -> np.ndarray:
    """Dialogues with the same coincidence matrix are drawn as one kind, which keeps large studies fast."""
    # Sorting rows as bytes is many times as fast as np.unique(axis=0).
    rows = (by_dialogue.round(9) + 0.0).view(f"V{by_dialogue[0].nbytes}")
    distinct, frequency = np.unique(rows, return_counts=True)
    kinds = distinct.view(float).reshape(len(distinct), -1)
    generator, n = np.random.default_rng(0), len(by_dialogue)
    observed = np.array([generator.multinomial(n, frequency / n) @ kinds for _ in range(RESAMPLES)])
    return alphas_from(observed.reshape(-1, size, size), level)


def alphas_from(observed: np.ndarray, level: Level) -> np.ndarray:
    """Alpha for each [values, values] coincidence matrix in which answers vary."""
    totals = observed.sum(axis=2)
    if level == "nominal":
        distance = 1 - np.eye(totals.shape[1])
    else:
        ranks = totals.cumsum(axis=1) - totals / 2
        distance = (ranks[:, :, None] - ranks[:, None, :]) ** 2
    expected = (totals[:, :, None] * totals[:, None, :] * distance).sum(axis=(1, 2)) / (totals.sum(axis=1) - 1)
    return 1 - (observed * distance).sum(axis=(1, 2))[expected > 0] / expected[expected > 0]
