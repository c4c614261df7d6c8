"""Who is still in, in a study that finds the best."""

from evaluation.stats.analysis import Results
from evaluation.stats.best import Standing
from groundhog_common.tables import MISSING, Cell, Table


def standings(results: Results) -> Table | None:
    if results.best is None:
        return None
    best = results.best
    rows = [
        [Cell(one.system), Cell("out" if one.out else "best" if best.system else "still in"), *against(one, results)]
        for one in best.standings
    ]
    note = (
        f"Evidence is the factor by which a bet on the rival has grown. At {best.threshold:,.0f} a system is out. "
        "Ratings that were still being given, a correction or an exclusion can bring it back."
    )
    header = ["System", "Standing", "Evidence", "Strongest rival", "Wins | ties | losses"]
    return Table("best", "Who is still in", header, rows, note, 2)


def against(standing: Standing, results: Results) -> list[Cell]:
    system, rival, evidence = standing.system, standing.rival, standing.evidence
    if rival is None or evidence is None:
        return [MISSING] * 3
    met = next(one for one in results.comparisons if {one.system_a, one.system_b} == {system, rival})
    votes = met.preference
    won, lost = (votes.wins_a, votes.wins_b) if met.system_a == system else (votes.wins_b, votes.wins_a)
    counts = Cell(f"{won} | {votes.equal} | {lost}", query={"system": system, "versus": rival})
    return [Cell(f"{evidence:,.1f}" if evidence < 1e6 else f"{evidence:.0e}", evidence), Cell(rival), counts]
