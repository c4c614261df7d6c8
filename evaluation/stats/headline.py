"""The verdict on the primary question, in a sentence."""

from evaluation.stats.analysis import Results
from evaluation.stats.best import Best
from evaluation.stats.comparisons import ANY_TIME, DESCRIPTIVE, Comparison
from evaluation.stats.design import COMPLETE, RUNNING
from evaluation.stats.separate import Separate
from evaluation.stats.wording import p_text, points, possible_gap, score_text
from groundhog_common.text import counted, listed


def headline(results: Results) -> str:
    design = results.design
    if not results.ratings:
        return "There are no ratings yet." if design.status == RUNNING else "There are no ratings."
    sentence = verdict(results)
    only_preference = design.led_by_preference and len(design.preferences) == 1
    return sentence if only_preference else f"{design.primary.name}: {sentence}"


def verdict(results: Results) -> str:
    primary, several = results.design.primary, len(results.systems) > 2
    if results.best:
        return contest_verdict(results, results.best)
    if results.design.led_by_preference:
        if several:
            return ranking_verdict(results)
    elif all(summary.means[primary.scales()[0].key] is None for summary in results.systems):
        return "There are no answers that can be used."
    elif primary.options:
        return options_verdict(results)
    elif not results.comparisons or results.method == DESCRIPTIVE:
        return highest_mean(results)
    elif several:
        return means_verdict(results)
    comparison = results.comparisons[0]
    return final_verdict(results, comparison) if results.final else early_verdict(results, comparison)


def yet(results: Results) -> str:
    return " yet" if results.design.status == RUNNING else ""


def contest_verdict(results: Results, best: Best) -> str:
    systems, names = len(best.standings), listed(best.remaining, 10)
    if best.system:
        return f"{best.system} is the best of the {systems} systems: each of the others was clearly beaten."
    if not best.remaining:
        return f"None of the {systems} systems is the best: each was clearly beaten by another."
    still_in = f"{len(best.remaining)} of the {systems} systems are still in: {names}"
    if best.trails:
        still_in = f"{names} is the last one in, but is behind {listed(best.trails)} in their meetings"
    if len(best.remaining) == systems:
        still_in = f"All {systems} systems are still in"
    if results.design.status == RUNNING:
        return f"{still_in}."
    why = "its budget or its dialogues ran out" if results.design.status == COMPLETE else "it was closed"
    return f"The study did not find the best before {why}. {still_in}."


def is_ahead(results: Results, comparison: Comparison, winner: str) -> str:
    verb = "is preferred to" if results.design.led_by_preference else "scores higher than"
    return f"{winner} {verb} {comparison.other_than(winner)}"


def final_verdict(results: Results, comparison: Comparison) -> str:
    measure = results.design.primary
    found, both = comparison.on(measure.key), f"{comparison.system_a} and {comparison.system_b}"
    gap = found.estimate or 0
    if found.p is None:
        return untested(results, comparison)
    if found.low is None:
        leader = comparison.leader(gap)
        unpaired = isinstance(found, Separate) and found.shared_dialogues < comparison.dialogues
        test = "permutation test" if unpaired else "sign test"
        every = f"all {comparison.dialogues:,} dialogues" if measure.type == "preference" else "every dialogue compared"
        sweep = f"it is ahead in {every} ({test}, {p_text(found.p)})"
        if found.higher:
            return f"{is_ahead(results, comparison, leader)}: {sweep}."
        return f"There are too few dialogues to call {leader} better, although {sweep}."
    possible = f"{possible_gap(comparison, found, measure)} ({results.level:.0%} interval, {p_text(found.p)})"
    if not found.higher:
        return f"There is no clear difference between {both}: the true gap could be anywhere {possible}."
    unit = "percentage points" if measure.type == "preference" and not measure.graded else "points"
    ahead = is_ahead(results, comparison, found.higher)
    return f"{ahead} by {points(gap, measure)} {unit}; the true gap is likely {possible}."


def untested(results: Results, comparison: Comparison) -> str:
    found, both = comparison.on(results.design.primary_key), f"{comparison.system_a} and {comparison.system_b}"
    if isinstance(found, Separate) and found.confounded:
        return f"{both} cannot be compared: they had different raters, so a gap may be one of strictness."
    if comparison.dialogues == 1:
        return f"One dialogue is too few to compare {both}."
    none = f"There is no difference between {both} in these ratings"
    if results.design.led_by_preference:
        ties = not comparison.preference.wins_a and not comparison.preference.wins_b
        return f"{none}: every one is a tie." if ties else f"{none}: the votes cancel out in every dialogue."
    if found.estimate is not None and abs(found.estimate) < 1e-9:
        return f"{none}."
    return f"Too few dialogues have answers to compare {both}."


def none_tested(results: Results) -> str:
    """Why no two systems have a test of the primary question; empty where some do, or none is due."""
    every = [c.on(scale.key) for c in results.comparisons for scale in results.design.primary.scales()]
    if not results.final or any(found.p is not None for found in every):
        return ""
    if any(isinstance(found, Separate) and found.confounded for found in every):
        return "The systems cannot be compared: they had different raters, so a gap may be one of strictness."
    if results.dialogues > 1 and all(found.estimate is not None and abs(found.estimate) < 1e-9 for found in every):
        return "There is no difference between the systems in these ratings."
    return "Too few dialogues have answers to compare the systems."


