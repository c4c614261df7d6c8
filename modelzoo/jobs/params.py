"""What each kind of job keeps in its row's `params`. The rest of its work is in the spec of what it makes.

Keep the order of the fields: a stopped job is found again by its params, and SQLite compares JSON as text.
"""

from dataclasses import dataclass, replace

from modelzoo.corpora.threads import Filters
from modelzoo.specs import AnnotatorChoice, Json


@dataclass(frozen=True)
class ImportParams:
    public: str
    filters: Filters

    @classmethod
    def from_dict(cls, saved: Json) -> "ImportParams":
        return cls(saved["public"], Filters(**saved["filters"]))


@dataclass(frozen=True)
class AnnotateParams:
    layer: str
    annotator: AnnotatorChoice
    amr_depth: int
    shard: int = 0
    shards: int = 1

    @classmethod
    def from_dict(cls, saved: Json) -> "AnnotateParams":
        return replace(cls(**saved), annotator=AnnotatorChoice(**saved["annotator"]))


@dataclass(frozen=True)
class TrainParams:
    processes: int = 1


@dataclass(frozen=True)
class GenerateParams:
    shard: int
    shards: int


@dataclass(frozen=True)
class PlaygroundParams:
    dialogue: Json  # as a line of dialogue JSONL; its last turn stands for the reply
    models: list[str]


@dataclass(frozen=True)
class JudgeParams:
    judge: int  # its id, which only settings.JUDGES_WORK can look up
    kind: str  # hub, endpoint or metric
    model: str  # or the metric's name
    limit: int | None  # tasks
    page: str  # that shows what came of it
