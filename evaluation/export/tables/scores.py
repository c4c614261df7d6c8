"""The systems' means."""

from evaluation.export.tables.captions import provisional, totals
from evaluation.stats.analysis import Results
from evaluation.stats.design import Design, Scale
from evaluation.stats.summaries import SystemSummary
from evaluation.stats.wording import digits
from groundhog_common.tables import Cell, Table, count, number

MOST_BESIDE_THE_VOTES = 10
MOST_SYSTEMS_ACROSS = 6


def beside_the_votes(design: Design) -> bool:
    """Whether the means stand in the table of wins, as in the paper."""
    plain = all(not scale.measure.options for scale in design.scales)
    return design.led_by_preference and plain and len(design.scales) <= MOST_BESIDE_THE_VOTES


def score(value: float | None, scale: Scale) -> Cell:
    return number(value, digits(scale.measure))


def meaning(results: Results, scales: list[Scale]) -> str:
    design, note = results.design, "A score is the mean of the dialogues' means"
    note += f", over ratings that scored both {design.nouns}." if design.outputs == 2 else "."
    if any(scale.measure.options for scale in scales):
        note += " For an option, it is the share of answers that chose it."
    return note


def has_sliders(scales: list[Scale]) -> bool:
    return any(scale.measure.type == "slider" for scale in scales)


def standardises(results: Results, scales: list[Scale]) -> bool:
    return results.design.raters_known and has_sliders(scales)


def detail(results: Results, scales: list[Scale]) -> tuple[list[str], str]:
    """The header and the note for `detailed` cells."""
    header, note = ["Mean"], meaning(results, scales)
    if results.final:
        header += ["Low", "High"]
        note += f" Low and High bound its {results.level:.0%} interval."
    if standardises(results, scales):
        header.append("Standardised")
        note += " Standardised is in standard deviations from each rater's own mean, and is not tested."
    return [*header, "Answers"], note


def detailed(results: Results, summary: SystemSummary, scale: Scale, standardised: bool) -> list[Cell]:
    cells, bounds = [score(summary.means[scale.key], scale)], summary.intervals[scale.key]
    if results.final:
        cells += [score(bounds.low, scale), score(bounds.high, scale)]
    if standardised:
        cells.append(number(summary.standardised.get(scale.key), 2))
    answers = sum(summary.distributions[scale.key].values())
    # The list of a system's ratings cannot leave out those with no answer to one question.
    return [*cells, count(answers, system=summary.system) if answers == summary.ratings else count(answers)]


def primary(results: Results) -> Table:
    measure = results.design.primary
    scales = list(measure.scales())
    ranked = results.final and len(results.systems) > 2
    rows = []
    for place, scale in enumerate(scales):
        for summary in results.in_order():
            names = [measure.options[place], summary.system] if measure.options else [summary.system]
            cells = [*map(Cell, names), *detailed(results, summary, scale, standardises(results, scales))]
            rows.append([*cells, count(len(results.clearly_below(summary.system, scale.key)))] if ranked else cells)
    labels = ["Option", "System"] if measure.options else ["System"]
    header, note = detail(results, scales)
    if ranked:
        header.append("Clearly above")
        note += f" The last column counts systems, by p below {1 - results.level:.2f} after Holm's correction."
    title = measure.name + provisional(results)
    return Table("primary", title, labels + header, rows, f"{totals(results)} {note}", len(labels))


def secondary(design: Design) -> list[Scale]:
    return [scale for scale in design.scales if scale.measure != design.primary]


def means(results: Results) -> Table | None:
    scales, systems = secondary(results.design), results.in_order()
    if beside_the_votes(results.design) or not scales:
        return None
    if len(systems) <= max(MOST_SYSTEMS_ACROSS, len(scales)):
        header = ["Question", *(summary.system for summary in systems)]
        rows = [[Cell(scale.label), *(score(s.means[scale.key], scale) for s in systems)] for scale in scales]
    else:
        header = ["System", *(scale.label for scale in scales)]
        rows = [[Cell(s.system), *(score(s.means[scale.key], scale) for scale in scales)] for s in systems]
    return Table("means", f"Means of the other questions{provisional(results)}", header, rows, meaning(results, scales))


def intervals(results: Results) -> Table | None:
    scales, systems = secondary(results.design), results.in_order()
    standardised = standardises(results, scales)
    if not (results.final or standardised):
        return None
    rows = [
        [Cell(scale.label), Cell(summary.system), *detailed(results, summary, scale, standardised)]
        for scale in scales
        for summary in systems
    ]
    header, note = detail(results, scales)
    return Table("intervals", f"Means in detail{provisional(results)}", ["Question", "System", *header], rows, note, 2)


def described(results: Results) -> Table:
    scales = results.design.shared_scales
    found = [(scale, results.described[scale.key]) for scale in scales]
    rows = [[Cell(scale.label), score(one.mean, scale), count(one.answers)] for scale, one in found]
    note = "These are about no one system, so they are not tested. A mean is that of the dialogues' means."
    if any(scale.measure.options for scale in scales):
        note += " For an option, it is the share of answers that chose it."
    title = f"Asked once for each pair{provisional(results)}"
    return Table("described", title, ["Question", "Mean", "Answers"], rows, note)
