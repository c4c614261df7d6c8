"""Names in a figure: in a font that has their script, and never two alike."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from anyascii import anyascii

from groundhog_common.tables import one_line

MAIN_FONT = "DejaVu Sans"  # comes with matplotlib
PREFERRED_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Arial Unicode MS", "Microsoft YaHei")
FONT_OF_BOXES = "Last Resort"  # it claims every character


@dataclass
class Lettering:
    fonts: list[str]
    undrawable: set[str]
    # What it has had to do so far, for the footnote.
    romanised: bool = False
    numbered: bool = False

    @classmethod
    def of(cls, names: Sequence[str]) -> "Lettering":
        characters = set("".join(map(one_line, names)))
        lettering = cls([MAIN_FONT], characters - drawable_in(MAIN_FONT, characters))
        for font in fonts_with_any(lettering.undrawable):
            if found := drawable_in(font, lettering.undrawable):
                lettering.fonts.append(font)
                lettering.undrawable -= found
        return lettering

    def labels(self, names: Sequence[str], width: int = 44) -> dict[str, str]:
        """`names` are in the order of the tables. If two would look the same, each gets its place there."""
        labels = {name: kept_in_place(shortened(self.drawable(name), width)) for name in names}
        if len(set(labels.values())) == len(labels):
            return labels
        self.numbered = True
        return {name: f"#{place} {label}" for place, (name, label) in enumerate(labels.items(), 1)}

    def drawable(self, name: str) -> str:
        self.romanised |= not self.undrawable.isdisjoint(name)
        return "".join((anyascii(c) or "?") if c in self.undrawable else c for c in one_line(name))

    def footnote(self) -> str:
        notes = []
        if self.romanised:
            notes.append("Names are romanised where no installed font has their script.")
        if self.numbered:
            notes.append("# gives the order in the tables.")
        return " ".join(notes)


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-(width // 2) :]}"


def kept_in_place(text: str) -> str:
    """A right-to-left name would turn "first − second" round, and with it the meaning of the sign."""
    right_to_left = any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
    return f"\N{LEFT-TO-RIGHT MARK}{text}\N{LEFT-TO-RIGHT MARK}" if right_to_left else text


def drawable_in(font: str, characters: set[str]) -> set[str]:
    from matplotlib.font_manager import FontProperties, findfont

    return in_file(findfont(FontProperties(family=[font])), characters)


def in_file(file: str, characters: set[str]) -> set[str]:
    from matplotlib.font_manager import get_font

    with suppress(OSError, RuntimeError):  # matplotlib's list of fonts outlives their files
        font = get_font(file)
        return {character for character in characters if font.get_char_index(ord(character))}
    return set()


def fonts_with_any(characters: set[str]) -> list[str]:
    from matplotlib.font_manager import fontManager

    if not characters:
        return []
    found = {font.name for font in fontManager.ttflist if in_file(font.fname, characters)}
    others = (name for name in found.difference(PREFERRED_FONTS) if not name.startswith(FONT_OF_BOXES))
    return [name for name in PREFERRED_FONTS if name in found] + sorted(others, key=lambda n: ("Sans" not in n, n))
