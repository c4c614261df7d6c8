"""The results as figures. Shade, hatching and position carry the meaning, so they print without colour."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from evaluation.export.tables import in_rank_order
from evaluation.stats.analysis import Results
from groundhog_web.core.tables import one_line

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
WIDE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Arial Unicode MS", "Microsoft YaHei")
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
    from matplotlib.font_manager import get_font_names

    fonts = ["DejaVu Sans", *(font for font in WIDE_FONTS if font in get_font_names())]
    with drawing, matplotlib.rc_context({**STYLE, "font.family": fonts}), warnings.catch_warnings(action="ignore"):
        figure, file = Figure(layout="constrained"), io.BytesIO()
        DRAW[name](figure, results)
        figure.savefig(file, format=form, metadata={"Date" if form == "svg" else "CreationDate": None})
    return file.getvalue()


def label(text: str, width: int = 44) -> str:
    text = one_line(text)
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-(width // 2) :]}"


def set_rows(axes: "Axes", names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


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


def draw_preference(figure: "Figure", results: Results) -> None:
    names, summaries = in_rank_order(results), {s.system: s for s in results.systems}
    figure.set_size_inches(6.5, 1.1 + 0.28 * len(names))
    axes = figure.subplots()
    counts = [[summaries[name].better, summaries[name].equal, summaries[name].worse] for name in names]
    stacked(axes, counts, [("Better", INK, ""), ("Equal", "#d5dbe0", ""), ("Worse", "white", "////")])
    set_rows(axes, names)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)


def intervals(axes: "Axes", names: Sequence[str], rows: Sequence[Sequence[float | None]]) -> None:
    axes.axvline(0, color="#777777", lw=0.8, ls="--")
    for place, (estimate, low, high) in enumerate(rows):
        if low is not None and high is not None:
            axes.plot([low, high], [place, place], color=INK, marker="|")
        if estimate is not None:
            axes.plot(estimate, place, "o", color=INK, ms=5)
    set_rows(axes, names)


def draw_differences(figure: "Figure", results: Results) -> None:
    first, several = results.comparisons[0], len(results.systems) > 2
    if several:
        names = [f"{label(c.system_a, 20)} − {label(c.system_b, 20)}" for c in results.comparisons]
        found, what = [c.preference for c in results.comparisons], "Preference, first minus second"
    else:
        names = ["Preference", *(scale.label for scale in results.design.scales)]
        found = [first.preference, *first.criteria.values()]
        what = f"{label(first.system_a, 24)} minus {label(first.system_b, 24)}"
    figure.set_size_inches(6.5, 0.8 + 0.28 * len(names))
    axes = figure.subplots()
    intervals(axes, names, [(d.estimate, d.low, d.high) for d in found])
    axes.set_xlabel(f"{what} ({results.level:.0%} interval)")


def draw_ranking(figure: "Figure", results: Results) -> None:
    ranks = results.ranking.ranks
    figure.set_size_inches(6.5, 0.8 + 0.24 * len(ranks))
    axes = figure.subplots()
    intervals(axes, [rank.system for rank in ranks], [(rank.strength, rank.low, rank.high) for rank in ranks])
    bounded = any(rank.low is not None for rank in ranks)
    axes.set_xlabel("Bradley-Terry strength" + (f" ({results.level:.0%} interval)" if bounded else ""))


def draw_scores(figure: "Figure", results: Results) -> None:
    names, summaries, scales = in_rank_order(results), {s.system: s for s in results.systems}, results.design.scales
    figure.set_size_inches(6.5, len(scales) * (0.75 + 0.25 * len(names)))
    for axes, scale in zip(figure.subplots(len(scales), squeeze=False, sharex=True)[:, 0], scales, strict=True):
        points = sorted({point for s in results.systems for point in s.distributions[scale.key]}, key=float)
        parts = [(point, f"{1 - 0.8 * place / max(len(points) - 1, 1):.2f}", "") for place, point in enumerate(points)]
        stacked(axes, [[summaries[n].distributions[scale.key].get(p, 0) for p in points] for n in names], parts)
        set_rows(axes, names)
        axes.set_title(label(scale.label), loc="left", size=9, weight="bold")
        axes.label_outer()
        if 0 < len(points) <= 10:
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=10, frameon=False, columnspacing=1)


DRAW: dict[str, Callable[["Figure", Results], None]] = {
    "preference": draw_preference,
    "ranking": draw_ranking,
    "differences": draw_differences,
    "scores": draw_scores,
}
