"""Hides the names of a study's systems, their families and their makers.

Every name is hidden from every reply alike. If a reply lost only its own maker's name, the gap would give it away.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from evaluation.display.names import Hidden, names_to_hide

HIDDEN_NAME = "[name hidden]"
Span = tuple[int, int]

# Full-width letters, and the dashes and spaces that models set inside names. One for one, so positions hold.
PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‐‑–’\u00a0\u202f", "---'  ")
# Other scripts leave no space around a word, so only these letters can make a name part of a longer word.
LETTER = "[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ]"
PARTS = re.compile(r"\d+|[^\d\s_-]+")
# "[name hidden]-4" beside "[name hidden]-3.5" would hide nothing.
VERSION = (
    r"(?:[-_]?[vr]?\d{1,3}(?:\.\d+)*[bko]?\b"
    r"| [vr]?\d{1,3}(?:\.\d+)*[bko]?\b(?! (?:times|seconds|minutes|hours|days|weeks|months|years)\b)"
    r"|[-_ ](?-i:AI|Assistant|Cloud|Flash|Haiku|Instant|Instruct|Labs|Opus|Pro|Research|Sonnet|Turbo|mini)\b"
    r"|-(?:base|chat|flash|haiku|instant|instruct|mini|opus|pro|sonnet|turbo)\b)*"
)
MARKS = r"[\s*_`\"'“«「]*"
CALLS_ITSELF = (
    r"\b(?:I am|I'm|my name is|my name's|call me|je suis|je m'appelle|ich bin|ich heiße|soy|me llamo|меня зовут)"
    r"|\bя(?: [-—])?|我是|我叫|私は|저는"
)
SPEAKS_OF_ITSELF = rf"{CALLS_ITSELF}|\b(?:I was|as an? (?:AI|\w* ?language model))\b"
DIRECT_INTRODUCTION = re.compile(rf"(?:{CALLS_ITSELF}){MARKS}\Z", re.IGNORECASE)
# Not "I am an engineer at", which a persona may say.
NAMES_OR_MAKER = (
    r"\b(?:called|named|known as|(?:AI|assistant|model|chatbot) (?:by|from)|par|von|por"
    r"|(?:made|created|developed|trained|built|designed|based)\b[^.!?\n]{0,40}\b(?:by|at|on|from))|由"
)
INTRODUCTION = re.compile(rf"(?:{SPEAKS_OF_ITSELF})[^.!?。\n]*(?:{NAMES_OR_MAKER}){MARKS}\Z", re.IGNORECASE)
OPENING = re.compile(rf"(?:\A|[.!?\n,])\s*(?:as|this is){MARKS}\Z", re.IGNORECASE)  # as in "As Tern, I"
GOES_ON_AS_A_NAME = re.compile(r" [A-Z][a-z]")
LOOK_BACK = 150  # characters


@dataclass(frozen=True)
class Name:
    spelling: str
    start: str  # in lower case; a text without it is not searched
    pattern: re.Pattern[str]
    with_version: re.Pattern[str]
    rule: Hidden

    @classmethod
    def of(cls, name: str, rule: Hidden) -> "Name":
        parts = PARTS.findall(name.translate(PLAIN_FORMS)) or [name]
        before = f"(?<!{LETTER})" if re.match(LETTER, parts[0]) else r"(?<!\d)" if parts[0].isdecimal() else ""
        after = f"(?!{LETTER})" if re.match(LETTER, parts[-1][-1]) else r"(?!\d)" if parts[-1].isdecimal() else ""
        pattern = before + "[-_ ]?".join(map(re.escape, parts)) + after
        return cls(name, parts[0].lower(), re.compile(pattern, re.I), re.compile(pattern + VERSION, re.I), rule)

    def found_in(self, text: str) -> list[re.Match[str]]:
        """Where it means a system."""
        everywhere = self.with_version.finditer(text)
        return [found for found in everywhere if self.is_a_name(found) or self.introduces(found)]

    def is_a_name(self, found: re.Match[str]) -> bool:
        if self.rule != Hidden.AS_A_NAME:
            return self.rule == Hidden.ANYWHERE
        words = found[0]
        if not self.pattern.fullmatch(words):  # it has a version, as llama-2 and Llama 2 do
            return not (words.islower() and " " in words)
        ordinary = words.islower() or (words.istitle() and not self.spelling.istitle())  # Palm, for PaLM
        return not ordinary and not GOES_ON_AS_A_NAME.match(found.string, found.end())

    def introduces(self, found: re.Match[str]) -> bool:
        """Whether the writer gives it as their own name or their maker's."""
        before = found.string[max(found.start() - LOOK_BACK, 0) : found.start()]
        after = found.string[found.end() : found.end() + 3]
        if found[0].islower() and self.rule == Hidden.IN_INTRODUCTIONS:
            return False
        if DIRECT_INTRODUCTION.search(before) or INTRODUCTION.search(before):
            return True
        return after.lstrip("*_").startswith((",", ".", "!")) and OPENING.search(before) is not None

    def to_hide(self, text: str, dialogue: str) -> list[Span]:
        places = self.found_in(text)
        if not places or not self.pattern.search(dialogue):
            return [found.span() for found in places]
        # The dialogue makes it a topic. A writer who gives it as their own name would still give themselves away.
        return [found.span() for found in places if self.introduces(found)]


class Blinder:
    def __init__(self, systems: Iterable[str], words: Iterable[str] = ()) -> None:
        """`words` are the admin's own, which are hidden even where the dialogue has them."""
        self.names = [Name.of(name, rule) for name, rule in names_to_hide(systems).items()]
        self.any_start = re.compile("|".join({re.escape(name.start) for name in self.names}))
        self.words = [Name.of(word, Hidden.ANYWHERE) for word in words]

    def names_in(self, text: str, dialogue: str) -> list[Span]:
        """Where `text` has a name that `dialogue` does not mention."""
        text, dialogue = plain(text), plain(dialogue)
        lowered = text.lower()
        # Most texts have none, and one search tells that sooner than one for each name.
        names = self.names if self.any_start.search(lowered) else []
        places = [span for name in names if name.start in lowered for span in name.to_hide(text, dialogue)]
        return merged([*places, *self.words_in(text)], text) if places or self.words else []

    def words_in(self, text: str) -> list[Span]:
        return merged([found.span() for word in self.words for found in word.pattern.finditer(plain(text))], text)


def plain(text: str) -> str:
    return text if text.isascii() else text.translate(PLAIN_FORMS)


def merged(places: list[Span], text: str) -> list[Span]:
    """Names that overlap or touch, as in "Google Gemini", become one."""
    joined: list[Span] = []
    for start, end in sorted(places):
        if joined and text[joined[-1][1] : start] in ("", " ", "-", "/"):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def hide(text: str, places: list[Span]) -> str:
    starts, ends = [0, *(end for _, end in places)], [*(start for start, _ in places), len(text)]
    return HIDDEN_NAME.join(text[start:end] for start, end in zip(starts, ends, strict=True))
