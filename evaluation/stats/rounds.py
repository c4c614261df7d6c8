"""Which of a study's rounds are tested together, and the interval over those that are not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from evaluation.stats import anytime
from evaluation.stats.comparisons import Comparison, compare_all
from evaluation.stats.design import COMPLETE, MORE_DIALOGUES, NEW_SYSTEMS, RUNNING, Design, RoundPlan
from evaluation.stats.records import Columns, Rating

POOLED_LEVEL = 1 - 1 / anytime.THRESHOLD


def main_rounds(design: Design) -> list[RoundPlan]:
    """The first, and each that brought new comparisons and gets the same method. They share Holm's correction."""
    first, *later = design.rounds
    if first.status not in (COMPLETE, RUNNING):
        return [first]
    return [first, *(one for one in later if one.kind == NEW_SYSTEMS and one.status == first.status)]


def main_part(ratings: Sequence[Rating], design: Design) -> list[Rating]:
    """The ratings behind the verdict and the main tables."""
    if not design.rounds:
        return list(ratings)
    numbers = {one.number for one in main_rounds(design)}
    return [rating for rating in ratings if rating.round in numbers]


def main_design(design: Design) -> Design:
    if not design.rounds:
        return design
    return replace(design, excluded_after_end=max(one.excluded_after_end for one in main_rounds(design)))


def own_design(plan: RoundPlan, design: Design) -> Design:
    """Of a round on its own. Only the first can stop when decided."""
    stops = design.stop_when_decided and plan == design.rounds[0]
    facts = {"status": plan.status, "excluded_after_end": plan.excluded_after_end, "stop_when_decided": stops}
    return replace(design, rounds=(), file_notes=(), **facts)  # type: ignore[arg-type]


def pooled(ratings: Sequence[Rating], design: Design) -> list[Comparison]:
    """The comparisons that got more dialogues, over all rounds, with the any-time interval alone.

    A dialogue is one bet. Where it came in several rounds, its first stands for it.
    """
    if not any(one.kind == MORE_DIALOGUES for one in design.rounds):
        return []
    rounds_of: defaultdict[tuple[str, frozenset[str]], set[int]] = defaultdict(set)
    for rating in ratings:
        rounds_of[rating.dialogue, frozenset((rating.system_a, rating.system_b))].add(rating.round)
    kept = [r for r in ratings if r.round == min(rounds_of[r.dialogue, frozenset((r.system_a, r.system_b))])]
    again = {one.number for one in design.rounds if one.kind == MORE_DIALOGUES}
    systems = {system for r in ratings if r.round in again for system in (r.system_a, r.system_b)}
    any_time = replace(design, rounds=(), status=RUNNING)
    found = compare_all(Columns.of(kept, any_time), any_time)
    return [comparison for comparison in found if {comparison.system_a, comparison.system_b} <= systems]
