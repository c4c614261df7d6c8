"""The slices in which two systems stand most differently from how they stand overall."""

import math
from typing import NamedTuple

import numpy as np

from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import Comparison
from evaluation.stats.design import Scale
from evaluation.stats.slices import Slice, by_systems
from evaluation.stats.wording import score_text

FEWEST_DIALOGUES = 5


class Breakdown(NamedTuple):
    """Two systems, in all and in each slice of one tag."""

    by: str
    overall: Comparison
    rows: list[tuple[Slice, Comparison]]
    furthest: tuple[Slice, Comparison] | None
    distance: float


def sliced_scale(results: Results) -> Scale:
    """Of a primary question with options, its first."""
    return results.design.tested[0]


def breakdowns(results: Results) -> list[Breakdown]:
    """The one with the furthest slice first."""
    key, found = sliced_scale(results).key, []
    whole = {(one.system_a, one.system_b): one for one in results.comparisons}
    for by in dict.fromkeys(part.by for part in results.slices):
        for systems, rows in by_systems([part for part in results.slices if part.by == by]).items():
            overall = whole[systems]
            distances = [distance(one, overall, key) for _, one in rows]
            furthest = rows[distances.index(max(distances))] if max(distances) > 1e-9 else None
            found.append(Breakdown(by, overall, rows, furthest, max(distances)))
    return sorted(found, key=lambda one: -one.distance)


def distance(part: Comparison, overall: Comparison, key: str) -> float:
    """It only orders the slices, by the figures that `score_line` gives. It is no test."""
    own, usual = part.on(key).estimate, overall.on(key).estimate
    if own is None or usual is None or part.dialogues < FEWEST_DIALOGUES:
        return 0
    if key in part.preferences:
        here, whole = (one.preferences[key] for one in (part, overall))
        if here.wins_a * whole.wins_b == here.wins_b * whole.wins_a:
            return 0
        counts = np.array([here.wins_a, here.wins_b, whole.wins_a - here.wins_a, whole.wins_b - here.wins_b]) + 0.5
        log_odds_ratio = np.log(counts) @ [1, -1, -1, 1]
        return float(abs(log_odds_ratio) / np.sqrt((1 / counts).sum()))
    return abs(own - usual) * math.sqrt(part.dialogues)


def score_line(comparison: Comparison, scale: Scale) -> str:
    """Such as "79 to 85"."""
    if votes := comparison.preferences.get(scale.key):
        return f"{votes.wins_a:,} to {votes.wins_b:,}"
    found = comparison.on(scale.key)
    if found.mean_a is None or found.mean_b is None:
        return "–"
    return f"{score_text(found.mean_a, scale.measure)} to {score_text(found.mean_b, scale.measure)}"


def departure_sentences(results: Results, most: int = 3) -> list[str]:
    scale, sentences = sliced_scale(results), []
    for by, overall, _, furthest, _ in breakdowns(results)[:most]:
        if furthest:
            part, comparison = furthest
            clear = "a clear difference" if comparison.on(scale.key).higher else "no clear difference"
            sentences.append(
                f"{overall.system_a} against {overall.system_b} is {score_line(overall, scale)} in all, and "
                f"{score_line(comparison, scale)} where {by} is {part.value} "
                f"({comparison.dialogues:,} dialogues; {clear} there)."
            )
    return sentences