def early_verdict(results: Results, comparison: Comparison) -> str:
    measure = results.design.primary
    found, both = comparison.on(measure.key), f"{comparison.system_a} and {comparison.system_b}"
    if found.low is None:
        answered = "" if results.design.led_by_preference else "with answers "
        return f"There is no verdict on {both}{yet(results)}: no dialogue {answered}has all of its planned ratings."
    unclear, bound = f"There is no clear difference between {both}{yet(results)}", measure.scales()[0].bound
    if (found.low, found.high) == (-bound, bound):
        return f"{unclear}: the ratings are too few to bound the gap."
    gap = f"{possible_gap(comparison, found, measure)} ({results.level:.0%} any-time interval)"
    if found.higher:
        return f"{is_ahead(results, comparison, found.higher)}: the true gap is likely {gap}."
    return f"{unclear}: the true gap could be anywhere {gap}."


def ranking_verdict(results: Results) -> str:
    if results.method == ANY_TIME:
        return f"{any_time_count(results, 'preference')}; the ranking is provisional."
    if not results.ranking.ranks:
        return results.ranking.problem
    first, *others = results.ranking.ranks
    if len(first.ahead_of) == len(others):
        return f"{first.system} ranks first, clearly ahead of each of the other {len(others)} systems."
    if rival := next((rank.system for rank in others if first.system in rank.ahead_of), None):
        return f"No system is clearly the best: {first.system} ranks first, but {rival} is clearly preferred to it."
    if first.ahead_of:
        return (
            f"{first.system} ranks first; it is clearly ahead of {len(first.ahead_of)} of the other {len(others)} "
            f"systems, but not of {next(rank.system for rank in others if rank.system not in first.ahead_of)}."
        )
    if all(rank.strength is not None and abs(rank.strength) < 1e-9 for rank in results.ranking.ranks):
        return f"There is no difference between the {len(results.systems)} systems in these ratings."
    return f"No system is clearly the best: {first.system} ranks first, but is not clearly ahead of any other."


def any_time_count(results: Results, what: str) -> str:
    clear = sum(bool(comparison.on(results.design.primary_key).higher) for comparison in results.comparisons)
    comparisons = counted(len(results.comparisons), "head-to-head comparison")
    return f"The any-time test finds a clear {what} in {clear:,} of {comparisons}"


def highest_mean(results: Results) -> str:
    """Where there is nothing to compare, or no test to compare by."""
    measure = results.design.primary
    first = results.by_mean(measure.key)[0]
    mean, bounds = score_text(first.means[measure.key], measure), first.intervals[measure.key]
    if results.comparisons:
        lowest = min(one for summary in results.systems if (one := summary.means[measure.key]) is not None)
        means = f"The systems' means run from {score_text(lowest, measure)} to {mean}."
        return f"There is no verdict{yet(results)}. {means}"
    if bounds.low is None:
        return f"{first.system} has a mean of {mean}{' so far' if yet(results) else ''}."
    interval = f"{score_text(bounds.low, measure)} to {score_text(bounds.high, measure)}"
    return f"{first.system} has a mean of {mean} ({results.level:.0%} interval {interval})."


def means_verdict(results: Results) -> str:
    measure = results.design.primary
    if results.method == ANY_TIME:
        return f"{any_time_count(results, 'difference')}."
    if why := none_tested(results):
        return why
    first, *others = (summary.system for summary in results.by_mean(measure.key))
    best, second = (summary.means[measure.key] for summary in results.by_mean(measure.key)[:2])
    highest = f"{first} {'shares' if best == second else 'has'} the highest mean, {score_text(best, measure)}"
    below = results.clearly_below(first, measure.key)
    if len(below) == len(others):
        return f"{highest}, clearly above each of the other {len(others)} systems."
    if below:
        rival = next(other for other in others if other not in below)
        return f"{highest}; it is clearly above {len(below)} of the other {len(others)} systems, but not above {rival}."
    return f"No system is clearly the highest: {highest}, but is not clearly above any other."


def options_verdict(results: Results) -> str:
    """An option may be good or bad, so no system is called better."""
    measure = results.design.primary
    option_of = {scale.key: option for scale, option in zip(measure.scales(), measure.options, strict=True)}
    if not results.comparisons:
        (only,) = results.systems
        key = max(option_of, key=lambda key: only.means[key] or 0)
        if not only.means[key]:
            return f"No option is ever chosen for {only.system}{' so far' if yet(results) else ''}."
        share = score_text(only.means[key], measure)
        return f"No option is chosen for {only.system} more often than “{option_of[key]}”, at {share}."
    if results.method == DESCRIPTIVE:
        return f"There is no verdict{yet(results)}. The table has each option's share."
    if why := none_tested(results):
        return why
    every = [(comparison, key, comparison.on(key)) for comparison in results.comparisons for key in option_of]
    clear = [entry for entry in every if entry[2].higher]
    if not clear:
        return f"There is no clear difference between the systems in any option{yet(results)}."
    comparison, key, found = max(clear, key=lambda entry: abs(entry[2].estimate or 0))
    assert found.higher
    shares = (found.mean_a, found.mean_b) if found.higher == comparison.system_a else (found.mean_b, found.mean_a)
    test = f"{p_text(found.p_holm)} after Holm's correction" if results.final else "any-time test"
    if results.design.outputs == 2 and len(results.systems) > 2:
        test = f"where they met; {test}"
    return (
        f"“{option_of[key]}” is chosen more often for {found.higher} than for {comparison.other_than(found.higher)}, "
        f"{score_text(shares[0], measure)} against {score_text(shares[1], measure)} ({test})."
        + (f" It is the largest of {len(clear):,} clear differences." if clear[1:] else "")
    )
