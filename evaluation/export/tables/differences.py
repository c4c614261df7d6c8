"""The differences between systems, with their tests."""

from evaluation.export.tables.captions import clear_rule, provisional
from evaluation.stats.analysis import Results
from evaluation.stats.design import Scale
from groundhog_common.intervals import Interval
from groundhog_common.tables import Cell, Table, number, p_value


def of_all(results: Results) -> Table | None:
    holm = "the primary question and, apart from it, to all the others" if results.design.tested[1:] else "all rows"
    return table(results, "differences", "", results.design.tested, holm)


def of_primary(results: Results) -> Table | None:
    measure = results.design.primary
    return table(results, "differences", f" in {measure.name}", list(measure.scales()), "the rows of this table")


def of_others(results: Results) -> Table | None:
    scales = [scale for scale in results.design.tested if scale.measure != results.design.primary]
    if not results.final:
        return None  # there would be nothing but the means again
    return table(results, "other-differences", " in the other questions", scales, "all rows together")


def table(results: Results, key: str, subject: str, scales: list[Scale], holm: str) -> Table | None:
    if not results.comparisons or not (results.final or results.design.outputs == 2):
        return None
    several = len(results.systems) > 2
    every = [(c, scale, c.on(scale.key)) for c in results.comparisons for scale in scales]
    new_raters = any(found.new_raters for *_, found in every)
    rows = []
    for comparison, scale, found in every:
        cells = [Cell(comparison.system_a), Cell(comparison.system_b)] if several else []
        cells += [Cell(scale.label), number(found.estimate), number(found.low), number(found.high)]
        if results.final:
            cells += [p_value(found.p), p_value(found.p_holm)]
        if new_raters:
            wider = found.new_raters or Interval()
            cells += [number(wider.low), number(wider.high), p_value(wider.p)]
        rows.append(cells)

    first = results.comparisons[0]
    title = (
        f"{'Differences' if subject and rows[1:] else 'Difference'}{subject}, {first.system_a} minus {first.system_b}"
    )
    header = ["Outcome", "Estimate", "Low", "High"]
    if several:
        title, header = f"Differences{subject}, system a minus system b", ["System a", "System b", *header]
    kind = "interval" if results.final else "any-time interval"
    known = results.design.raters_known
    note = f"Low and High bound the {results.level:.0%} {kind}{' for these raters' if known else ''}."
    if results.final:
        header += ["p", "p (Holm)"]
        note += f" Holm's correction is applied to {holm}." if len(rows) > 1 else ""
    if any(scale.measure.graded for scale in scales):
        note += " A graded preference is scaled to run from -1 to 1."
    if results.design.outputs == 1:
        note += " The tests pair any shared dialogues"
        note += ", and allow for raters of unequal strictness." if known else "."
    if several and results.design.led_by_preference:
        note += clear_rule(results)
    if new_raters:
        header += ["New low", "New high", "New p"]
        note += " The New columns hold for new raters like these, and are not corrected."
    return Table(key, title + provisional(results), header, rows, note, 3 if several else 1)
