"""The results as tables, the primary question's first."""

from evaluation.export.tables import checks, differences, preferences, scores
from evaluation.stats.analysis import Results
from groundhog_common.tables import Table


def result_tables(results: Results) -> list[Table]:
    if not results.ratings:
        return []
    design = results.design
    of_the_lead = preferences.lead_tables(results) if design.preferences else []
    if design.led_by_preference:
        main = [*of_the_lead, preferences.further(results), scores.means(results), differences.of_all(results)]
    else:
        main = [
            *(scores.primary(results), differences.of_primary(results), scores.means(results)),
            *(*of_the_lead, preferences.further(results), differences.of_others(results)),
        ]
    rest = [scores.intervals(results), scores.described(results), checks.agreement(results), checks.biases(results)]
    return [table for table in main + rest if table and table.rows]
