"""What passes between a study, which knows what to ask, and a job, which has the model or the metric."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

METRICS = {
    "rouge-l": "ROUGE-L",
    "bleu": "BLEU",
    "embedding": "Embedding similarity",
    "rouge-1": "ROUGE-1",
    "rouge-2": "ROUGE-2",
    "bleu-1": "The paper's BLEU-1",
    "bleu-2": "The paper's BLEU-2",
}
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


class Request(NamedTuple):
    about: Any  # the study's own note of what it is for
    prompt: str
    heading: str  # the first line of the answer that the prompt asks for
    starts: list[str]  # of its further lines, each up to where the answer stands


class Written(NamedTuple):
    text: str
    reason: str = ""  # why there is none
    failed: bool = False  # asking again may help


class Comparand(NamedTuple):
    id: int
    reply: str
    reference: str


class Work(Protocol):
    def request_count(self) -> int: ...

    def requests(self) -> Iterator[Request]: ...

    def store_answer(self, request: Request, written: Written) -> None: ...

    def comparands(self) -> list[Comparand]: ...

    def store_scores(self, scores: dict[int, float]) -> None: ...
