"""Corpora that come as plain text: DailyDialog (Li et al., 2017) and PersonaChat (Zhang et al., 2018)."""

import re
from collections.abc import Iterable, Iterator

from groundhog_common.errors import InputError
from groundhog_common.text import text_value
from groundhog_common.turns import unnamed_speaker
from modelzoo.corpora.formats import Format
from modelzoo.corpora.jsonl import dialogue_with
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import Dialogue, LabelledTurn

END = "__eou__"
PERSONAS = ("your persona:", "partner's persona:")
FIRST_OF_PERSONA_CHAT = re.compile(rf"1 (?:{'|'.join(PERSONAS)}|[^\t]+\t)")
Lines = Iterable[tuple[str, str]]  # those that are not blank, each with its place for messages


def format_of(first_line: str) -> Format | None:
    if FIRST_OF_PERSONA_CHAT.match(first_line):
        return Format.PERSONA_CHAT
    # The Ubuntu corpus has the same mark, but there it does not change the speaker.
    return Format.DAILY_DIALOG if END in first_line and "__eot__" not in first_line else None


def daily_dialog(lines: Lines, report: ImportReport) -> Iterator[Dialogue]:
    for where, line in lines:
        if END not in line:
            raise InputError(f"{where} has no {END}, which ends each turn in DailyDialog's format.")
        texts = line.strip().removesuffix(END).split(END)
        yield dialogue_of([(unnamed_speaker(n), text) for n, text in enumerate(texts)], [], where, report)


def persona_chat(lines: Lines, report: ImportReport) -> Iterator[Dialogue]:
    for where, episode in episodes(lines):
        said: list[tuple[str, str]] = []
        for line in episode:
            if not line.startswith(PERSONAS):
                # After the two turns come a reward and the candidates for ranking.
                said += zip(("partner", "you"), line.split("\t"), strict=False)
        yield dialogue_of(said, [line.strip() for line in episode if line.startswith(PERSONAS)], where, report)


def episodes(lines: Lines) -> Iterator[tuple[str, list[str]]]:
    """Each dialogue numbers its lines from 1."""
    start = ""
    episode: list[str] = []
    for where, line in lines:
        number, _, text = line.lstrip().partition(" ")
        if number == "1":
            if episode:
                yield start, episode
            start, episode = where, []
        elif number != str(len(episode) + 1):
            raise InputError(f"{where} must start with 1 or {len(episode) + 1}, as PersonaChat numbers its lines.")
        episode.append(text)
    yield start, episode


def dialogue_of(said: list[tuple[str, str]], grounding: list[str], where: str, report: ImportReport) -> Dialogue:
    spoken = [(speaker, text.strip()) for speaker, text in said if text.strip() not in ("", "__SILENCE__")]
    report.skipped["empty messages"] += len(said) - len(spoken)
    turns = (LabelledTurn(str(n), speaker, text_value(text, where)) for n, (speaker, text) in enumerate(spoken, 1))
    return dialogue_with(tuple(turns), {}, where, text_value("\n".join(grounding), where))
