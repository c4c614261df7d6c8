"""The results of each round, and of each slice, on the primary question."""

from collections.abc import Iterator

from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import Comparison
from evaluation.stats.design import Design, Scale
from evaluation.stats.rounds import POOLED_LEVEL
from evaluation.stats.slices import Slice, by_systems
from groundhog_common.tables import MISSING, Cell, Table, count, number, p_value


def header_for(design: Design) -> list[str]:
    counts = ["a wins", "Ties", "b wins"] if design.led_by_preference else ["Mean a", "Mean b"]
    option = ["Option"] if design.primary.options else []
    return ["System a", "System b", *option, "Dialogues", *counts, "Estimate", "Low", "High", "p", "p (Holm)"]


def rows_for(comparison: Comparison, design: Design, query: dict[str, str]) -> Iterator[list[Cell]]:
    a, b = comparison.system_a, comparison.system_b
    query = query | {"system": a, "versus": b} if design.outputs == 2 else query
    for scale in design.primary.scales():
        found = comparison.on(scale.key)
        yield [
            *(Cell(a), Cell(b), *([Cell(scale.label)] if design.primary.options else [])),
            count(comparison.dialogues, **query),
            *outcome(comparison, scale, query),
            *(number(found.estimate), number(found.low), number(found.high), p_value(found.p), p_value(found.p_holm)),
        ]


def outcome(comparison: Comparison, scale: Scale, query: dict[str, str]) -> list[Cell]:
    if votes := comparison.preferences.get(scale.key):
        counts = ((votes.wins_a, comparison.system_a), (votes.equal, "equal"), (votes.wins_b, comparison.system_b))
        return [count(total, **query, winner=winner) for total, winner in counts]
    found = comparison.on(scale.key)
    return [number(found.mean_a, 2), number(found.mean_b, 2)]


def table_of(key: str, title: str, header: list[str], rows: list[list[Cell]], note: str) -> Table:
    """Without columns that have nothing, such as the p-values of a running study."""
    kept = [place for place in range(len(header)) if any(row[place] is not MISSING for row in rows)]
    texts = header.index("Dialogues")
    return Table(key, title, [header[n] for n in kept], [[row[n] for n in kept] for row in rows], note, texts)


def rounds(results: Results) -> Table | None:
    design, rows = results.design, []
    for plan, own in results.rounds:
        lead = [Cell(f"{plan.number} ({plan.status.replace('-', ' ')})")]
        query = {"round": str(plan.number)}
        rows += [lead + row for comparison in own.comparisons for row in rows_for(comparison, design, query)]
    note = (
        "Estimates are system a minus system b. A complete round is tested once, at its own size, with Holm's "
        "correction within it."
    )
    if design.outputs == 2:
        note += " Any other has the any-time interval."
    if results.pooled:
        rows += [[Cell("All"), *row] for one in results.pooled for row in rows_for(one, design, {"round": ""})]
        interval = f"only the {POOLED_LEVEL:.0%} any-time interval" if design.outputs == 2 else "no interval"
        note += f" Rounds together have {interval}, since a later one may have been added for how an earlier came out."
    title = f"Each round on its own: {design.primary.name}"
    return table_of("rounds", title, ["Round", *header_for(design)], rows, note) if rows else None


def slices(results: Results) -> list[Table]:
    tags = dict.fromkeys(part.by for part in results.slices)
    of_tags = ([part for part in results.slices if part.by == by] for by in tags)
    return [(slice_comparisons if results.comparisons else slice_means)(results, parts) for parts in of_tags]


def exploratory(results: Results) -> str:
    if results.final:
        return (
            f"Slices are exploratory. Intervals are {results.level:.0%} and not corrected. Holm's correction is "
            "over the slices, for each two systems."
        )
    shared = " Any-time intervals share their 1% over all slices." if results.design.outputs == 2 else ""
    return f"Slices are exploratory, and have no p-values here.{shared}"


def slice_comparisons(results: Results, parts: list[Slice]) -> Table:
    design, by = results.design, parts[0].by
    rows = [
        [Cell(part.value), *row]
        for found in by_systems(parts).values()
        for part, comparison in found
        for row in rows_for(comparison, design, {"by": by, "value": part.value})
    ]
    note = f"Estimates are system a minus system b. {exploratory(results)}"
    return table_of("slices", f"{design.primary.name} by {by}", ["Slice", *header_for(design)], rows, note)


def slice_means(results: Results, parts: list[Slice]) -> Table:
    """Of a lone system."""
    by, rows = parts[0].by, []
    for part in parts:
        for summary in part.systems:
            for scale in results.design.primary.scales():
                bounds, query = summary.intervals[scale.key], {"by": by, "value": part.value}
                names = [Cell(part.value), Cell(scale.label), count(summary.dialogues, **query)]
                rows.append(names + [number(one, 2) for one in (summary.means[scale.key], bounds.low, bounds.high)])
    header = ["Slice", "Outcome", "Dialogues", "Mean", "Low", "High"]
    return table_of("slices", f"{results.design.primary.name} by {by}", header, rows, "Slices are exploratory.")
