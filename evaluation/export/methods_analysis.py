"""The part of a methods paragraph that is about the analysis."""

from evaluation.export.methods_further import contest_sentence
from evaluation.stats.agreement import level_of
from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import DESCRIPTIVE
from evaluation.stats.design import CLOSED_EARLY, DECIDED, RUNNING, Design
from evaluation.stats.ranking import JACKKNIFE_BELOW
from evaluation.stats.separate import Separate
from groundhog_common.text import counted

WHY_EARLY = {
    RUNNING: "The study was still running",
    CLOSED_EARLY: "The study was closed before its planned size",
    DECIDED: "The study stopped by a rule set in advance (an e-value of 100)",
}


def analysis_sentences(results: Results, *, not_applicable: bool) -> list[str]:
    design = results.design
    by = f" by {counted(results.raters, 'rater')}" if results.raters is not None else ""
    sentences = [
        f"The analysis covers {counted(results.ratings, 'rating')} of {counted(results.dialogues, 'dialogue')}{by}, "
        "with the dialogue as the unit.",
        *coding_sentences(design, not_applicable),
        test_sentence(results) if results.final else early_sentence(results),
    ]
    every = [comparison.on(scale.key) for comparison in results.comparisons for scale in design.tested]
    if any(one.p is not None and one.low is None for one in every):
        sentences.append("Where the difference was the same in every dialogue, p came from an exact test instead.")
    if results.ranking.ranks:
        sentences.append(ranking_sentence(results))
    if len(results.systems) > 2 and results.final and design.led_by_preference:
        sentences.append(
            "One system was called clearly ahead of another where their direct ratings, or else their strengths, "
            f"differed at the {results.clear_below:.3f} level after Holm's correction."
        )
    found = results.agreement.get(design.primary_key)
    if found and found.alpha is not None:
        level = level_of(design.primary)
        sentences.append(f"Krippendorff's alpha ({level}) for {subject(design)} was {found.alpha:.2f}.")
    return sentences


def subject(design: Design) -> str:
    return "the preference" if design.led_by_preference and not design.preferences[1:] else design.primary.name


def coding_sentences(design: Design, not_applicable: bool) -> list[str]:
    in_pairs = design.outputs == 2 and design.about_each
    both = f"; means and tests use the ratings that scored both {design.nouns}" if in_pairs else ""
    sliders = any(m.type == "slider" for m in design.about_each)
    applies = {
        "A graded preference was scaled to run from -1 to 1.": any(m.graded for m in design.measures),
        "“Both bad” counted as a tie.": design.offers_both_bad,
        f"“Not applicable” counted as no answer{both}.": not_applicable,
        "Each option counted as a scale from 0 to 1.": any(m.options for m in design.about_each),
        "Sliders were also standardised for each rater; that is reported but not tested.": design.raters_known
        and sliders,
    }
    return [sentence for sentence, true in applies.items() if true]


def early_sentence(results: Results) -> str:
    if results.best:
        return contest_sentence(results.best)
    why = WHY_EARLY[results.design.status]
    if results.rounds:
        why = why.replace("The study", "The first round")
    if results.method == DESCRIPTIVE:
        return f"{why}, so we report means without intervals or tests."
    return (
        f"{why}, so we report a 99% confidence sequence for {subject(results.design)}, which is valid at any stopping "
        "time."
    )


def test_sentence(results: Results) -> str:
    design = results.design
    if not results.comparisons:
        return f"Means have {results.level:.0%} t intervals over the dialogues' means."
    size = "on the ratings that remain" if design.excluded_after_end else "at the planned size"
    sentence = f"Differences were tested once, {size}, at the {1 - results.level:.2f} level"
    if design.stop_when_decided:
        sentence += " (lowered to allow for a rule to stop early that was not met)"
    sentence += f", by {test_name(results)}."
    of_primary = [
        what
        for what, several in (("pairs of systems", results.comparisons[1:]), ("options", design.primary.options[1:]))
        if several
    ]
    families = [f"the {' and '.join(of_primary)} for {subject(design)}"] if of_primary else []
    if len(design.tested) > len(design.primary.scales()):
        families.append("all tests of the other questions together")
    return sentence + (f" Holm's correction was applied over {', and over '.join(families)}." if families else "")


def test_name(results: Results) -> str:
    if results.design.outputs == 2:
        return "a two-sided t-test on the dialogues' means"
    found = [one for c in results.comparisons for one in c.criteria.values() if isinstance(one, Separate)]
    shared = any(one.shared_dialogues for one in found)
    if all(one.shared_dialogues == results.dialogues for one in found):
        name = "a two-sided paired t-test on the dialogues' means"
    elif shared:
        name = "a two-sided t-test on the dialogues' means, paired in the dialogues that two systems shared"
    else:
        name = "Welch's two-sided t-test on the dialogues' means"
    if not results.design.raters_known:
        return name
    return f"{name}, with its variance corrected for raters of unequal strictness"


def ranking_sentence(results: Results) -> str:
    sentence = "Systems were ranked by a Bradley-Terry model with a tie as half a win"
    if all(rank.low is None for rank in results.ranking.ranks):
        return sentence + "."
    few = results.dialogues < JACKKNIFE_BELOW
    return sentence + (", with jackknife errors over dialogues." if few else ", with errors clustered by dialogue.")
