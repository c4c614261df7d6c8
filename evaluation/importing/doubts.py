"""Questions about a file that only its owner can answer. Nothing is stored while one is open."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evaluation.importing.choices import Setting
from groundhog_common.errors import InputError


class Answer(NamedTuple):
    statement: str  # follows "If", and is a button's label
    settings: tuple[Setting, ...]


class Doubt(NamedTuple):
    file: str
    question: str
    answers: Sequence[Answer]
    samples: Sequence[str] = ()  # a line for each column in question

    def __str__(self) -> str:
        answers = [f"If {answer.statement}, add: {' '.join(map(str, answer.settings))}" for answer in self.answers]
        return "\n  ".join([f"{self.file}: {self.question}" if self.file else self.question, *self.samples, *answers])


class Unsure(InputError):
    def __init__(self, doubts: Iterable[Doubt]) -> None:
        self.doubts = list(doubts)
        super().__init__(self.doubts)

    def __str__(self) -> str:
        return "\n".join(map(str, self.doubts))
