"""Each system's counts and means, and the answers that are about no one system."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from evaluation.stats.design import Design, Measure
from evaluation.stats.paired import NO_SPREAD
from evaluation.stats.records import Columns, dense, dialogue_mean, group_means
from groundhog_common.intervals import t_interval


@dataclass
class Bounds:
    low: float | None = None
    high: float | None = None


@dataclass
class Tally:
    better: int
    equal: int
    worse: int
    both_bad: int  # these are among the equal ones


@dataclass
class SystemSummary:
    system: str
    ratings: int
    dialogues: int
    preferences: dict[str, Tally] = field(default_factory=dict)
    means: dict[str, float | None] = field(default_factory=dict)
    intervals: dict[str, Bounds] = field(default_factory=dict)
    standardised: dict[str, float | None] = field(default_factory=dict)  # of sliders
    distributions: dict[str, dict[str, int]] = field(default_factory=dict)


@dataclass
class Description:
    mean: float | None
    answers: int
    distribution: dict[str, int]


def summaries(columns: Columns, design: Design, level: float | None) -> list[SystemSummary]:
    """With no level, no intervals."""
    sliders = [number for number, scale in enumerate(design.scales) if scale.measure.type == "slider"]
    standard = {
        number: standardised(columns.scores[:, number], columns.rater) for number in sliders if design.raters_known
    }
    return [summarize(columns, code, design, level, standard) for code in range(len(columns.systems))]


def summarize(
    columns: Columns, code: int, design: Design, level: float | None, standard: dict[int, np.ndarray]
) -> SystemSummary:
    rows = np.flatnonzero((columns.system_a == code) | (columns.system_b == code))
    side, dialogue = (columns.system_a[rows] != code).astype(int), dense(columns.dialogue[rows])
    summary = SystemSummary(columns.systems[code], len(rows), int(dialogue.max()) + 1)
    for number, measure in enumerate(design.preferences):
        outcomes = np.sign(columns.margins[rows, number]) * np.where(side, -1, 1)
        worse, equal, better = map(int, np.bincount(outcomes + 1, minlength=3))
        summary.preferences[measure.key] = Tally(better, equal, worse, int(columns.both_bad[rows, number].sum()))
    for number, scale in enumerate(design.scales):
        # Only ratings that scored both outputs, so that two systems' means differ by the tested estimate.
        scored = ~np.isnan(columns.scores[rows, number].sum(axis=1))
        scores = columns.scores[rows, number, side][scored]
        means = group_means(scores, dialogue[scored])
        summary.means[scale.key] = float(means.mean()) if len(means) else None
        summary.intervals[scale.key] = bounds(means, scale.measure, level)
        summary.distributions[scale.key] = distribution(scores)
        if number in standard:
            z = standard[number][rows, side]
            usable = scored & ~np.isnan(z)
            summary.standardised[scale.key] = dialogue_mean(z[usable], dialogue[usable])
    return summary


def bounds(means: np.ndarray, measure: Measure, level: float | None) -> Bounds:
    if level is None or len(means) < 2 or np.ptp(means) < NO_SPREAD:
        return Bounds()
    found = t_interval(float(means.mean()), means.var(ddof=1) / len(means), len(means) - 1, level)
    assert found.low is not None and found.high is not None
    if measure.first is None:
        return Bounds(found.low, found.high)
    return Bounds(float(max(found.low, measure.first)), float(min(found.high, measure.first + measure.span)))


def standardised(scores: np.ndarray, rater: np.ndarray) -> np.ndarray:
    """Each answer in standard deviations from its rater's mean. NaN for a rater whose answers never vary."""
    result, given = np.full(scores.shape, np.nan), ~np.isnan(scores)
    who = dense(np.broadcast_to(rater[:, None], scores.shape)[given])
    deviations = scores[given] - group_means(scores[given], who)[who]
    spread = np.sqrt(np.bincount(who, deviations**2) / np.maximum(np.bincount(who) - 1, 1))[who]
    result[given] = np.divide(deviations, spread, out=np.full(len(who), np.nan), where=spread > 1e-9)
    return result


def distribution(scores: np.ndarray) -> dict[str, int]:
    found: Counter[str] = Counter()
    for point, count in zip(*np.unique(scores, return_counts=True), strict=True):
        found[f"{point:g}"] += int(count)  # two points may round alike
    return dict(found)


def descriptions(columns: Columns, design: Design) -> dict[str, Description]:
    found = {}
    for scale, scores in zip(design.shared_scales, columns.shared.T, strict=True):
        given = ~np.isnan(scores)
        mean = dialogue_mean(scores[given], columns.dialogue[given])
        found[scale.key] = Description(mean, int(given.sum()), distribution(scores[given]))
    return found
