"""Words that several tables share."""

from evaluation.stats.analysis import Results
from evaluation.stats.design import RUNNING


def provisional(results: Results) -> str:
    return " (provisional)" if results.design.status == RUNNING else ""


def totals(results: Results) -> str:
    raters = "" if results.raters is None else f" Raters: {results.raters:,}."
    return f"Ratings: {results.ratings:,}. Dialogues: {results.dialogues:,}.{raters}"


def clear_rule(results: Results) -> str:
    """For the lead preference among several systems."""
    if not results.final:
        return ""
    if not results.design.led_by_preference:
        return (
            f" One system is clearly ahead of another if p is below {1 - results.level:.2f} for their direct ratings, "
            "after Holm's correction over all questions but the primary one."
        )
    return (
        f" One system is clearly ahead of another if p is below {results.clear_below:.3f} after Holm's correction, "
        "for their direct ratings or else for their strengths."
    )
