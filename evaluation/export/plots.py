"""What each figure draws. Shade, hatching and position carry the meaning, so they print without colour."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from evaluation.export.lettering import Lettering
from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import DESCRIPTIVE
from evaluation.stats.design import Scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK = "#1f3a4d"
WIDTH = 6.5  # inches
MOST_ROWS, MOST_PANELS = 28, 24


def system_names(results: Results) -> list[str]:
    return [summary.system for summary in results.in_order()]


def set_rows(axes: "Axes", labels: Collection[str], *, named: bool = True) -> None:
    axes.set_yticks(range(len(labels)) if named else [], list(labels) if named else [])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def labels_of(names: list[str], lettering: Lettering, width: int = 44) -> list[str]:
    labels = lettering.labels(names, width)
    return [labels[name] for name in names]


def panels(
    figure: "Figure", lettering: Lettering, titles: list[str], systems: list[str], across: int, height: float
) -> list["Axes"]:
    """A grid with a panel for each title, and in each a row for each system."""
    across = min(across, len(titles))
    down = math.ceil(len(titles) / across)
    figure.set_size_inches(WIDTH, 0.3 + down * (height + 0.22 * len(systems)))
    grid = list(figure.subplots(down, across, squeeze=False).flat)
    names = labels_of(systems, lettering, 44 if across == 1 else 20)
    for place, title in enumerate(labels_of(titles, lettering, 60 // across + 2)):
        set_rows(grid[place], names, named=place % across == 0)
        grid[place].set_title(title, loc="left", size=8.5, weight="bold")
    figure.set_layout_engine("constrained", wspace=0.06)
    for unused in grid[len(titles) :]:
        unused.remove()
    return grid[: len(titles)]


def stacked(axes: "Axes", counts: list[list[int]], parts: Sequence[tuple[str, str, str]], least: int = 9) -> None:
    """A bar of shares for each row of counts. `parts` are (label, fill, hatch).

    A share under `least` has no count, and nor has any among very many rows.
    """
    from matplotlib.collections import PolyCollection

    for part, (name, fill, hatch) in enumerate(parts):
        bars = []
        for place, row in enumerate(counts):
            start, end = (100 * sum(row[:before]) / (sum(row) or 1) for before in (part, part + 1))
            bars.append([(start, place - 0.35), (end, place - 0.35), (end, place + 0.35), (start, place + 0.35)])
            if end - start >= least and len(counts) <= MOST_ROWS:
                box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
                axes.text((start + end) / 2, place, f"{row[part]:,}", ha="center", va="center", size=7.5, bbox=box)
        style = {"facecolor": fill, "hatch": hatch, "edgecolor": INK, "linewidth": 0.6}
        axes.add_collection(PolyCollection(bars, label=name, **style), autolim=False)  # type: ignore[arg-type]
    axes.set_xlim(0, 100)
    axes.xaxis.set_major_formatter("{x:.0f}%")


def draw_preference(figure: "Figure", results: Results, lettering: Lettering) -> None:
    measures, summaries = results.design.preferences, results.in_order()
    grid = panels(figure, lettering, [measure.name for measure in measures], system_names(results), 1, 0.75)
    parts = [("Better", INK, ""), ("Equal", "#d5dbe0", ""), ("Both bad", "#d5dbe0", "...."), ("Worse", "white", "////")]
    kept = [0, 1, 2, 3] if results.design.offers_both_bad else [0, 1, 3]
    for axes, measure in zip(grid, measures, strict=True):
        tallies = [summary.preferences[measure.key] for summary in summaries]
        counts = [(tally.better, tally.equal - tally.both_bad, tally.both_bad, tally.worse) for tally in tallies]
        stacked(axes, [[row[part] for part in kept] for row in counts], [parts[part] for part in kept])
    if len(grid) == 1:
        grid[0].set_title("", loc="left")
    grid[-1].set_xlabel("Share of ratings")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)


def dots(axes: "Axes", rows: Sequence[Sequence[float | None]]) -> None:
    """Each row is an estimate and the ends of its interval."""
    ranges = [(place, low, high) for place, (_, low, high) in enumerate(rows) if low is not None and high is not None]
    across = [value for _, low, high in ranges for value in (low, high, math.nan)]  # NaN parts the lines
    axes.plot(across, [place for place, *_ in ranges for _ in range(3)], color=INK, marker="|")
    estimates = [math.nan if row[0] is None else row[0] for row in rows]
    axes.plot(estimates, range(len(rows)), "o", color=INK, ms=5, clip_on=False)


def around_zero(figure: "Figure", labels: Collection[str], rows: Sequence[Sequence[float | None]], what: str) -> None:
    figure.set_size_inches(WIDTH, 0.8 + 0.26 * len(rows))
    axes = figure.subplots()
    axes.axvline(0, color="#777777", lw=0.8, ls="--")
    dots(axes, rows)
    set_rows(axes, labels)
    axes.set_xlabel(what)


def compared_scales(results: Results) -> list[Scale]:
    """All for two systems where they fit, or else the primary question's; none where there would be no figure."""
    design = results.design
    if not results.comparisons or results.method == DESCRIPTIVE:
        return []
    if len(results.systems) == 2:
        return design.tested if len(design.tested) <= MOST_ROWS else list(design.primary.scales())
    return design.tested[:1] if len(results.comparisons) <= MOST_ROWS and not design.primary.options else []


