"""An experiment's results, as they are stored and as results.json gives them."""

from typing import NotRequired, TypedDict

LabelPair = tuple[str, str, int]  # the true reply's label, the generated reply's, and how often they met


class SystemScores(TypedDict):
    system: str
    seeds: int
    means: list[float]  # in the order of tables.METRICS
    deviations: list[float] | None  # over seeds


class Gap(TypedDict):
    metric: int
    estimate: float
    low: float | None
    high: float | None
    p: float | None


class Difference(Gap):
    """From the baseline."""

    system: str
    p_holm: float | None


class SetScores(TypedDict):
    name: str  # long or short
    targets: int
    threads: int
    systems: list[SystemScores]
    differences: list[Difference]


class Scores(TypedDict):
    baseline: str
    sets: list[SetScores]


class LayerLabels(TypedDict):
    annotator: str
    seeds: dict[str, int]  # by system
    pairs: dict[str, list[LabelPair]]


class RunCoverage(TypedDict):
    run: str
    replies: int
    missing: int


class InputRise(TypedDict):
    input: str
    rise: float  # in nats per token
    low: float | None
    high: float | None
    changed: int  # targets for which the other example's input differed


class InputUse(TypedDict):
    targets: int
    threads: int
    inputs: list[InputRise]  # empty where the test split has fewer than two threads


class ModelUse(TypedDict):
    model: str
    use: InputUse


class Results(TypedDict):
    """Empty until the experiment is scored."""

    scores: NotRequired[Scores]
    coverage: NotRequired[list[RunCoverage]]  # 0.1.0 did not store it
    labels: NotRequired[dict[str, LayerLabels]]  # by layer
    input_use: NotRequired[list[ModelUse]]  # of the models that were trained here
