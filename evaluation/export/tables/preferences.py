"""Wins, ties and losses, and the ranking that they give."""

from evaluation.export.tables.captions import clear_rule, provisional, totals
from evaluation.export.tables.scores import beside_the_votes
from evaluation.stats.analysis import Results
from evaluation.stats.comparisons import Comparison
from evaluation.stats.design import BOTH_BAD
from groundhog_common.tables import MISSING, Cell, Table, count, number

BOTH_BAD_NOTE = " “Both bad” is among the equal ratings too."


def lead_tables(results: Results, by_pairs: bool) -> list[Table]:
    if len(results.systems) == 2:
        return [systems(results)]
    return [ranking(results), systems(results), *([head_to_head(results)] if by_pairs else [])]


def titled(title: str, results: Results) -> str:
    """With the question's name, where it may be in doubt."""
    design = results.design
    alone = design.led_by_preference and len(design.preferences) == 1
    return title if alone else f"{title}: {design.preferences[0].name}"


def systems(results: Results) -> Table:
    design, several = results.design, len(results.systems) > 2
    lead, scales = design.preferences[0], design.scales if beside_the_votes(design) else []
    rows = []
    for summary in results.in_order():
        name, tally = summary.system, summary.preferences[lead.key]
        cells = [Cell(name), count(tally.better, winner=name), count(tally.equal, winner="equal", system=name)]
        if several:
            cells.append(count(tally.worse, loser=name))
        if lead.both_bad:
            cells.append(count(tally.both_bad, winner=BOTH_BAD, system=name))
        rows.append(cells + [number(summary.means[scale.key], 2) for scale in scales])
    header, note = ["System", "# better", "# equal"], totals(results)
    if several:
        header.append("# worse")
    if lead.both_bad:
        header.append("# both bad")
        note += BOTH_BAD_NOTE
    if lead.graded:
        note += " Better is by any grade."
    if scales:
        note += " A score is the mean of the dialogues' means."
    title = titled("Human evaluation" if design.led_by_preference else "Wins and ties", results) + provisional(results)
    return Table("systems", title, header + [scale.label for scale in scales], rows, note)


def further(results: Results) -> Table:
    measures = results.design.preferences[1:]
    both_bad, rows = any(measure.both_bad for measure in measures), []
    for measure in measures:
        for summary in results.in_order():
            name, key, tally = summary.system, measure.key, summary.preferences[measure.key]
            cells = [
                *(Cell(measure.name), Cell(name), count(tally.better, winner=name, question=key)),
                count(tally.equal, winner="equal", system=name, question=key),
                count(tally.worse, loser=name, question=key),
            ]
            if both_bad:
                bad = count(tally.both_bad, winner=BOTH_BAD, system=name, question=key)
                cells.append(bad if measure.both_bad else MISSING)
            rows.append(cells)
    header = ["Question", "System", "# better", "# equal", "# worse", *(["# both bad"] if both_bad else [])]
    note = "Counts of ratings." + (BOTH_BAD_NOTE if both_bad else "")
    return Table("preferences", f"The other preferences{provisional(results)}", header, rows, note, 2)


def ranking(results: Results) -> Table:
    final = results.final
    rows = [
        [Cell(rank.system), number(rank.strength)]
        + ([number(rank.low), number(rank.high), count(len(rank.ahead_of))] if final else [])
        for rank in results.ranking.ranks
    ]
    note = "Bradley-Terry log-strengths, centred on 0, with a tie as half a win."
    if results.design.preferences[0].graded:
        note += " A win by any grade is one win."
    if final:
        note += f" Intervals are {results.level:.0%}. The last column counts systems." + clear_rule(results)
    header = ["System", "Strength", *(["Low", "High", "Clearly ahead of"] if final else [])]
    return Table("ranking", titled("Ranking", results) + ("" if final else " (provisional)"), header, rows, note)


def mark(comparison: Comparison) -> str:
    """A star is read with the counts beside it, so it stands only where they point the same way."""
    votes = comparison.preference
    if not votes.higher:
        return ""
    lead = votes.wins_a - votes.wins_b
    return " *" if lead and comparison.leader(lead) == votes.higher else " †"


def head_to_head(results: Results) -> Table:
    names, cells = [summary.system for summary in results.in_order()], {}
    for c in results.comparisons:
        votes = c.preference
        for own, other, won, lost in (
            (c.system_a, c.system_b, votes.wins_a, votes.wins_b),
            (c.system_b, c.system_a, votes.wins_b, votes.wins_a),
        ):
            cells[own, other] = Cell(f"{won} | {votes.equal} | {lost}{mark(c)}", query={"system": own, "versus": other})
    for rank in results.ranking.ranks:
        for other in rank.ahead_of:
            for pair in ((rank.system, other), (other, rank.system)):
                cells.setdefault(pair, Cell("†"))  # the two never met
    rows = [[Cell(own), *(cells.get((own, other), Cell("")) for other in names)] for own in names]
    note = "The row's wins | ties | losses against the column. * marks two of which one is clearly ahead."
    if any(cell.text.endswith("†") for cell in cells.values()):
        if results.design.led_by_preference and not results.design.primary.graded:
            note += " † marks that the one ranked higher is clearly ahead, although their few direct ratings do not"
        else:
            note += " † marks that one is clearly ahead, although these counts do not"
        note += " show it."
    title = titled("Head to head", results) + provisional(results)
    return Table("head-to-head", title, ["System", *names], rows, note + clear_rule(results))
