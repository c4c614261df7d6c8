"""The results as tables."""

from evaluation.stats.analysis import FIXED_SIZE, Comparison, Results
from evaluation.stats.bias import Lean
from evaluation.stats.paired import Difference
from groundhog_common.intervals import Interval
from groundhog_common.tables import Cell, Table, count, number, p_value


def result_tables(results: Results) -> list[Table]:
    if not results.comparisons:
        return []
    several = len(results.systems) > 2
    tables = [
        ranking(results),
        systems(results),
        head_to_head(results) if several else None,
        differences(results),
        agreement(results),
        biases(results),
    ]
    return [table for table in tables if table and table.rows]


def in_rank_order(results: Results) -> list[str]:
    return [rank.system for rank in results.ranking.ranks] or [summary.system for summary in results.systems]


def provisional(results: Results) -> str:
    return " (provisional)" if results.design.status == "running" else ""


def clear_rule(results: Results) -> str:
    if results.method != FIXED_SIZE:
        return ""
    return (
        f" One system is clearly ahead of another if p is below {results.clear_below:.3f} after Holm's correction, "
        "for their direct ratings or else for their strengths."
    )


def systems(results: Results) -> Table:
    several, scales = len(results.systems) > 2, results.design.scales
    summaries = {summary.system: summary for summary in results.systems}
    rows = [
        [
            Cell(name),
            count(summaries[name].better, winner=name),
            count(summaries[name].equal, winner="equal", system=name),
            *([count(summaries[name].worse, loser=name)] if several else []),
            *(number(summaries[name].means[scale.key], 2) for scale in scales),
        ]
        for name in in_rank_order(results)
    ]
    header = ["System", "# better", "# equal", *(["# worse"] if several else []), *(scale.label for scale in scales)]
    note = f"Ratings: {results.ratings:,}. Dialogues: {results.dialogues:,}. Raters: {results.raters:,}."
    note += " A score is the mean of the dialogues' means." if scales else ""
    return Table("systems", f"Human evaluation{provisional(results)}", header, rows, note)


def differences(results: Results) -> Table:
    final, several = results.method == FIXED_SIZE, len(results.systems) > 2
    new_raters = any(comparison.preference.new_raters for comparison in results.comparisons)

    def row(comparison: Comparison, label: str, found: Difference) -> list[Cell]:
        cells = [Cell(comparison.system_a), Cell(comparison.system_b)] if several else []
        cells += [Cell(label), number(found.estimate), number(found.low), number(found.high)]
        if final:
            cells += [p_value(found.p), p_value(found.p_holm)]
        if new_raters:
            wider = found.new_raters or Interval()
            cells += [number(wider.low), number(wider.high), p_value(wider.p)]
        return cells

    rows = [
        row(comparison, label, found)
        for comparison in results.comparisons
        for label, found in [
            ("Preference", comparison.preference),
            *((scale.label, comparison.criteria[scale.key]) for scale in results.design.scales),
        ]
    ]
    first = results.comparisons[0]
    title = (
        "Differences, system a minus system b" if several else f"Difference, {first.system_a} minus {first.system_b}"
    )
    header = [*(["System a", "System b"] if several else []), "Outcome", "Estimate", "Low", "High"]
    header += (["p", "p (Holm)"] if final else []) + (["New low", "New high", "New p"] if new_raters else [])
    note = f"Low and High bound the {results.level:.0%} {'' if final else 'any-time '}interval for these raters."
    if final:
        note += " Holm's correction is applied to the preferences and, apart from them, to the scales."
    if several:
        note += clear_rule(results)
    if new_raters:
        note += " The New columns hold for new raters like these, and are not corrected."
    return Table("differences", title + provisional(results), header, rows, note, 3 if several else 1)


def ranking(results: Results) -> Table:
    final = results.method == FIXED_SIZE
    rows = [
        [Cell(rank.system), number(rank.strength)]
        + ([number(rank.low), number(rank.high), count(len(rank.ahead_of))] if final else [])
        for rank in results.ranking.ranks
    ]
    note = "Bradley-Terry log-strengths, centred on 0, with a tie as half a win."
    if final:
        note += f" Intervals are {results.level:.0%}. The last column counts systems." + clear_rule(results)
    header = ["System", "Strength", *(["Low", "High", "Clearly ahead of"] if final else [])]
    return Table("ranking", "Ranking" + ("" if final else " (provisional)"), header, rows, note)


def mark(comparison: Comparison) -> str:
    """A star is read with the counts beside it, so it stands only where they point the same way."""
    if not comparison.preferred:
        return ""
    lead = comparison.wins_a - comparison.wins_b
    return " *" if (lead > 0 if comparison.preferred == comparison.system_a else lead < 0) else " †"


def head_to_head(results: Results) -> Table:
    names, cells = in_rank_order(results), {}
    for c in results.comparisons:
        for own, other, won, lost in (
            (c.system_a, c.system_b, c.wins_a, c.wins_b),
            (c.system_b, c.system_a, c.wins_b, c.wins_a),
        ):
            text = f"{won} | {c.equal} | {lost}{mark(c)}"
            cells[own, other] = Cell(text, query={"system": own, "versus": other})
    for rank in results.ranking.ranks:
        for other in rank.ahead_of:
            for pair in ((rank.system, other), (other, rank.system)):
                cells.setdefault(pair, Cell("†"))  # the two never met
    rows = [[Cell(own), *(cells.get((own, other), Cell("")) for other in names)] for own in names]
    note = "The row's wins | ties | losses against the column. * marks two of which one is clearly ahead."
    if any(cell.text.endswith("†") for cell in cells.values()):
        note += (
            " † marks that the one ranked higher is clearly ahead, although their few direct ratings do not show it."
        )
    note += clear_rule(results)
    return Table("head-to-head", f"Head to head{provisional(results)}", ["System", *names], rows, note)


def agreement(results: Results) -> Table:
    labels = {"preference": "Preference"} | {scale.key: scale.label for scale in results.design.scales}
    rows = [
        [
            Cell(labels[key]),
            *map(number, (found.alpha, found.low, found.high, found.raw)),
            count(found.units, show="repeated"),
        ]
        for key, found in results.agreement.items()
        if found.units
    ]
    note = (
        "Krippendorff's alpha is 1 for full agreement and 0 for chance, with a 95% bootstrap interval over dialogues. "
        "Raw is the share of answers that match. A unit is a pair, or for a scale a reply, rated more than once."
    )
    return Table("agreement", "Agreement", ["Outcome", "Alpha", "Low", "High", "Raw", "Units"], rows, note)


def biases(results: Results) -> Table:
    def row(label: str, lean: Lean, won: str, lost: str, **query: str) -> list[Cell]:
        counts = [count(lean.won, show=won, **query), count(lean.lost, show=lost, **query)]
        return [Cell(label), *counts, number(lean.share, 2), p_value(lean.p)]

    rows = [
        row("The longer reply", results.longer_reply, "longer", "shorter"),
        row("The left reply", results.position_bias, "left", "right"),
        *(
            row(f"The left reply, for {name}", lean, "left", "right", rater=name)
            for name, lean in results.position_bias_by_rater.items()
        ),
    ]
    note = "A binomial test of the ratings against a half, without ties. It is a check on the study, not a result."
    kept = [cells for cells in rows if cells[3].value is not None]
    return Table("bias", "Length and position", ["Reply", "Won", "Lost", "Share", "p"], kept, note)
