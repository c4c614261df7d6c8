"""Parsing rules for replies. Where CommonMark would take an operator or a word for markup, they keep it as text."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline, emphasis

DEEPEST = 24  # open elements; a list takes two
# A formula ends at the next delimiter of its kind, so a text full of openers is still read in one pass.
FORMULA = re.compile(
    r"(?<!\\)\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|(?<!\\)\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|(?<!\\)\$\$(?P<double>(?:[^\\$]|\\.)++)\$\$"
    # $5 and $10, US$5 and $HOME/$USER are not formulas.
    r"|(?<![A-Za-z0-9$\\])\$(?![\s$]|\d[\d.,]*\W+[A-Za-z]{2})(?P<single>[^$\n`]+)(?<![\s\\])\$(?![A-Za-z0-9])",
    re.DOTALL,
)
TWO_WORDS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3,} +[A-Za-z]{3,}")
DISPLAY_DELIMITERS = {"\\[": "\\]", "$$": "$$"}
MOST_FORMULA_LINES = 100
NO_OPENER_AFTER = re.compile(r"[A-Za-z0-9)\]}\\/^=]")
NO_OPENER_BEFORE = re.compile(r"[/.,;)\]}=]")
NO_CLOSER_AFTER = re.compile(r"[/(\[{\\^=]")
COMPARISON = re.compile(r">(?:=|>>| ?[\d$-][\d.,%]*+\s*+$|\d)")


def formula(state: StateInline, silent: bool) -> bool:
    found = FORMULA.match(state.src, state.pos, state.posMax) if state.src[state.pos] in "\\$" else None
    if not found or not found.lastgroup:
        return False
    latex = found[found.lastgroup]
    if "{" not in latex and TWO_WORDS.search(latex):  # prose in escaped brackets, or between two prices
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.meta = latex, {"source": found[0], "display": found.lastgroup in ("display", "double")}
    state.pos = found.end()
    return True


def formula_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula over several lines is one paragraph, even where a line begins as a list or a quote would."""
    first = getLine(state, start)
    closer = DISPLAY_DELIMITERS.get(first[:2])
    if closer is None or closer in first[2:] or state.is_code_block(start):
        return False
    for last in range(start + 1, min(end, start + MOST_FORMULA_LINES)):
        if state.isEmpty(last) or state.sCount[last] < state.blkIndent:
            break
        if closer in getLine(state, last):
            if not silent:
                state.push("paragraph_open", "p", 1)
                inline = state.push("inline", "", 0)
                inline.content, inline.children = state.getLines(start, last + 1, state.blkIndent, False).strip(), []
                state.push("paragraph_close", "p", -1)
                state.line = last + 1
            return True
    return False


def emphasis_around_words(state: StateInline, silent: bool) -> bool:
    """Not in 2*3*4, x**2, COUNT(*), *.py or __init__."""
    start, earlier = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    run, before, after = (
        state.src[start : state.pos],
        state.src[start - 1 : start],
        state.src[state.pos : state.pos + 1],
    )
    opens = not (NO_OPENER_AFTER.match(before) or NO_OPENER_BEFORE.match(after))
    # **B**old may start a word.
    multiplies = after.isascii() and (after.isdigit() or after == "(" or (after.isalpha() and len(run) == 1))
    closes = not (NO_CLOSER_AFTER.match(before) or multiplies)
    for delimiter in state.delimiters[earlier:]:
        delimiter.open &= opens and not run.startswith("__")
        delimiter.close &= closes and not run.startswith("__")
    return True


def quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Not ">= 5", "> 50%" or Python's ">>>"."""
    return not COMPARISON.match(getLine(state, start)) and rules_block.blockquote(state, start, end, silent)


def whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table drops the cells beyond its header's, and fills up short rows, which can multiply a text's size.

    So one with a row that is too wide, or with more cells than characters, is shown as it was written.
    """
    if not (is_table := rules_block.table(state, start, end, True)) or silent:
        return is_table
    rows = [getLine(state, line) for line in range(start, table_end(state, start, end))]
    widths = list(map(width, rows))
    if max(widths) == widths[0] and widths[0] * len(rows) <= sum(map(len, rows)):
        return rules_block.table(state, start, end, False)
    state.line = start + len(rows)
    state.push("code_block", "code", 0).content = state.getLines(start, state.line, state.blkIndent, True)
    return True


def table_end(state: StateBlock, start: int, end: int) -> int:
    """The first line after its rows, as the parser finds it."""
    other_blocks = state.md.block.ruler.getRules("blockquote")
    for line in range(start + 2, end):
        outside = state.isEmpty(line) or state.sCount[line] < state.blkIndent or state.is_code_block(line)
        if outside or any(starts(state, line, end, True) for starts in other_blocks):
            return line
    return end


def width(row: str) -> int:
    cells = escapedSplit(row.strip())
    return len(cells) - (cells[0] == "") - (cells[-1] == "")


def too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its own limit the parser drops the rest of the text, so deeper nesting stays as it was written."""
    return state.level >= DEEPEST and rules_block.paragraph(state, start, end, silent)
