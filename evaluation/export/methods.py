"""A methods paragraph, written from a study's facts."""

from evaluation.models import Study, TaskKind
from evaluation.results.completion import skipped
from evaluation.stats import records
from evaluation.stats.analysis import Results
from evaluation.stats.ranking import JACKKNIFE_BELOW
from evaluation.stats.wording import after_the_end
from groundhog_common.text import counted, listed

ANY_TIME = "we report a 99% confidence sequence for the preference, which is valid at any stopping time"


def methods_paragraph(study: Study, results: Results) -> str:
    systems = [system.name for system in study.systems.order_by("pk")]
    criteria = ", ".join(f"{q.name} ({q.summary()})" for q in study.rubric.questions if q.scales())
    excluded = study.raters.exclude(exclusion="").count()
    checks = study.assignments.filter(task__kind=TaskKind.CHECK, rating__isnull=False).count()
    skips = skipped(study).count()
    twice = study.tasks.filter(needed=2).count() if study.percent_twice else 0
    sentences = [
        f"We compared {len(systems)} systems ({listed(systems, 10)}) in a blinded pairwise evaluation with GroundHog.",
        f"The study had {counted(study.task_count, 'pair')} of replies, sampled and ordered with seed {study.seed}, "
        f"each planned for {counted(study.ratings_per_pair, 'rating')}"
        + (f", and {twice:,} of them for a second by another rater." if twice else "."),
        "Raters saw the dialogue and two replies without system names, on random sides that were balanced for each "
        "rater, and chose the better reply or called them equal.",
        f"They also scored each reply on {criteria}." if criteria else "",
        "Two identical replies were shown once and counted as equal."
        if study.tasks.filter(identical=True).exists()
        else "",
        f"Raters began with {counted(study.practice_count, 'practice pair')}, not analysed."
        if study.practice_count
        else "",
        f"Raters answered {counted(checks, 'attention check')}, not analysed." if checks else "",
        f"Raters skipped a pair {counted(skips, 'time')}, and {study.places - study.places_filled:,} of the "
        f"{study.places:,} planned ratings are missing."
        if skips
        else "",
        f"We excluded {counted(excluded, 'rater')}; the reasons are published with the data." if excluded else "",
        after_the_end(results.design),
        f"The analysis covers {counted(results.ratings, 'rating')} of {counted(results.dialogues, 'dialogue')} by "
        f"{counted(results.raters, 'rater')}, with the dialogue as the unit.",
        test_sentence(results),
        ranking_sentence(results) if results.ranking.ranks else "",
        clear_sentence(results) if len(results.systems) > 2 and results.design.status == records.COMPLETE else "",
    ]
    if (alpha := results.agreement["preference"].alpha) is not None:
        sentences.append(f"Krippendorff's alpha for the preference was {alpha:.2f}.")
    return " ".join(filter(None, sentences))


def test_sentence(results: Results) -> str:
    if results.design.status == records.COMPLETE:
        families = ["the scales"] * bool(results.design.scales) + ["the pairs of systems"] * (len(results.systems) > 2)
        size = "on the ratings that remain" if results.design.excluded_after_end else "at the planned size"
        return (
            f"Differences were tested once, {size}, by a two-sided t-test on the dialogues' means at the "
            f"{1 - results.level:.2f} level"
            + (", lowered to allow for a rule to stop early that was not met" * results.design.stop_when_decided)
            + (f", with Holm's correction over {' and '.join(families)}." if families else ".")
        )
    return {
        records.RUNNING: f"The study was still running, so {ANY_TIME}.",
        records.CLOSED_EARLY: f"The study was closed before its planned size, so {ANY_TIME}.",
        records.DECIDED: f"The study stopped by a rule set in advance (an e-value of 100), so {ANY_TIME}.",
    }[results.design.status]


def clear_sentence(results: Results) -> str:
    return (
        "One system was called clearly ahead of another where their direct ratings, or else their strengths, differed "
        f"at the {results.clear_below:.3f} level after Holm's correction."
    )


def ranking_sentence(results: Results) -> str:
    sentence = "Systems were ranked by a Bradley-Terry model with a tie as half a win"
    if all(rank.low is None for rank in results.ranking.ranks):
        return sentence + "."
    few = results.dialogues < JACKKNIFE_BELOW
    return sentence + (", with jackknife errors over dialogues." if few else ", with errors clustered by dialogue.")