def draw_differences(figure: "Figure", results: Results, lettering: Lettering) -> None:
    scales, first, several = compared_scales(results), results.comparisons[0], len(results.systems) > 2
    systems = lettering.labels(system_names(results), 20 if several else 24)
    names = labels_of([scale.label for scale in scales], lettering)
    what = f"{systems[first.system_a]} minus {systems[first.system_b]}"
    if several:
        what = f"{names[0]}, first minus second"
        names = [f"{systems[c.system_a]} − {systems[c.system_b]}" for c in results.comparisons]
    what += f" ({results.level:.0%} interval)"
    # Beside a slider's, the other differences would be too small to see.
    relative = len({scale.measure.type == "slider" for scale in scales}) > 1
    rows = []
    for comparison in results.comparisons:
        for scale in scales:
            found, unit = comparison.on(scale.key), (scale.bound or 1) if relative else 1
            rows.append([None if value is None else value / unit for value in (found.estimate, found.low, found.high)])
    around_zero(figure, names, rows, f"{what},\nas a share of the largest possible" if relative else what)


def draw_ranking(figure: "Figure", results: Results, lettering: Lettering) -> None:
    ranks = results.ranking.ranks
    bounded = any(rank.low is not None for rank in ranks)
    what = "Bradley-Terry strength" + (f" ({results.level:.0%} interval)" if bounded else "")
    labels = labels_of([rank.system for rank in ranks], lettering)
    around_zero(figure, labels, [(rank.strength, rank.low, rank.high) for rank in ranks], what)


def primary_first(results: Results) -> list[Scale]:
    return [scale for scale in results.design.tested if scale.measure.type != "preference"]


def draw_means(figure: "Figure", results: Results, lettering: Lettering) -> None:
    every, summaries = primary_first(results), results.in_order()
    scales = every[:MOST_PANELS]
    titles = [scale.label for scale in scales]
    grid = panels(figure, lettering, titles, system_names(results), 3 if max(map(len, titles)) <= 22 else 2, 0.55)
    for axes, scale in zip(grid, scales, strict=True):
        key, measure = scale.key, scale.measure
        dots(axes, [(s.means[key], s.intervals[key].low, s.intervals[key].high) for s in summaries])
        axes.locator_params(axis="x", nbins=4)
        if measure.first is not None and measure.span:
            axes.set_xlim(measure.first, measure.first + measure.span)
    what = f"Means with {results.level:.0%} intervals" if results.final else "Means"
    figure.suptitle(what + (f": the first {len(scales)} of {len(every)}" if every != scales else ""), size=9)


def distributed_scales(results: Results) -> list[Scale]:
    """A slider has too many points for bars, and an option's mean says all."""
    scales = [scale for scale in primary_first(results) if scale.measure.type == "scale"]
    return [scale for scale in scales if any(s.distributions[scale.key] for s in results.systems)][:MOST_PANELS]


def draw_scores(figure: "Figure", results: Results, lettering: Lettering) -> None:
    scales, summaries = distributed_scales(results), results.in_order()
    across = 3 if len(summaries) > MOST_ROWS else 2 if len(scales) > 4 else 1
    grid = panels(figure, lettering, [scale.label for scale in scales], system_names(results), across, 0.75)
    for axes, scale in zip(grid, scales, strict=True):
        points = sorted({point for s in summaries for point in s.distributions[scale.key]}, key=float)
        parts = [(point, f"{1 - 0.8 * place / max(len(points) - 1, 1):.2f}", "") for place, point in enumerate(points)]
        counts = [[s.distributions[scale.key].get(point, 0) for point in points] for s in summaries]
        stacked(axes, counts, parts, least=9 if across == 1 else 14)
        if len(points) <= 14 // across:
            style = {"frameon": False, "fontsize": 8, "columnspacing": 0.8, "handlelength": 1, "handletextpad": 0.3}
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=14, borderaxespad=0, borderpad=0.1, **style)
            axes.set_title(axes.get_title("left"), loc="left", size=8.5, weight="bold", pad=15)
        else:
            axes.set_xlabel(f"From {points[0]} (light) to {points[-1]} (dark)", size=8)
    figure.suptitle("Shares of answers", size=9)
