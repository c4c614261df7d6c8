"""The one computation behind the pages, the API, the commands and every export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from evaluation.stats import rounds
from evaluation.stats.agreement import Agreement, agreements
from evaluation.stats.alt_test import FOR_EXPERTS
from evaluation.stats.best import Best, best_of
from evaluation.stats.bias import Lean, lean, lean_by_rater
from evaluation.stats.comparisons import FIXED_SIZE, Comparison, compare_all, method_for
from evaluation.stats.design import Design, RoundPlan
from evaluation.stats.judges import JudgeResult, compare_judges
from evaluation.stats.ranking import Ranking, rank
from evaluation.stats.records import Columns, Rating
from evaluation.stats.slices import Slice, slices_of
from evaluation.stats.summaries import Description, SystemSummary, descriptions, summaries
from evaluation.stats.verdicts import Panelist
from groundhog_common.memory import collection_paused

ENOUGH_TO_OBJECT = 10  # dialogues


@dataclass
class Results:
    design: Design
    method: str
    level: float
    ratings: int
    raters: int | None  # None where they are not known, as is `repeats`
    dialogues: int
    repeats: int | None  # ratings of a task that the same rater had already rated
    systems: list[SystemSummary]
    comparisons: list[Comparison]
    described: dict[str, Description]
    agreement: dict[str, Agreement]
    position_bias: Lean
    position_bias_by_rater: dict[str, Lean]
    longer_reply: Lean
    ranking: Ranking = field(default_factory=Ranking)
    best: Best | None = None
    rounds: list[tuple[RoundPlan, "Results"]] = field(default_factory=list)  # each on its own
    pooled: list[Comparison] = field(default_factory=list)
    slices: list[Slice] = field(default_factory=list)
    judges: list[JudgeResult] = field(default_factory=list)

    @property
    def final(self) -> bool:
        return self.method == FIXED_SIZE

    @property
    def clear_below(self) -> float:
        """With several systems, the corrected p under which either test puts one clearly ahead."""
        return (1 - self.level) / 2

    def by_mean(self, key: str) -> list[SystemSummary]:
        """The highest first, and last those with no answer."""
        return sorted(self.systems, key=lambda summary: (summary.means[key] is None, -(summary.means[key] or 0)))

    def in_order(self) -> list[SystemSummary]:
        """As the tables and figures list the systems."""
        if self.design.primary.type in ("scale", "slider"):
            return self.by_mean(self.design.primary_key)
        named = {summary.system: summary for summary in self.systems}
        return [named[entry.system] for entry in self.ranking.ranks] or self.systems

    def clearly_below(self, system: str, key: str) -> list[str]:
        return [c.other_than(system) for c in self.comparisons if c.on(key).higher == system]


@collection_paused()
def analyze(
    ratings: Iterable[Rating],
    design: Design,
    by: Sequence[str] = (),
    judges: Sequence[Panelist] = (),
    epsilon: float = FOR_EXPERTS,
) -> Results:
    """`by` are the tags to slice by. `epsilon` is for the alternative annotator test."""
    every = list(ratings)
    main = rounds.main_part(every, design)
    results = analyze_together(main, rounds.main_design(design))
    for plan in design.rounds:
        own = [rating for rating in every if rating.round == plan.number]
        results.rounds.append((plan, analyze_together(own, rounds.own_design(plan, design))))
    results.pooled = rounds.pooled(every, design)
    results.slices = [part for tag in by for part in slices_of(main, design, tag)]
    results.judges = compare_judges(every, design, judges, epsilon) if judges else []
    return results


def analyze_together(ratings: Sequence[Rating], design: Design) -> Results:
    columns = Columns.of(ratings, design)
    method, level = method_for(design)
    final_level = level if method == FIXED_SIZE else None
    tasks, winners = columns.pair_numbers(), columns.preference
    known = design.raters_known
    results = Results(
        design=design,
        method=method,
        level=level,
        ratings=len(columns),
        raters=len(columns.raters) if known else None,
        dialogues=len(np.unique(columns.dialogue)),
        repeats=len(columns) - len(np.unique(tasks * len(columns.raters) + columns.rater)) if known else None,
        systems=summaries(columns, design, final_level),
        comparisons=compare_all(columns, design),
        described=descriptions(columns, design),
        agreement=agreements(columns, tasks, design) if known else {},  # two ratings may be one person's
        position_bias=lean(winners, columns.left),
        position_bias_by_rater=lean_by_rater(winners, columns.left, columns.rater, columns.raters) if known else {},
        longer_reply=lean(winners, columns.longer),
        best=best_of(columns, design) if design.contenders else None,
    )
    if len(columns.systems) > 2 and design.preferences:
        results.ranking = rank(columns, final_level)
        ahead = settle_verdicts(results) if design.led_by_preference else direct_verdicts(results)
        for entry in results.ranking.ranks:
            entry.ahead_of = [other.system for other in results.ranking.ranks if (entry.system, other.system) in ahead]
    return results


def direct_verdicts(results: Results) -> set[tuple[str, str]]:
    """A preference that is not primary is tested in the other questions' family, and nowhere else."""
    return {(winner, c.other_than(winner)) for c in results.comparisons if (winner := c.preference.higher)}


def settle_verdicts(results: Results) -> set[tuple[str, str]]:
    """One answer for each two of several systems, which the headline, the ranking and the head-to-head table all give.

    There are two tests: of the two systems' direct ratings, and of their strengths, which pool all ratings. Each gets
    half of the error rate. The direct ratings assume less, so the strengths cannot overrule enough of them.
    """
    threshold = results.clear_below
    ahead = {pair for pair, p in results.ranking.p_holm.items() if p < threshold}
    for comparison in results.comparisons:
        a, b, found = comparison.system_a, comparison.system_b, comparison.preference
        # The any-time test has no p, and stands alone.
        if found.higher and (found.p_holm is None or found.p_holm < threshold):
            ahead.add((found.higher, comparison.other_than(found.higher)))
        if found.estimate and (comparison.dialogues >= ENOUGH_TO_OBJECT or found.higher):
            leader = comparison.leader(found.estimate)
            ahead.discard((comparison.other_than(leader), leader))
        found.higher = a if (a, b) in ahead else b if (b, a) in ahead else None
    return ahead
