"""Krippendorff's alpha, with a bootstrap over dialogues."""

from dataclasses import dataclass
from typing import Literal

import krippendorff
import numpy as np

from evaluation.stats.design import Design, Measure
from evaluation.stats.records import Columns, dense, group_means

Level = Literal["nominal", "ordinal", "interval"]
RESAMPLES = 1000
MOST_VALUES = 21  # memory grows with the square of the number of distinct answers


@dataclass
class Agreement:
    alpha: float | None = None
    low: float | None = None
    high: float | None = None
    raw: float | None = None  # the share of pairs of answers that are the same
    units: int = 0  # things with two or more answers
    chance: float = 0  # what `raw` would be if the answers were shuffled


def agreements(columns: Columns, tasks: np.ndarray, design: Design) -> dict[str, Agreement]:
    found, chosen = {}, ~columns.identical
    for number, measure in enumerate(design.preferences):
        margins = columns.margins[chosen, number]
        found[measure.key] = agreement(margins, tasks[chosen], columns.dialogue[chosen], level_of(measure))
    outputs = tasks[:, None] * design.outputs + np.arange(design.outputs)
    dialogue = np.broadcast_to(columns.dialogue[:, None], outputs.shape)
    for number, scale in enumerate(design.scales):
        scores = columns.scores[:, number]
        scored = ~np.isnan(scores)
        scored[columns.identical, 1:] = False  # shown once, and scored once
        found[scale.key] = agreement(scores[scored], outputs[scored], dialogue[scored], level_of(scale.measure))
    for scale, scores in zip(design.shared_scales, columns.shared.T, strict=True):
        scored = ~np.isnan(scores)
        found[scale.key] = agreement(scores[scored], tasks[scored], columns.dialogue[scored], level_of(scale.measure))
    return found


def level_of(measure: Measure) -> Level:
    if measure.type == "slider":
        return "interval"
    return "ordinal" if measure.type == "scale" or measure.graded else "nominal"


def agreement(values: np.ndarray, unit: np.ndarray, dialogue: np.ndarray, level: Level) -> Agreement:
    unit = dense(unit)
    repeated = np.bincount(unit)[unit] > 1
    if not repeated.any():
        return Agreement()
    unit, dialogue = dense(unit[repeated]), dense(dialogue[repeated])
    if level == "interval":
        return interval_agreement(values[repeated], unit, dialogue)
    domain, value = np.unique(values[repeated], return_inverse=True)
    units, size = int(unit.max()) + 1, len(domain)
    if size > MOST_VALUES:
        return Agreement(units=units)
    counts = np.bincount(unit * size + value, minlength=units * size).reshape(units, size)
    answers = counts.sum(axis=1)
    result = Agreement(raw=float((counts * (counts - 1)).sum() / (answers * (answers - 1)).sum()), units=units)
    result.chance = chance_of_a_match(value)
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


def chance_of_a_match(value: np.ndarray) -> float:
    totals = np.bincount(value)
    return float((totals * (totals - 1)).sum() / (len(value) * (len(value) - 1)))


def interval_agreement(values: np.ndarray, unit: np.ndarray, dialogue: np.ndarray) -> Agreement:
    """From sums of squares, since the package's table of every two values in every unit is too large for a slider."""
    answers = np.bincount(unit)
    value = np.unique(values, return_inverse=True)[1]
    same = np.unique(unit * len(values) + value, return_counts=True)[1]
    result = Agreement(raw=float((same * (same - 1)).sum() / (answers * (answers - 1)).sum()), units=len(answers))
    result.chance = chance_of_a_match(value)
    if np.ptp(values) == 0:
        return result
    values = (values - values.mean()) / values.std()
    within = (values - group_means(values, unit)[unit]) ** 2 * (answers / (answers - 1))[unit]
    sums = np.stack([np.bincount(dialogue, part) for part in (np.ones(len(values)), values, values**2, within)], axis=1)
    result.alpha = float(interval_alphas(sums.sum(axis=0, keepdims=True))[0])
    generator, n = np.random.default_rng(0), len(sums)
    draws = (np.bincount(generator.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    alphas = interval_alphas(np.array([draw @ sums for draw in draws]))
    if len(alphas) and np.ptp(alphas) > 1e-12:
        result.low, result.high = map(float, np.quantile(alphas, [0.025, 0.975]))
    return result


def interval_alphas(sums: np.ndarray) -> np.ndarray:
    """1 minus the variance within units over the whole variance, for each row of sums in which answers vary."""
    count, total, squares, within = sums.T
    whole = (squares - total**2 / count) / (count - 1)
    varies = whole > 1e-12
    return 1 - (within / count)[varies] / whole[varies]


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
