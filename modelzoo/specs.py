"""What a model, a parser, a run or an experiment was asked for with, as its row's `spec` stores it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from modelzoo.nn.options import Decoding, Recipe, Setting
from modelzoo.scoring.results import InputUse
from modelzoo.systems.applied import TRAINED

Json = dict[str, Any]


@dataclass(frozen=True)
class AnnotatorChoice:
    name: str  # as labels credit it
    source: str  # a hub name, a folder, or a parser's name


def read_annotators(saved: Json) -> dict[str, AnnotatorChoice]:
    """By layer."""
    return {layer: AnnotatorChoice(**choice) for layer, choice in saved.items()}


@dataclass(frozen=True)
class TrainingSpec:
    corpus: str
    setting: Setting
    recipe: Recipe
    seed: int
    base_model: str
    precision: str

    @classmethod
    def from_dict(cls, saved: Json) -> "TrainingSpec":
        setting, recipe = Setting.from_dict(saved["setting"]), Recipe.from_dict(saved["recipe"])
        return replace(cls(**saved), setting=setting, recipe=recipe)


@dataclass(frozen=True)
class TrainingFacts:
    """What came of a training."""

    steps: int
    best_step: int
    valid_loss: float | None
    test_loss: float | None
    examples: dict[str, int]  # by split
    curve: dict[str, list[list[float]]]
    device: str
    precision: str
    parameters: int
    bytes: int
    seconds: float
    input_use: InputUse | None = None  # 0.1.0 did not measure it


@dataclass(frozen=True)
class ParserSpec:
    corpus: str
    encoder: str


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    kind: str
    model: str
    prompt: str = ""
    url: str | None = None  # with none, an endpoint is the one that the worker's environment names
    decoding: Decoding
    limit: int | None
    precision: str

    @classmethod
    def from_dict(cls, saved: Json) -> "RunSpec":
        return replace(cls(**saved), decoding=Decoding(**saved["decoding"]))

    def as_dict(self) -> Json:
        saved = asdict(self)
        if self.kind == TRAINED:
            del saved["prompt"], saved["url"]
        return saved


@dataclass(frozen=True)
class ExperimentRequest:
    settings: list[str]
    seeds: int
    recipe: Recipe
    runs: list[int]
    limit: int | None
    sources: dict[str, str | None]  # the annotator named for each layer
    base_model: str | None
    precision: str


@dataclass(frozen=True)
class ExperimentSpec:
    request: ExperimentRequest
    systems: dict[str, list[int]] = field(default_factory=dict)  # the id of each seed's run; the first is the baseline
    annotators: dict[str, AnnotatorChoice] = field(default_factory=dict)
    deleted_parser: str | None = None  # the corpus's parser, where it was gone and no other was named
    failed_targets: list[tuple[str, int]] | None = None  # dialogue ids and positions, once it is scored
    corpus: str | None = None  # its name, once the corpus is deleted

    @property
    def recipe(self) -> Recipe | None:
        """None where nothing is trained."""
        return self.request.recipe if self.request.settings else None

    @classmethod
    def from_dict(cls, saved: Json) -> "ExperimentSpec":
        request = replace(ExperimentRequest(**saved["request"]), recipe=Recipe.from_dict(saved["request"]["recipe"]))
        failed = saved.get("failed_targets")
        return cls(
            request,
            dict(saved["systems"]),
            read_annotators(saved["annotators"]),
            saved.get("deleted_parser"),
            None if failed is None else [(dialogue, position) for dialogue, position in failed],
            saved.get("corpus"),
        )

    def as_dict(self) -> Json:
        saved = {name: value for name, value in asdict(self).items() if value is not None}
        saved["systems"] = list(self.systems.items())  # PostgreSQL would reorder an object's keys
        saved["recipe"] = asdict(self.recipe) if self.recipe else None
        return saved
