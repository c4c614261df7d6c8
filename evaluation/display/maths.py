"""LaTeX as MathML, which needs no script, font or inline style."""

import re
import unicodedata
from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MOST_CHARACTERS = 4000
# latex2mathml lets HTML through \text, and makes attributes of \href, \style and \class. Only these are written out.
TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt"),
    *("mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linebreak", "linethickness"),
    *("mathvariant", "movablelimits", "notation", "stretchy"),
}
SIZES = ("width", "minsize", "maxsize")
SMALL_SIZE = re.compile(r"[0-3](?:\.\d+)?em")
CHARACTER_CODE = re.compile(r"&#x((?!0?D[89A-F])0?[0-9A-F]{4}|1D[0-9A-F]{3});", re.IGNORECASE)  # but no surrogate
COMMAND = re.compile(r"\\(?:begin|end)\{[a-zA-Z*]+\}(?:\{[lcr| ]+\})?|\\[a-zA-Z]+|\\[!,|]")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|split|gathered|gather\*?|equation\*?)\}")
OPERATORS = "+-*/=<>%!"


def as_mathml(latex: str, *, display: bool) -> str | None:
    """None where the result would lack some of what was written; the caller then shows the source."""
    if len(latex) > MOST_CHARACTERS:
        return None
    # The library has only align* right: it prints the & of `aligned`, and numbers the rows of `align`.
    latex = ALIGNED.sub(r"\1{align*}", latex)
    try:
        tree = convert_to_element(latex, display="block" if display else "inline")
        whole = symbols(COMMAND.sub("", latex)) <= symbols(decoded("".join(tree.itertext())))
        return markup(tree) if whole and all(element.tag in TAGS for element in tree.iter()) else None
    except Exception:  # its errors for malformed LaTeX have no common base
        return None


def symbols(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    return Counter(character for character in plain if character.isalnum() or character in OPERATORS)


def decoded(text: str) -> str:
    return CHARACTER_CODE.sub(lambda code: chr(int(code[1], 16)), text)


def markup(element: Element) -> str:
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in ATTRIBUTES or (name in SIZES and SMALL_SIZE.fullmatch(value))
    )
    content = escape(decoded(element.text or "")) + "".join(map(markup, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"
