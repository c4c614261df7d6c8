"""The results in plain sentences."""

from evaluation.stats.analysis import ANY_TIME, Comparison, Results
from evaluation.stats.paired import NEW_RATERS_FROM
from evaluation.stats.planning import dialogues_needed
from evaluation.stats.records import CLOSED_EARLY, DECIDED, RUNNING, Design
from groundhog_common.intervals import Interval
from groundhog_common.text import counted

FEW_DIALOGUES = 20


def p_text(p: float | None) -> str:
    return "no p-value" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def points(gap: float) -> str:
    return f"{abs(100 * gap):.1f}"


def headline(results: Results) -> str:
    if not results.comparisons:
        return "There are no ratings yet." if results.design.status == RUNNING else "There are no ratings."
    if len(results.systems) > 2:
        return ranking_headline(results)
    comparison = results.comparisons[0]
    return early_headline(results, comparison) if results.method == ANY_TIME else final_headline(results, comparison)


def possible_gap(comparison: Comparison, bounds: Interval) -> str:
    assert bounds.low is not None and bounds.high is not None
    a, b = comparison.system_a, comparison.system_b
    if bounds.low < 0 < bounds.high:
        return f"from {points(bounds.high)} points in favour of {a} to {points(bounds.low)} points in favour of {b}"
    near, far = sorted((bounds.low, bounds.high), key=abs)
    return f"from {points(near)} to {points(far)} points in favour of {a if far > 0 else b}"


def other_than(comparison: Comparison, system: str) -> str:
    return comparison.system_b if system == comparison.system_a else comparison.system_a


def final_headline(results: Results, comparison: Comparison) -> str:
    found, both = comparison.preference, f"{comparison.system_a} and {comparison.system_b}"
    gap = found.estimate or 0
    if comparison.dialogues == 1:
        return f"One dialogue is too few to compare {both}."
    if not comparison.wins_a and not comparison.wins_b:
        return f"There is no difference between {both} in these ratings: every one is a tie."
    if found.p is None:
        return f"There is no difference between {both} in these ratings: the votes cancel out in every dialogue."
    if found.low is None:
        leader = comparison.system_a if gap > 0 else comparison.system_b
        sweep = f"it is ahead in all {comparison.dialogues:,} dialogues"
        if comparison.preferred:
            return f"{leader} is preferred to {other_than(comparison, leader)}: {sweep} (sign test, {p_text(found.p)})."
        return f"There are too few dialogues to call {leader} better, although {sweep} (sign test, {p_text(found.p)})."
    test = f"{results.level:.0%} interval, {p_text(found.p)}"
    if winner := comparison.preferred:
        return (
            f"{winner} is preferred to {other_than(comparison, winner)} by {points(gap)} percentage points; "
            f"the true gap is likely {possible_gap(comparison, found)} ({test})."
        )
    return (
        f"There is no clear difference between {both}: the true gap could be anywhere "
        f"{possible_gap(comparison, found)} ({test})."
    )


def early_headline(results: Results, comparison: Comparison) -> str:
    found, both = comparison.preference, f"{comparison.system_a} and {comparison.system_b}"
    yet = " yet" if results.design.status == RUNNING else ""
    if found.low is None:
        return f"There is no verdict on {both}{yet}: no dialogue has all of its planned ratings."
    if (found.low, found.high) == (-1, 1):
        return f"There is no clear difference between {both}{yet}: the ratings are too few to bound the gap."
    gap = f"{possible_gap(comparison, found)} ({results.level:.0%} any-time interval)"
    if winner := comparison.preferred:
        return f"{winner} is preferred to {other_than(comparison, winner)}: the true gap is likely {gap}."
    return f"There is no clear difference between {both}{yet}: the true gap could be anywhere {gap}."


def ranking_headline(results: Results) -> str:
    if results.method == ANY_TIME:
        clear = sum(comparison.preferred is not None for comparison in results.comparisons)
        return (
            f"The any-time test finds a clear preference in {clear:,} of "
            f"{counted(len(results.comparisons), 'head-to-head comparison')}; the ranking is provisional."
        )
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


def after_the_end(design: Design) -> str:
    if not design.excluded_after_end:
        return ""
    raters = counted(design.excluded_after_end, "rater was", "raters were")
    return f"{raters} excluded after the end, when the study had its planned size; the test is on what remains."


def notes(results: Results) -> list[str]:
    """What a reader should know beside the headline."""
    if not results.comparisons:
        return list(results.design.left_out)
    lines = [
        {
            RUNNING: "The study is running, so counts and means are provisional. The any-time verdict holds however "
            "often you look; the narrower interval and the p-values come when the study is complete.",
            CLOSED_EARLY: "The study was closed before its planned size, so it reports the any-time interval and no "
            "p-values.",
            DECIDED: "The study stopped as soon as it was decided. An estimate from an early stop runs high, so "
            "report the interval.",
        }.get(results.design.status, ""),
        after_the_end(results.design),
    ]
    if len(results.systems) == 2:
        lines.append("The gap is the share of dialogues that a system wins minus the share that it loses.")
        if results.method != ANY_TIME:
            lines += two_system_notes(results, results.comparisons[0])
    elif results.ranking.problem != headline(results):
        lines.append(results.ranking.problem)
    if results.method != ANY_TIME and 1 < results.dialogues < FEW_DIALOGUES:
        lines.append(f"With only {results.dialogues} dialogues, intervals and p-values are rough.")
    if identical := sum(comparison.identical for comparison in results.comparisons):
        lines.append(f"Ratings of two identical replies count as equal: {identical:,}.")
    if results.repeats:
        lines.append(
            f"Repeated ratings of a pair by the same rater count like any other, in agreement too: {results.repeats:,}."
        )
    return [line for line in (*lines, *results.design.left_out) if line]


def two_system_notes(results: Results, comparison: Comparison) -> list[str]:
    found, lines = comparison.preference, []
    if found.new_raters:
        lines.append(
            f"That holds for these {results.raters} raters. For new raters like them, the gap could be anywhere "
            f"{possible_gap(comparison, found.new_raters)} ({p_text(found.new_raters.p)})."
        )
    elif results.raters < NEW_RATERS_FROM:
        who = "this one rater" if results.raters == 1 else "these two raters"
        lines.append(f"That holds for {who}. It takes three or more to say what new raters would find.")
    if found.low is not None and not comparison.preferred and abs(found.estimate or 0) >= 0.01:
        needed = dialogues_needed(found.estimate or 0, comparison.equal / results.ratings)
        if needed > comparison.dialogues:
            lines.append(
                f"To detect a gap of {points(found.estimate or 0)} points with 80% power, a new study needs about "
                f"{needed:,} dialogues. Do not add them to this one: testing twice raises false positives."
            )
    return lines
