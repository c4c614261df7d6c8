"""A list or an object that was saved into a cell as text: as JSON, or as Python and NumPy print it."""

import ast
import json
import re
from typing import Any

from groundhog_common import limits
from groundhog_common.records import JSON

STRING = r"""'(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?"""
# NumPy prints no commas between entries, and Python would join two such strings into one.
NUMPY = re.compile(
    rf"(?P<entry>{STRING}|[}}\]])(?P<gap>\s+(?=['\"{{\[]))?|\xa0|array\(|,\s*dtype=[^()]*\)|(?P<nan>\bnan\b)", re.S
)


def structure_in(cell: str) -> list[Any] | dict[str, Any] | None:
    text = cell.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > 2 * limits.TEXT_CHARACTERS:
        return None
    try:
        try:
            return JSON.decode(text)
        except json.JSONDecodeError:
            return JSON.decode(json.dumps(ast.literal_eval(NUMPY.sub(as_python, text))))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def as_python(found: re.Match[str]) -> str:
    if found["nan"]:
        return "None"
    return (found["entry"] or "") + ("," if found["gap"] else "")
