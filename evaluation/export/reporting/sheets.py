"""A sheet of numbered answers, and its Markdown and LaTeX forms."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from groundhog_common.tables import latex_text, markdown_text


class Part(NamedTuple):
    text: str
    kind: Literal["said", "quoted", "open"] = "said"

    @property
    def lines(self) -> list[str]:
        return [line for line in self.text.splitlines() if line.strip()]


class Entry(NamedTuple):
    number: str
    heading: str
    parts: list[Part]


class Section(NamedTuple):
    title: str
    entries: list[Entry]


class Sheet(NamedTuple):
    title: str
    note: str
    sections: list[Section]

    @property
    def open_points(self) -> int:
        parts = (part for section in self.sections for entry in section.entries for part in entry.parts)
        return sum(part.kind == "open" for part in parts)


def entry(number: str, heading: str, *parts: str | Part) -> Entry:
    """Empty parts are left out."""
    whole = (part if isinstance(part, Part) else Part(part) for part in parts)
    return Entry(number, heading, [part for part in whole if part.text.strip()])


def quoted(text: str) -> Part:
    return Part(text, "quoted")


def still_open(what: str) -> Part:
    return Part(what, "open")


def authors(words: str, what: str) -> Part:
    """The author's own words, or else what they have yet to say."""
    return Part(words) if words.strip() else still_open(what)


def paragraph(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))


def as_markdown(sheet: Sheet) -> str:
    def blocks() -> Iterator[str]:
        yield f"# {markdown_text(sheet.title)}"
        yield markdown_text(sheet.note)
        for section in sheet.sections:
            if section.title:
                yield f"## {markdown_text(section.title)}"
            for one in section.entries:
                yield f"{'###' if section.title else '##'} {one.number} {markdown_text(one.heading)}"
                yield from map(markdown_part, one.parts)

    return "\n\n".join(blocks()) + "\n"


def markdown_part(part: Part) -> str:
    lines = [markdown_text(line) for line in part.lines]
    if part.kind == "quoted":
        return "\n>\n".join(f"> {line}" for line in lines)
    return ("**Open:** " if part.kind == "open" else "") + "\n\n".join(lines)


def as_latex(sheet: Sheet) -> str:
    """To be included in a paper. It needs no package."""

    def blocks() -> Iterator[str]:
        yield rf"\section*{{{latex_text(sheet.title)}}}"
        yield latex_text(sheet.note)
        for section in sheet.sections:
            if section.title:
                yield rf"\subsection*{{{latex_text(section.title)}}}"
            for one in section.entries:
                yield rf"\paragraph{{{one.number} {latex_text(one.heading)}.}}"
                yield from map(latex_part, one.parts)

    return "\n\n".join(blocks()) + "\n"


def latex_part(part: Part) -> str:
    text = "\n\n".join(latex_text(line) for line in part.lines)
    if part.kind == "quoted":
        return f"\\begin{{quote}}\n{text}\n\\end{{quote}}"
    return rf"\textbf{{Open:}} {text}" if part.kind == "open" else text


FORMATS = {"md": as_markdown, "tex": as_latex}
