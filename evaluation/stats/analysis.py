"""The one computation behind the pages, the API, the commands and every export."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from evaluation.stats import anytime
from evaluation.stats.agreement import Agreement, agreement
from evaluation.stats.bias import Lean, lean, lean_by_rater
from evaluation.stats.paired import Difference, difference
from evaluation.stats.ranking import Ranking, rank
from evaluation.stats.records import COMPLETE, A, B, Columns, Design, Rating, dense, group_means
from groundhog_common.holm import holm

FIXED_SIZE, ANY_TIME = "fixed-size", "any-time"
ENOUGH_TO_OBJECT = 10  # dialogues


@dataclass
class Comparison:
    system_a: str
    system_b: str
    wins_a: int
    wins_b: int
    equal: int
    identical: int
    dialogues: int
    preference: Difference
    criteria: dict[str, Difference]
    preferred: str | None = None  # the system that is clearly preferred, where one is

    @property
    def against_the_direct_ratings(self) -> tuple[str, str] | None:
        """The verdict, as winner and loser, that these ratings lean against."""
        if not (gap := self.preference.estimate):
            return None
        return (self.system_b, self.system_a) if gap > 0 else (self.system_a, self.system_b)


@dataclass
class SystemSummary:
    system: str
    better: int
    equal: int
    worse: int
    means: dict[str, float | None]
    distributions: dict[str, dict[str, int]]


@dataclass
class Results:
    design: Design
    method: str
    level: float
    ratings: int
    raters: int
    dialogues: int
    repeats: int  # ratings of a pair that the same rater had already rated
    systems: list[SystemSummary]
    comparisons: list[Comparison]
    agreement: dict[str, Agreement]
    position_bias: Lean
    position_bias_by_rater: dict[str, Lean]
    longer_reply: Lean
    ranking: Ranking = field(default_factory=Ranking)

    @property
    def clear_below(self) -> float:
        """With several systems, the corrected p under which either test puts one clearly ahead."""
        return (1 - self.level) / 2


def analyze(ratings: Iterable[Rating], design: Design) -> Results:
    columns = Columns.of(ratings, len(design.scales))
    method, level = method_for(design)
    pairs = columns.pair_numbers()
    results = Results(
        design=design,
        method=method,
        level=level,
        ratings=len(columns),
        raters=len(columns.raters),
        dialogues=len(np.unique(columns.dialogue)),
        repeats=len(columns) - len(np.unique(pairs * len(columns.raters) + columns.rater)),
        systems=[summarize(columns, code, design) for code in range(len(columns.systems))],
        comparisons=compare_all(columns, design),
        agreement=agreements(columns, pairs, design),
        position_bias=lean(columns.preference, columns.left),
        position_bias_by_rater=lean_by_rater(columns.preference, columns.left, columns.rater, columns.raters),
        longer_reply=lean(columns.preference, columns.longer),
    )
    if len(columns.systems) > 2:
        results.ranking = rank(columns, level if method == FIXED_SIZE else None)
        settle_verdicts(results)
    return results


def settle_verdicts(results: Results) -> None:
    """One answer for each two of several systems, which the headline, the ranking and the head-to-head table all give.

    There are two tests: of the two systems' direct ratings, and of their strengths, which pool all ratings. Each gets
    half of the error rate. The direct ratings assume less, so the strengths cannot overrule enough of them.
    """
    threshold = results.clear_below
    ahead = {pair for pair, p in results.ranking.p_holm.items() if p < threshold}
    for comparison in results.comparisons:
        a, b, p = comparison.system_a, comparison.system_b, comparison.preference.p_holm
        if comparison.preferred and (p is None or p < threshold):  # the any-time test has no p, and stands alone
            ahead.add((a, b) if comparison.preferred == a else (b, a))
        if comparison.dialogues >= ENOUGH_TO_OBJECT or comparison.preferred:
            ahead -= {comparison.against_the_direct_ratings}
        comparison.preferred = a if (a, b) in ahead else b if (b, a) in ahead else None
    for entry in results.ranking.ranks:
        entry.ahead_of = [other.system for other in results.ranking.ranks if (entry.system, other.system) in ahead]


def method_for(design: Design) -> tuple[str, float]:
    if design.status != COMPLETE:
        return ANY_TIME, 1 - 1 / anytime.THRESHOLD
    # Stopping when decided has spent one point of the 5%.
    return FIXED_SIZE, 0.96 if design.stop_when_decided else 0.95


def compare_all(columns: Columns, design: Design) -> list[Comparison]:
    method, level = method_for(design)
    groups = list(columns.comparisons())
    comparisons = [compare(group, design) for group in groups]
    if method == ANY_TIME:
        # Every possible pair of systems takes an equal part of the 1%.
        possible_pairs = len(columns.systems) * (len(columns.systems) - 1) // 2
        for comparison, group in zip(comparisons, groups, strict=True):
            look_early(comparison, group, anytime.THRESHOLD * possible_pairs)
        return comparisons
    for family in ([c.preference for c in comparisons], [d for c in comparisons for d in c.criteria.values()]):
        for member, corrected in zip(family, holm([member.p for member in family]), strict=True):
            member.p_holm = corrected
    for comparison in comparisons:
        if comparison.preference.p_holm is not None and comparison.preference.p_holm < 1 - level:
            comparison.preferred = (
                comparison.system_a if (comparison.preference.estimate or 0) > 0 else comparison.system_b
            )
    return comparisons


def compare(group: Columns, design: Design) -> Comparison:
    method, level = method_for(design)

    def estimate(d: np.ndarray, rows: np.ndarray | slice, bound: float) -> Difference:
        if method == FIXED_SIZE:
            return difference(d[rows], group.dialogue[rows], group.rater[rows], level, bound)
        return Difference(estimate=dialogue_mean(d[rows], group.dialogue[rows]))

    criteria = {}
    for number, scale in enumerate(design.scales):
        a, b = group.scores[:, number].T
        both = ~np.isnan(a - b)
        criteria[scale.key] = found = estimate(a - b, both, scale.span) if both.any() else Difference()
        found.mean_a, found.mean_b = (dialogue_mean(scores[both], group.dialogue[both]) for scores in (a, b))
    return Comparison(
        system_a=group.systems[group.system_a[0]],
        system_b=group.systems[group.system_b[0]],
        wins_a=int((group.preference == A).sum()),
        wins_b=int((group.preference == B).sum()),
        equal=int((group.preference == 0).sum()),
        identical=int(group.identical.sum()),
        dialogues=len(np.unique(group.dialogue)),
        preference=estimate(group.preference, slice(None), 1),
        criteria=criteria,
    )


def look_early(comparison: Comparison, group: Columns, threshold: float) -> None:
    dialogue = dense(group.dialogue)
    completed = np.bincount(dialogue)[dialogue] >= group.planned
    if completed.any():
        means = group_means(group.preference[completed], dialogue[completed])
        comparison.preference.low, comparison.preference.high = anytime.interval(means, threshold)
        comparison.preference.evidence = float(np.exp(min(anytime.log_evidence(means), 700)))
        if anytime.decided(means, threshold):
            comparison.preferred = comparison.system_a if means.mean() > 0 else comparison.system_b


def dialogue_mean(values: np.ndarray, dialogue: np.ndarray) -> float | None:
    return float(group_means(values, dialogue).mean()) if len(values) else None


def summarize(columns: Columns, code: int, design: Design) -> SystemSummary:
    rows = np.flatnonzero((columns.system_a == code) | (columns.system_b == code))
    side = (columns.system_b[rows] == code).astype(int)
    worse, equal, better = map(int, np.bincount(columns.preference[rows] * (1 - 2 * side) + 1, minlength=3))
    summary = SystemSummary(columns.systems[code], better, equal, worse, {}, {})
    for number, scale in enumerate(design.scales):
        # Only ratings that scored both replies, so that two systems' means differ by the tested estimate.
        scored = ~np.isnan(columns.scores[rows, number].sum(axis=1))
        scores = columns.scores[rows, number, side][scored]
        summary.means[scale.key] = dialogue_mean(scores, columns.dialogue[rows][scored])
        points, counts = np.unique(scores, return_counts=True)
        summary.distributions[scale.key] = {f"{p:g}": int(c) for p, c in zip(points, counts, strict=True)}
    return summary


def agreements(columns: Columns, pairs: np.ndarray, design: Design) -> dict[str, Agreement]:
    chosen = ~columns.identical
    found = {"preference": agreement(columns.preference[chosen], pairs[chosen], columns.dialogue[chosen], "nominal")}
    replies = np.stack([2 * pairs, 2 * pairs + 1], axis=1)
    dialogue = np.stack([columns.dialogue] * 2, axis=1)
    for number, scale in enumerate(design.scales):
        scored = ~np.isnan(columns.scores[:, number])
        scored[columns.identical, 1] = False  # one reply, scored once
        found[scale.key] = agreement(columns.scores[:, number][scored], replies[scored], dialogue[scored], "ordinal")
    return found
