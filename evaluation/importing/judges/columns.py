"""What the readers of judges' files share."""

from collections.abc import Iterable, Sequence

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.tables.sheet import Sheet
from evaluation.stats.design import Measure
from evaluation.stats.verdicts import Verdict
from groundhog_common.errors import InputError

Said = tuple[str, Verdict]  # with its judge's name; "" stands for the file's own
JUDGE_NAMES = ("judge_model", "judge_name", "metric", "metric_name", "variable")  # beside those of a rater's column
MOST_JUDGES = 50


def ask_about_repeats(sheet: Sheet, keys: Sequence[str], unread: Iterable[str]) -> None:
    """`keys` say what a row is about. Two judges' answers must not be pooled as one's."""
    rows = sheet.distinct(*keys)
    for column in unread if rows < len(sheet.rows) else ():
        if sheet.distinct(column) <= min(MOST_JUDGES, len(sheet.rows) // 2) and sheet.distinct(*keys, column) > rows:
            answers = [
                Answer("it names the judge or the metric", (Setting("column", "rater", column, sheet.name),)),
                Answer("they are one judge's repeats", (Setting("column", "ignore", column, sheet.name),)),
            ]
            raise Unsure([Doubt(sheet.name, f"Some rows differ only in `{column}`. What does it say?", answers)])


def check_range(file: str, value: float, measure: Measure | None) -> None:
    if measure and not measure.options and measure.first is not None and not 0 <= value - measure.first <= measure.span:
        ends = f"{measure.first:g} to {measure.first + measure.span:g}"
        raise InputError(f"{file} has {value:g} for {measure.name}, which raters answered from {ends}.")
