"""The results as figures. Shade, hatching and position carry the meaning, so they print without colour."""

import io
import threading
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from evaluation.export.lettering import Lettering
from evaluation.export.tables import in_rank_order
from evaluation.stats.analysis import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf")
INK = "#1f3a4d"
MOST_COMPARISONS = 28
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a name with $ stays text
    "pdf.fonttype": 42,
    "svg.hashsalt": "groundhog",
    "hatch.linewidth": 0.6,
}
TITLES = {
    "preference": "Wins, ties and losses",
    "ranking": "Ranking",
    "differences": "Differences and their intervals",
    "scores": "Score distributions",
}
drawing = threading.Lock()  # matplotlib's settings are global


def available(results: Results) -> list[str]:
    wanted = {
        "preference": bool(results.comparisons),
        "ranking": bool(results.ranking.ranks),
        "differences": 0 < len(results.comparisons) <= MOST_COMPARISONS,
        "scores": any(counts for summary in results.systems for counts in summary.distributions.values()),
    }
    return [name for name, shown in wanted.items() if shown]


def render(results: Results, name: str, form: str) -> bytes:
    # Imported here because it takes longer than the rest of the web server's start.
    import matplotlib
    from matplotlib.figure import Figure

    with drawing, warnings.catch_warnings(action="ignore"):
        lettering = Lettering.of([*in_rank_order(results), *(scale.label for scale in results.design.scales)])
        with matplotlib.rc_context({**STYLE, "font.family": lettering.fonts}):
            figure, file = Figure(layout="constrained"), io.BytesIO()
            DRAW[name](figure, results, lettering)
            if footnote := lettering.footnote():
                figure.set_figheight(figure.get_figheight() + 0.2)
                figure.supxlabel(footnote, size=7)
            figure.savefig(file, format=form, metadata={"Date" if form == "svg" else "CreationDate": None})
    return file.getvalue()


def set_rows(axes: "Axes", labels: Collection[str]) -> None:
    axes.set_yticks(range(len(labels)), list(labels))
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def scale_labels(results: Results, lettering: Lettering) -> list[str]:
    names = [scale.label for scale in results.design.scales]
    labels = lettering.labels(names)
    return [labels[name] for name in names]


def stacked(axes: "Axes", counts: list[list[int]], parts: Sequence[tuple[str, str, str]]) -> None:
    """A bar of shares for each row of counts. `parts` are (label, fill, hatch)."""
    for part, (name, fill, hatch) in enumerate(parts):
        shares = [100 * row[part] / (sum(row) or 1) for row in counts]
        starts = [100 * sum(row[:part]) / (sum(row) or 1) for row in counts]
        axes.barh(range(len(counts)), shares, 0.7, starts, label=name, color=fill, hatch=hatch, edgecolor=INK, lw=0.6)
        for place, (row, share, start) in enumerate(zip(counts, shares, starts, strict=True)):
            if share >= 9:
                box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
                axes.text(start + share / 2, place, f"{row[part]:,}", ha="center", va="center", size=7.5, bbox=box)
    axes.set_xlim(0, 100)
    axes.set_xlabel("% of ratings")


def draw_preference(figure: "Figure", results: Results, lettering: Lettering) -> None:
    names, summaries = in_rank_order(results), {s.system: s for s in results.systems}
    figure.set_size_inches(6.5, 1.1 + 0.28 * len(names))
    axes = figure.subplots()
    counts = [[summaries[name].better, summaries[name].equal, summaries[name].worse] for name in names]
    stacked(axes, counts, [("Better", INK, ""), ("Equal", "#d5dbe0", ""), ("Worse", "white", "////")])
    set_rows(axes, lettering.labels(names).values())
    figure.legend(loc="outside upper center", ncols=3, frameon=False)


def intervals(axes: "Axes", labels: Collection[str], rows: Sequence[Sequence[float | None]]) -> None:
    axes.axvline(0, color="#777777", lw=0.8, ls="--")
    for place, (estimate, low, high) in enumerate(rows):
        if low is not None and high is not None:
            axes.plot([low, high], [place, place], color=INK, marker="|")
        if estimate is not None:
            axes.plot(estimate, place, "o", color=INK, ms=5)
    set_rows(axes, labels)


def draw_differences(figure: "Figure", results: Results, lettering: Lettering) -> None:
    first, several = results.comparisons[0], len(results.systems) > 2
    systems = lettering.labels(in_rank_order(results), 20 if several else 24)
    if several:
        names = [f"{systems[c.system_a]} − {systems[c.system_b]}" for c in results.comparisons]
        found, what = [c.preference for c in results.comparisons], "Preference, first minus second"
    else:
        names = ["Preference", *scale_labels(results, lettering)]
        found = [first.preference, *first.criteria.values()]
        what = f"{systems[first.system_a]} minus {systems[first.system_b]}"
    figure.set_size_inches(6.5, 0.8 + 0.28 * len(names))
    axes = figure.subplots()
    intervals(axes, names, [(d.estimate, d.low, d.high) for d in found])
    axes.set_xlabel(f"{what} ({results.level:.0%} interval)")


def draw_ranking(figure: "Figure", results: Results, lettering: Lettering) -> None:
    ranks = results.ranking.ranks
    figure.set_size_inches(6.5, 0.8 + 0.24 * len(ranks))
    axes = figure.subplots()
    labels = lettering.labels([rank.system for rank in ranks]).values()
    intervals(axes, labels, [(rank.strength, rank.low, rank.high) for rank in ranks])
    bounded = any(rank.low is not None for rank in ranks)
    axes.set_xlabel("Bradley-Terry strength" + (f" ({results.level:.0%} interval)" if bounded else ""))


def draw_scores(figure: "Figure", results: Results, lettering: Lettering) -> None:
    names, summaries, scales = in_rank_order(results), {s.system: s for s in results.systems}, results.design.scales
    figure.set_size_inches(6.5, len(scales) * (0.75 + 0.25 * len(names)))
    panels = figure.subplots(len(scales), squeeze=False, sharex=True)[:, 0]
    for axes, scale, title in zip(panels, scales, scale_labels(results, lettering), strict=True):
        points = sorted({point for s in results.systems for point in s.distributions[scale.key]}, key=float)
        parts = [(point, f"{1 - 0.8 * place / max(len(points) - 1, 1):.2f}", "") for place, point in enumerate(points)]
        stacked(axes, [[summaries[n].distributions[scale.key].get(p, 0) for p in points] for n in names], parts)
        set_rows(axes, lettering.labels(names).values())
        axes.set_title(title, loc="left", size=9, weight="bold")
        axes.label_outer()
        if 0 < len(points) <= 10:
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=10, frameon=False, columnspacing=1)


DRAW: dict[str, Callable[["Figure", Results, Lettering], None]] = {
    "preference": draw_preference,
    "ranking": draw_ranking,
    "differences": draw_differences,
    "scores": draw_scores,
}
