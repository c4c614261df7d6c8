"""Each two systems, on each question."""

from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from math import comb, exp

import numpy as np

from evaluation.stats import anytime
from evaluation.stats.design import COMPLETE, Design
from evaluation.stats.paired import Difference, Groups, tested
from evaluation.stats.records import Columns, run_starts
from evaluation.stats.separate import Contrast, Separate
from groundhog_common.holm import holm

FIXED_SIZE, ANY_TIME, DESCRIPTIVE = "fixed-size", "any-time", "descriptive"
ALL = slice(None)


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
    if design.outputs == 1:
        comparisons = [compare_separate(a, b, design) for a, b in combinations(columns.comparisons(), 2)]
    else:
        comparisons = compare_side_by_side(columns, design)
    if method == ANY_TIME:
        # Every possible pair of systems, and every option, takes an equal part of the 1%.
        tests = (looks or comb(len(design.contenders or columns.systems), 2)) * len(design.primary.scales())
        look_early(comparisons, columns, design, anytime.THRESHOLD * tests)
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


def groups_of(columns: Columns, rows: np.ndarray | slice = ALL) -> Groups:
    """Of these rows. A group that has none of them keeps its number."""
    group = columns.comparison_numbers()
    return Groups(int(group.max(initial=-1)) + 1, group[rows], columns.dialogue[rows], columns.rater[rows])


def compare_side_by_side(columns: Columns, design: Design) -> list[Comparison]:
    method, level = method_for(design)
    by_key, every = differences(columns, design), groups_of(columns)

    def estimates(d: np.ndarray, groups: Groups, bound: float) -> list[Difference]:
        if method == FIXED_SIZE:
            return tested(d, groups, level, bound)
        return [Difference(estimate=estimate) for estimate in groups.means(d)]

    def counts(chosen: np.ndarray) -> list[int]:
        return np.bincount(every.group[chosen], minlength=every.count).tolist()

    first = run_starts(every.group)
    names = (
        [columns.systems[code] for code in codes[first].tolist()] for codes in (columns.system_a, columns.system_b)
    )
    comparisons = list(map(Comparison, *names, every.dialogues.tolist(), counts(columns.identical)))
    for number, measure in enumerate(design.preferences):
        d = by_key[measure.key]
        tallies = zip(*map(counts, (d > 0, d < 0, d == 0, columns.both_bad[:, number])), strict=True)
        for comparison, found, tally in zip(comparisons, estimates(d, every, 1), tallies, strict=True):
            comparison.preferences[measure.key] = votes = Votes(**vars(found))
            votes.wins_a, votes.wins_b, votes.equal, votes.both_bad = tally
    for number, scale in enumerate(design.scales):
        both = ~np.isnan(by_key[scale.key])
        groups = every if both.all() else groups_of(columns, both)
        means = zip(*map(groups.means, columns.scores[both, number].T), strict=True)
        for comparison, found, mean in zip(
            comparisons, estimates(by_key[scale.key][both], groups, scale.bound), means, strict=True
        ):
            comparison.criteria[scale.key], (found.mean_a, found.mean_b) = found, mean
    return comparisons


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


def completed_means(columns: Columns, d: np.ndarray) -> list[np.ndarray]:
    """For each two systems, the means of `d` in the dialogues that have all of their ratings."""
    every = groups_of(columns)
    rows = (every.cell_sizes[every.cell] >= columns.planned) & ~np.isnan(d)
    groups = groups_of(columns, rows)
    return np.split(groups.cell_means(d[rows]), np.cumsum(groups.dialogues))[:-1]


def look_early(comparisons: list[Comparison], columns: Columns, design: Design, threshold: float) -> None:
    """On the primary question alone, with its differences scaled to -1..1."""

    @cache  # among many systems, most have met too seldom to differ
    def look(sorted_means: tuple[float, ...]) -> tuple[float, float, float]:
        means = np.array(sorted_means)
        return *anytime.interval(means, threshold), anytime.log_evidence(means)

    by_key = differences(columns, design)
    for scale in (scale for scale in design.primary.scales() if scale.bound):
        for comparison, means in zip(
            comparisons, completed_means(columns, by_key[scale.key] / scale.bound), strict=True
        ):
            if values := tuple(sorted(means.tolist())):
                found, (low, high, log_evidence) = comparison.on(scale.key), look(values)
                found.low, found.high, found.evidence = (
                    low * scale.bound,
                    high * scale.bound,
                    exp(min(log_evidence, 700)),
                )
                if anytime.decides(log_evidence, threshold):
                    found.higher = comparison.leader(sum(values))
