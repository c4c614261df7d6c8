"""The results as tables, the primary question's first."""

from dataclasses import replace

from evaluation.export.tables import checks, contest, differences, judges, parts, preferences, scores
from evaluation.stats.analysis import Results
from evaluation.stats.rounds import main_rounds
from groundhog_common.tables import Table


def result_tables(results: Results) -> list[Table]:
    return [*main_tables(results), *parts.slices(results), *judges.all_tables(results)]


def main_tables(results: Results, *, by_pairs: bool = True) -> list[Table]:
    """Without the slices and the judges, which have pages of their own. `by_pairs` are those of each two systems."""
    if not results.ratings:
        return list(filter(None, [parts.rounds(results)]))
    design = results.design
    of_the_lead = preferences.lead_tables(results, by_pairs) if design.preferences else []
    compared = results if by_pairs else replace(results, comparisons=[])
    if design.led_by_preference:
        main = [*of_the_lead, preferences.further(results), scores.means(results), differences.of_all(compared)]
    else:
        main = [
            *(scores.primary(results), differences.of_primary(compared), scores.means(results)),
            *(*of_the_lead, preferences.further(results), differences.of_others(compared)),
        ]
    rest = [scores.intervals(results), scores.described(results), checks.agreement(results), checks.biases(results)]
    found = [contest.standings(results), *main, parts.rounds(results), *rest]
    return [within_its_rounds(table, results) for table in found if table and table.rows]


def within_its_rounds(table: Table, results: Results) -> Table:
    """A count leads to the ratings that it counted, and not to those of other rounds."""
    if not results.rounds:
        return table
    own = rounds_query(results)
    rows = [[cell._replace(query=own | cell.query) if cell.query else cell for cell in row] for row in table.rows]
    return replace(table, rows=rows)


def rounds_query(results: Results) -> dict[str, str]:
    return {"round": ",".join(str(one.number) for one in main_rounds(results.design))} if results.rounds else {}
