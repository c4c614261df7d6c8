"""Which figures the results have, and their files."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from evaluation.export import forest, plots
from evaluation.export.lettering import Lettering
from evaluation.export.tables.scores import beside_the_votes, has_sliders
from evaluation.stats.analysis import Results

FORMATS = ("svg", "pdf")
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
    "means": "Means",
    "preference": "Wins, ties and losses",
    "ranking": "Ranking",
    "differences": "Differences and their intervals",
    "scores": "Score distributions",
    "slices": "Slices",
}
DRAW = {
    "means": plots.draw_means,
    "preference": plots.draw_preference,
    "ranking": plots.draw_ranking,
    "differences": plots.draw_differences,
    "scores": plots.draw_scores,
    "slices": forest.draw_slices,
}


def available(results: Results) -> list[str]:
    design = results.design
    if not results.ratings:
        return []
    wanted = {
        "means": not beside_the_votes(design) or has_sliders(design.scales),
        "preference": bool(design.preferences),
        "ranking": bool(results.ranking.ranks),
        "differences": bool(plots.compared_scales(results)),
        "scores": bool(plots.distributed_scales(results)),
        "slices": any(part.comparisons for part in results.slices),
    }
    return [name for name, shown in wanted.items() if shown]


def in_forms(results: Results, name: str, forms: Sequence[str]) -> dict[str, bytes]:
    # Imported here because it takes longer than the rest of the web server's start.
    import matplotlib
    from matplotlib.figure import Figure

    with warnings.catch_warnings(action="ignore"):
        labels = [scale.label for scale in results.design.tested]
        lettering = Lettering.of([*plots.system_names(results), *labels, *forest.words_in(results)])
        with matplotlib.rc_context({**STYLE, "font.family": lettering.fonts}):
            figure, files = Figure(layout="constrained"), {form: io.BytesIO() for form in forms}
            DRAW[name](figure, results, lettering)
            if footnote := lettering.footnote():
                figure.set_figheight(figure.get_figheight() + 0.2)
                figure.supxlabel(footnote, size=7)
            # Saving would otherwise draw it once more for each form, to lay it out.
            engine = figure.get_layout_engine()
            assert engine is not None
            engine.execute(figure)
            figure.set_layout_engine(None)
            for form, file in files.items():
                figure.savefig(file, format=form, metadata={"Date" if form == "svg" else "CreationDate": None})
    return {form: file.getvalue() for form, file in files.items()}
