"""Result tables, and their text, Markdown, CSV and LaTeX forms."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from groundhog_common.spreadsheet import BOM, csv_line, inert


class Cell(NamedTuple):
    text: str
    value: float | None = None  # the exact number, which CSV gets
    query: dict[str, str] | None = None  # filters that lead to the pairs behind a count


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = ""
    text_columns: int = 1  # the first ones; the rest are numbers

    def texts(self, escape: Callable[[Cell], str]) -> list[list[str]]:
        return [[escape(cell) for cell in row] for row in [[Cell(name) for name in self.header], *self.rows]]


MISSING = Cell("–")


def number(value: float | None, digits: int = 3) -> Cell:
    return MISSING if value is None else Cell(f"{value:z.{digits}f}", value)


def count(value: int, /, **query: str) -> Cell:
    return Cell(f"{value:,}", value, query if value and query else None)


def p_value(p: float | None) -> Cell:
    return Cell("<0.001", p) if p is not None and p < 0.001 else number(p)


def one_line(text: str) -> str:
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return " ".join(printable.split())


def as_text(tables: Sequence[Table], lead: Sequence[str] = ()) -> str:
    blocks = ["\n".join(map(one_line, lead))] if lead else []
    for table in tables:
        rows = table.texts(lambda cell: one_line(cell.text))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                text.ljust(width) if place < table.text_columns else text.rjust(width)
                for place, (text, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in rows
        ]
        blocks.append("\n".join(filter(None, [one_line(table.title), *lines, one_line(table.note)])))
    return "\n\n".join(blocks) + "\n"


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", one_line(text))
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped)


def markdown_cell(cell: Cell) -> str:
    is_plain_number = cell.value is not None and "<" not in cell.text
    return cell.text if is_plain_number else markdown_text(cell.text)


def as_markdown(tables: Sequence[Table], lead: Sequence[str] = ()) -> str:
    blocks = [markdown_text(line) for line in lead]
    for table in tables:
        header, *rows = table.texts(markdown_cell)
        rule = ["---" if place < table.text_columns else "---:" for place in range(len(header))]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        blocks += [f"## {markdown_text(table.title)}", lines, markdown_text(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_csv(tables: Sequence[Table], lead: Sequence[str] = ()) -> str:
    """One table after another, with a title row above each but the first."""

    def exact(cell: Cell) -> str:
        if cell is MISSING:
            return ""
        return inert(cell.text) if cell.value is None else repr(cell.value)

    lines: list[list[str]] = []
    for table in tables:
        if lines:
            lines += [[], [inert(table.title)]]
        lines += table.texts(exact)
    return BOM + "".join(map(csv_line, lines))


DOUBLED_HYPHEN = re.compile(r"-(?=-)")
LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # At the start of a row, LaTeX would take these for an option of the line break before.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "±": r"$\pm$",
    }
)


def latex_text(text: str) -> str:
    # LaTeX joins two hyphens into a dash. NUL marks the place to part them, since braces would be escaped.
    return DOUBLED_HYPHEN.sub("\x00", one_line(text)).translate(LATEX).replace("\x00", "-{}")


def latex_cell(cell: Cell) -> str:
    text = latex_text(cell.text)
    return text if cell.value is None else text.replace("-", "$-$")


def as_latex(tables: Sequence[Table], lead: Sequence[str] = ()) -> str:
    blocks = ["\n".join(f"% {one_line(line)}" for line in [r"Needs \usepackage{booktabs}.", *lead])]
    for table in tables:
        header, *rows = (" & ".join(row) + r" \\" for row in table.texts(latex_cell))
        columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
        caption = latex_text(f"{table.title}. {table.note}")
        body = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        ending = [r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table*}"]
        blocks.append("\n".join([r"\begin{table*}", r"\centering\small", *body, *ending]))
    return "\n\n".join(blocks) + "\n"


FORMATS = {"text": as_text, "md": as_markdown, "csv": as_csv, "tex": as_latex}
