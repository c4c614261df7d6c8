"""Checks on a study: agreement and bias."""

from evaluation.export.tables.preferences import titled
from evaluation.stats.analysis import Results
from evaluation.stats.bias import Lean
from groundhog_common.tables import Cell, Table, count, number, p_value


def agreement(results: Results) -> Table | None:
    design = results.design
    if not design.raters_known:
        return None
    rows = [
        [
            Cell(scale.label),
            *map(number, (found.alpha, found.low, found.high, found.raw)),
            count(found.units, show="repeated"),
        ]
        for scale in design.tested + design.shared_scales
        if (found := results.agreement[scale.key]).units
    ]
    unit = f"one {design.noun}"
    if design.preferences or design.asked_once:
        unit = f"a pair, or for a question about each {design.noun} one of them," if design.scales else "a pair"
    note = (
        "Krippendorff's alpha is 1 for full agreement and 0 for chance, with a 95% bootstrap interval over dialogues. "
        f"Raw is the share of answers that match. A unit is {unit} rated more than once."
    )
    return Table("agreement", "Agreement", ["Outcome", "Alpha", "Low", "High", "Raw", "Units"], rows, note)


def biases(results: Results) -> Table | None:
    def row(label: str, lean: Lean, won: str, lost: str, **query: str) -> list[Cell]:
        counts = [count(lean.won, show=won, **query), count(lean.lost, show=lost, **query)]
        return [Cell(label), *counts, number(lean.share, 2), p_value(lean.p)]

    if not results.design.preferences:
        return None
    noun = results.design.noun
    rows = [
        row(f"The longer {noun}", results.longer_reply, "longer", "shorter"),
        row(f"The left {noun}", results.position_bias, "left", "right"),
        *(
            row(f"The left {noun}, for {name}", lean, "left", "right", rater=name)
            for name, lean in results.position_bias_by_rater.items()
        ),
    ]
    note = "A binomial test of the ratings against a half, without ties. It is a check on the study, not a result."
    kept = [cells for cells in rows if cells[3].value is not None]
    header = [noun.capitalize(), "Won", "Lost", "Share", "p"]
    return Table("bias", titled("Length and position", results), header, kept, note)
