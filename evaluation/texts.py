"""A reply as raters see it. Exports keep the exact text."""

import re

from evaluation.stats.records import A, B

HIDDEN_NAME = "[name hidden]"
# Names like gpt-4, CANARY_7 or ChatGPT. One like "B" or "human" is also an ordinary word, and stays.
DISTINCTIVE = re.compile(r"[^\W\d_]{2}.*[\d_]|[a-z][A-Z]")
END_TOKEN = re.compile(r"(?:</s>|<pad>|<\|\w+\|>)\Z")
STEM = re.compile(r"[^\W\d_]{3,}")


def without_end_tokens(text: str) -> str:
    text = text.rstrip()
    while (token := END_TOKEN.search(text[-30:])) and len(token[0]) < len(text):
        text = text[: -len(token[0])].rstrip()
    return text


def trimmed(text: str) -> str:
    """Without the outer spacing and closing tokens that can give a system away; the indent of code is kept."""
    lines = without_end_tokens(text).split("\n")
    first, *rest = lines[next((place for place, line in enumerate(lines) if line.strip()), 0) :]
    code = first.startswith(("\t", "    ")) or (rest and rest[0].startswith((" ", "\t")))
    return "\n".join([first if code else first.lstrip(), *rest])


def shown_reply(text: str, system: str, context: str) -> str:
    """A system's own name is hidden, unless the dialogue itself talks about it."""
    text, name = trimmed(text), system.casefold()
    if name in text.casefold() and DISTINCTIVE.search(system) and name not in context.casefold():
        text = re.sub(rf"(?<![^\W_]){re.escape(system)}(?![^\W_])", HIDDEN_NAME, text, flags=re.IGNORECASE)
    # "I am Claude", from claude-3-opus; but not "I am human", from human.
    if (stem := STEM.match(name)) and stem[0] in text.casefold() and stem[0] not in context.casefold():
        text = re.sub(rf"\b(I am|I['’]m|[Mm]y name is|As) (?=[A-Z])(?i:{stem[0]})\b", rf"\1 {HIDDEN_NAME}", text)
    return text


def longer_of(text_a: str, text_b: str) -> int:
    a, b = len(text_a.strip()), len(text_b.strip())
    return A if a > b else B if b > a else 0
