"""What a reader should know beside the headline."""

from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import DESCRIPTIVE, Comparison
from evaluation.stats.design import CLOSED_EARLY, COMPLETE, DECIDED, NEW_SYSTEMS, RUNNING
from evaluation.stats.headline import headline, none_tested, verdict
from evaluation.stats.low_alpha import low_alpha_notes
from evaluation.stats.paired import NEW_RATERS_FROM
from evaluation.stats.planning import dialogues_needed
from evaluation.stats.rounds import main_rounds
from evaluation.stats.separate import Separate
from evaluation.stats.wording import after_the_end, p_text, points, possible_gap
from groundhog_common.text import counted, listed

FEW_DIALOGUES = 20
BY_STATUS = {
    RUNNING: "The study is running, so counts and means are provisional. The any-time verdict holds however often you "
    "look; the narrower interval and the p-values come when the study is complete.",
    CLOSED_EARLY: "The study was closed before its planned size, so it reports the any-time interval and no p-values.",
    DECIDED: "The study stopped as soon as it was decided. An estimate from an early stop runs high, so report the "
    "interval.",
}
REOPEN = " Reopen and complete it to get them."
WITHOUT_A_TEST = {
    RUNNING: "The study is running, so the means are provisional. Intervals and tests come when it is complete.",
    CLOSED_EARLY: "The study was closed before its planned size, so it has means but no intervals or tests." + REOPEN,
}
CONTEST = (
    "Pairs are chosen by the ratings so far. If one system is truly the best, it is dropped at most 5% of the time, "
    "however often you look. The order of the others is only descriptive, since they meet different opponents."
)
NO_RATERS = "The file names no raters, so their number, their agreement and how they differ are not reported."


def notes(results: Results) -> list[str]:
    design = results.design
    if not results.ratings:
        return [*round_notes(results), *design.file_notes]
    by_status = (WITHOUT_A_TEST if results.method == DESCRIPTIVE else BY_STATUS).get(design.status, "")
    if design.rounds:
        by_status = by_status.replace("The study", "Round 1").replace(REOPEN, "")
    lines = [CONTEST if results.best else by_status, after_the_end(design), *round_notes(results)]
    if design.outputs == 1:
        lines += one_output_notes(results)
    elif len(results.systems) == 2:
        lines += two_system_notes(results, results.comparisons[0])
    elif results.ranking.problem != verdict(results):
        lines.append(results.ranking.problem)
    lines.append(few_dialogues(results))
    if identical := sum(comparison.identical for comparison in results.comparisons):
        lines.append(f"Ratings of two identical {design.nouns} count as equal: {identical:,}.")
    if results.repeats:
        task = "a pair" if design.outputs == 2 else f"one {design.noun}"
        lines.append(
            f"Repeated ratings of {task} by the same rater count like any other, in agreement too: {results.repeats:,}."
        )
    return [line for line in (*lines, *agreement_notes(results), *design.file_notes) if line]


def round_notes(results: Results) -> list[str]:
    if not results.rounds:
        return []
    main = [plan.number for plan in main_rounds(results.design)]
    numbers = f"round {main[0]}" if len(main) == 1 else f"rounds {listed([str(number) for number in main], 20)}"
    lines = [f"This verdict and the main tables are of {numbers}."]
    for plan, own in results.rounds:
        if plan.number not in main:
            what = "new systems" if plan.kind == NEW_SYSTEMS else "more dialogues"
            will_join = plan.kind == NEW_SYSTEMS and {plan.status, results.design.status} == {RUNNING, COMPLETE}
            how = "joins them when both are complete" if will_join else "stands on its own"
            lines.append(
                f"Round {plan.number}, with {what}, {how}. {headline(own)} {after_the_end(own.design)}".strip()
            )
    return lines


def agreement_notes(results: Results) -> list[str]:
    """Why the table of agreement is missing, or looks odd."""
    return low_alpha_notes(results) if results.design.raters_known else [NO_RATERS]


def few_dialogues(results: Results) -> str:
    fewest, whose = results.dialogues, ""
    if results.design.outputs == 1:  # systems need not share their dialogues
        least = min((s for s in results.systems if s.dialogues > 1), key=lambda s: s.dialogues, default=None)
        if least and least.dialogues < fewest:
            fewest, whose = least.dialogues, f" for {least.system}"
    if not (results.final and 1 < fewest < FEW_DIALOGUES):
        return ""
    return f"With only {fewest} dialogues{whose}, intervals and p-values are rough."


def one_output_notes(results: Results) -> list[str]:
    if not results.final:
        return []
    lines = []
    key = results.design.tested[0].key
    found = [comparison.on(key) for comparison in results.comparisons]
    inferred = not none_tested(results) if found else results.systems[0].intervals[key].low is not None
    if inferred and results.raters and results.raters < NEW_RATERS_FROM:
        lines.append(f"That holds for {few_raters(results)}.")
    if any(isinstance(one, Separate) and one.lopsided for one in found):
        lines.append(
            "Raters saw the systems unequally often, so part of a gap may be their strictness. The tests allow for "
            "that, and with few raters they find only very large gaps."
        )
    confounded = sum(bool(one.confounded) for one in found if isinstance(one, Separate))
    if confounded and inferred:
        lines.append(
            f"There is no test for {counted(confounded, 'pair')} of systems: they had different raters, so a gap may "
            "be one of strictness."
        )
    return lines


def few_raters(results: Results) -> str:
    return "this one rater" if results.raters == 1 else "these two raters"


def two_system_notes(results: Results, comparison: Comparison) -> list[str]:
    measure, lines = results.design.primary, []
    plain_preference = measure.type == "preference" and not measure.graded
    if plain_preference:
        lines.append("The gap is the share of dialogues that a system wins minus the share that it loses.")
    elif measure.graded:
        lines.append("The gap is the mean preference, with a tie as 0 points and the strongest grade as 100.")
    if measure.both_bad and (both_bad := comparison.preference.both_bad):
        lines.append(f"Ratings of “both bad” count as equal: {both_bad:,}.")
    if not results.final or measure.options:
        return lines
    found = comparison.on(measure.key)
    if found.new_raters:
        lines.append(
            f"That holds for these {results.raters} raters. For new raters like them, the gap could be anywhere "
            f"{possible_gap(comparison, found.new_raters, measure)} ({p_text(found.new_raters.p)})."
        )
    elif results.raters and results.raters < NEW_RATERS_FROM:
        lines.append(f"That holds for {few_raters(results)}. It takes three or more to say what new raters would find.")
    gap = found.estimate or 0
    if plain_preference and found.low is not None and not found.higher and abs(gap) >= 0.01:
        needed = dialogues_needed(gap, comparison.preference.equal / results.ratings)
        if needed > comparison.dialogues and not results.rounds:
            lines.append(
                f"To detect a gap of {points(gap, measure)} points with 80% power, a new study needs about "
                f"{needed:,} dialogues. As a new round of this one, they would get a test of their own."
            )
    return lines
