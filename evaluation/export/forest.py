"""A forest plot of the slices: its rows, for the page, and its figure."""

from typing import TYPE_CHECKING, NamedTuple

from evaluation.export import plots
from evaluation.export.lettering import Lettering
from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import Comparison
from evaluation.stats.departures import Breakdown, breakdowns, score_line, sliced_scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 6
OVERALL = "All"


class ForestRow(NamedTuple):
    label: str
    query: dict[str, str]  # the filters that lead to its tasks
    score: str
    ties: int | None
    dialogues: int
    clear: bool
    furthest: bool
    # As shares of `reach`, from -1 to 1.
    estimate: float | None
    low: float | None
    high: float | None


class Forest(NamedTuple):
    by: str
    system_a: str
    system_b: str
    reach: float  # of the axis, each way
    rows: list[ForestRow]


def forests(results: Results, system: str = "") -> list[Forest]:
    found = [one for one in breakdowns(results) if system in ("", one.overall.system_a, one.overall.system_b)]
    scale = sliced_scale(results)
    every = [comparison.on(scale.key) for one in found for _, comparison in one.rows]
    widest = max((abs(end or 0) for one in every for end in (one.estimate, one.low, one.high)), default=0)
    reach = 1 if scale.measure.type == "preference" else widest or 1
    return [forest(one, results, reach) for one in found]


def forest(breakdown: Breakdown, results: Results, reach: float) -> Forest:
    scale, overall = sliced_scale(results), breakdown.overall
    systems = {"system": overall.system_a, "versus": overall.system_b} if results.design.outputs == 2 else {}

    def row(label: str, comparison: Comparison, query: dict[str, str]) -> ForestRow:
        found, votes = comparison.on(scale.key), comparison.preferences.get(scale.key)
        furthest = bool(breakdown.furthest and breakdown.furthest[1] is comparison)
        ends = (
            None if end is None else max(-1, min(1, end / reach)) for end in (found.estimate, found.low, found.high)
        )
        counts = score_line(comparison, scale), votes.equal if votes else None, comparison.dialogues
        return ForestRow(label, systems | query, *counts, bool(found.higher), furthest, *ends)

    rows = [row(part.value, one, {"by": part.by, "value": part.value}) for part, one in breakdown.rows]
    return Forest(breakdown.by, overall.system_a, overall.system_b, reach, [*rows, row(OVERALL, overall, {})])


def words_in(results: Results) -> list[str]:
    return [word for part in results.slices for word in (part.by, part.value)]


def draw_slices(figure: "Figure", results: Results, lettering: Lettering) -> None:
    every = forests(results)
    shown = every[:MOST_PANELS]
    heights = [len(one.rows) + 3 for one in shown]
    figure.set_size_inches(plots.WIDTH, 0.4 + 0.2 * sum(heights))
    names = lettering.labels(plots.system_names(results), 24)
    for axes, one in zip(figure.subplots(len(shown), squeeze=False, height_ratios=heights).flat, shown, strict=True):
        axes.axvline(0, color="#777777", lw=0.8, ls="--")
        ends = [(row.estimate, row.low, row.high) for row in one.rows]
        plots.dots(axes, [[None if end is None else end * one.reach for end in row] for row in ends])
        labels = plots.labels_of([row.label for row in one.rows], lettering, 28)
        plots.set_rows(axes, [f"{label} ({row.score})" for label, row in zip(labels, one.rows, strict=True)])
        axes.set_xlim(-one.reach, one.reach)
        (by,) = plots.labels_of([one.by], lettering, 20)
        axes.set_title(f"{names[one.system_a]} minus {names[one.system_b]}, by {by}", loc="left", size=8.5)
    part = f"; the {len(shown)} of {len(every)} comparisons that vary most" if every[MOST_PANELS:] else ""
    figure.suptitle(f"Exploratory slices, with {results.level:.0%} intervals{part}", size=9)
