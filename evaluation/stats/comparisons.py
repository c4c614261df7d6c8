"""Each two systems, on each question."""

from dataclasses import dataclass, field
from itertools import combinations
from math import comb

import numpy as np

from evaluation.stats import anytime
from evaluation.stats.design import COMPLETE, Design
from evaluation.stats.paired import Difference, difference
from evaluation.stats.records import Columns, dense, dialogue_mean, group_means
from evaluation.stats.separate import Contrast, Separate
from groundhog_common.holm import holm

FIXED_SIZE, ANY_TIME, DESCRIPTIVE = "fixed-size", "any-time", "descriptive"


@dataclass
class Votes(Difference):
    wins_a: int = 0
    wins_b: int = 0
    equal: int = 0
    both_bad: int = 0  # these are among the equal ones


@dataclass
class Comparison:
    system_a: str
    system_b: str
    dialogues: int
    identical: int = 0
    preferences: dict[str, Votes] = field(default_factory=dict)  # the lead one first
    criteria: dict[str, Difference] = field(default_factory=dict)

    @property
    def preference(self) -> Votes:
        return next(iter(self.preferences.values()))

    def on(self, key: str) -> Difference:
        return self.preferences[key] if key in self.preferences else self.criteria[key]

    def leader(self, gap: float) -> str:
        return self.system_a if gap > 0 else self.system_b

    def other_than(self, system: str) -> str:
        return self.system_b if system == self.system_a else self.system_a


def method_for(design: Design) -> tuple[str, float]:
    # In a study that finds the best, how often two systems meet depends on how they do.
    if design.status == COMPLETE and not design.contenders:
        # Stopping when decided has spent one point of the 5%.
        return FIXED_SIZE, 0.96 if design.stop_when_decided else 0.95
    # The any-time test needs each dialogue to be a fair bet, and with one output a strict rater makes it unfair.
    return ANY_TIME if design.outputs == 2 else DESCRIPTIVE, 1 - 1 / anytime.THRESHOLD


def compare_all(columns: Columns, design: Design, looks: int = 0) -> list[Comparison]:
    """`looks` is how many comparisons share the any-time test's error rate, if there are more than these."""
    method, level = method_for(design)
    groups = list(columns.comparisons())
    if design.outputs == 1:
        comparisons = [compare_separate(a, b, design) for a, b in combinations(groups, 2)]
    else:
        comparisons = [compare_side_by_side(group, design) for group in groups]
    if method == ANY_TIME:
        # Every possible pair of systems, and every option, takes an equal part of the 1%.
        tests = (looks or comb(len(design.contenders or columns.systems), 2)) * len(design.primary.scales())
        for comparison, group in zip(comparisons, groups, strict=True):
            look_early(comparison, group, design, anytime.THRESHOLD * tests)
    elif method == FIXED_SIZE:
        for family in design.families:
            correct([(comparison, comparison.on(key)) for comparison in comparisons for key in family], level)
    return comparisons


def correct(family: list[tuple[Comparison, Difference]], level: float) -> None:
    for (comparison, found), p in zip(family, holm([found.p for _, found in family]), strict=True):
        found.p_holm = p
        found.higher = comparison.leader(found.estimate or 0) if p is not None and p < 1 - level else None


def differences(group: Columns, design: Design) -> dict[str, np.ndarray]:
    """System a minus system b in each rating, by key; NaN where either has no answer."""
    votes = {measure.key: group.margins[:, n] / measure.span for n, measure in enumerate(design.preferences)}
    return votes | {scale.key: group.scores[:, n, 0] - group.scores[:, n, 1] for n, scale in enumerate(design.scales)}


def compare_side_by_side(group: Columns, design: Design) -> Comparison:
    method, level = method_for(design)
    by_key = differences(group, design)

    def estimate(d: np.ndarray, bound: float) -> Difference:
        given = ~np.isnan(d)
        if method == FIXED_SIZE and given.any():
            return difference(d[given], group.dialogue[given], group.rater[given], level, bound)
        return Difference(estimate=dialogue_mean(d[given], group.dialogue[given]))

    names = group.systems[group.system_a[0]], group.systems[group.system_b[0]]
    comparison = Comparison(*names, len(np.unique(group.dialogue)), int(group.identical.sum()))
    for number, measure in enumerate(design.preferences):
        d = by_key[measure.key]
        comparison.preferences[measure.key] = Votes(
            **vars(estimate(d, 1)),
            wins_a=int((d > 0).sum()),
            wins_b=int((d < 0).sum()),
            equal=int((d == 0).sum()),
            both_bad=int(group.both_bad[:, number].sum()),
        )
    for number, scale in enumerate(design.scales):
        both = ~np.isnan(by_key[scale.key])
        comparison.criteria[scale.key] = found = estimate(by_key[scale.key], scale.bound)
        found.mean_a, found.mean_b = (dialogue_mean(s, group.dialogue[both]) for s in group.scores[both, number].T)
    return comparison


def compare_separate(a: Columns, b: Columns, design: Design) -> Comparison:
    method, level = method_for(design)
    side = np.repeat([0, 1], [len(a), len(b)])
    dialogue, rater = np.concatenate([a.dialogue, b.dialogue]), np.concatenate([a.rater, b.rater])
    comparison = Comparison(a.systems[a.system_a[0]], b.systems[b.system_a[0]], len(np.unique(dialogue)))
    contrast, made_for = None, None
    for scale, scores in zip(design.scales, np.concatenate([a.scores, b.scores])[:, :, 0].T, strict=True):
        given = ~np.isnan(scores)
        if len(np.unique(side[given])) < 2:
            comparison.criteria[scale.key] = Separate()
            continue
        if contrast is None or made_for != given.tobytes():
            contrast, made_for = Contrast(side[given], dialogue[given], rater[given]), given.tobytes()
        comparison.criteria[scale.key] = found = contrast.test(scores[given], level, scale.bound)
        if method != FIXED_SIZE:
            found.low = found.high = found.p = None
            found.lopsided = found.confounded = False
    if not design.raters_known:
        for one in comparison.criteria.values():
            assert isinstance(one, Separate)
            one.lopsided = one.confounded = None
    return comparison


def look_early(comparison: Comparison, group: Columns, design: Design, threshold: float) -> None:
    """On the primary question alone, with its differences scaled to -1..1."""
    dialogue, by_key = dense(group.dialogue), differences(group, design)
    completed = np.bincount(dialogue)[dialogue] >= group.planned
    for scale in design.primary.scales():
        found, rows = comparison.on(scale.key), completed & ~np.isnan(by_key[scale.key])
        if rows.any() and scale.bound:
            means = group_means(by_key[scale.key][rows], dialogue[rows]) / scale.bound
            found.low, found.high = (end * scale.bound for end in anytime.interval(means, threshold))
            found.evidence = float(np.exp(min(anytime.log_evidence(means), 700)))
            if anytime.decided(means, threshold):
                found.higher = comparison.leader(means.mean())
