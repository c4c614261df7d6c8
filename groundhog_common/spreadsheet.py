"""CSV that a spreadsheet shows as text."""

import csv
import io
import re
from collections.abc import Iterable

BOM = "\ufeff"  # without it, Excel does not read CSV as UTF-8
# An apostrophe is escaped too, so that the escape can be undone exactly.
FORMULA = re.compile(r"['\t\r]|\s*[=+\-@＝＋－＠]")


def inert(text: str) -> str:
    return "'" + text if FORMULA.match(text) else text


def without_escape(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
