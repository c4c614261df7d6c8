"""Numbers as the headline and the notes word them."""

from evaluation.stats.comparisons import Comparison
from evaluation.stats.design import COMPLETE, Design, Measure
from groundhog_common.intervals import Interval
from groundhog_common.text import counted


def p_text(p: float | None) -> str:
    return "no p-value" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def digits(measure: Measure) -> int:
    return 1 if measure.span > 20 else 2


def score_text(score: float | None, measure: Measure) -> str:
    assert score is not None
    return f"{score:.0%}" if measure.options else f"{score:z.{digits(measure)}f}"


def points(gap: float, measure: Measure) -> str:
    """A scale's own points, and otherwise hundredths."""
    return score_text(abs(gap), measure) if measure.type in ("scale", "slider") else f"{abs(100 * gap):.1f}"


def possible_gap(comparison: Comparison, bounds: Interval, measure: Measure) -> str:
    assert bounds.low is not None and bounds.high is not None
    a, b = comparison.system_a, comparison.system_b
    if bounds.low < 0 < bounds.high:
        high, low = points(bounds.high, measure), points(bounds.low, measure)
        return f"from {high} points in favour of {a} to {low} points in favour of {b}"
    near, far = sorted((bounds.low, bounds.high), key=abs)
    return f"from {points(near, measure)} to {points(far, measure)} points in favour of {comparison.leader(far)}"


def after_the_end(design: Design) -> str:
    if not design.excluded_after_end:
        return ""
    raters = counted(design.excluded_after_end, "rater was", "raters were")
    if design.status != COMPLETE:
        return f"{raters} excluded after the end; the results are of what remains."
    return f"{raters} excluded after the end, when the study had its planned size; the test is on what remains."
