"""Libraries colour their output and move the cursor, even into a pipe."""

import re

TERMINAL_CODE = re.compile(
    r"""
    \x1b\[ [0-?]* [ -/]* [@-~]                  # colours and cursor moves
    | \x1b\] [^\x07\x1b]* (?:\x07|\x1b\\)       # links and window titles
    | [\x07\x08\x1b]                            # bells, backspaces and stray escapes
    """,
    re.VERBOSE,
)


def without_terminal_codes(text: str) -> str:
    return TERMINAL_CODE.sub("", text)
