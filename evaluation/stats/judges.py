"""How well a judge or a metric agrees with the raters. It never counts as one of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evaluation.stats.alt_test import AltTest, alt_test, minus_rmse, share_alike
from evaluation.stats.bias import Lean, lean
from evaluation.stats.design import Design, Scale
from evaluation.stats.records import A, B, Rating
from evaluation.stats.verdicts import SCORE, Panelist, Unit, Verdict, verdicts_in

MOST_MISSES = 10


@dataclass
class Miss:
    dialogue: str
    item: str
    system_a: str
    system_b: str | None
    judged: float
    rated: float  # the raters' mean
    ratings: int


@dataclass
class JudgeResult:
    judge: str
    question: str
    metric: bool
    units: int = 0  # that both the judge and a rater answered
    answers: int = 0  # the raters', on those
    unreadable: int = 0
    agreement: float | None = None
    raters_agreement: float | None = None
    agreement_where_repeated: float | None = None  # the judge's, on the units that `raters_agreement` is of
    constant: bool = False  # every verdict is a tie, or every score the same
    pearson: float | None = None
    spearman: float | None = None
    system_spearman: float | None = None
    alt_test: AltTest | None = None
    position_bias: Lean | None = None
    flips: float | None = None  # the share of pairs whose verdict changed with their order
    longer_reply: Lean | None = None
    raters_longer_reply: Lean | None = None
    length_spearman: float | None = None
    raters_length_spearman: float | None = None
    most_wrong: list[Miss] = field(default_factory=list)


class Case(NamedTuple):
    """A unit that both the judge and some rater answered."""

    unit: Unit
    value: float  # the judge's, over all its answers
    given: list[float]  # the judge's answers, each to be matched with the raters'
    rated: list[tuple[str, float]]  # by rater; one may have answered twice

    def by_rater(self) -> dict[str, list[float]]:
        found = defaultdict(list)
        for rater, answer in self.rated:
            found[rater].append(answer)
        return found

    @property
    def mean(self) -> float:
        return fmean(answer for _, answer in self.rated)


class Raters:
    """What the raters said, by question and unit."""

    def __init__(self, ratings: Sequence[Rating], design: Design) -> None:
        self.answers: defaultdict[str, defaultdict[Unit, list]] = defaultdict(lambda: defaultdict(list))
        self.longer: dict[Unit, int] = {}
        self.lengths: dict[Unit, int] = {}
        for rating in ratings:
            for verdict in verdicts_in(rating, design):
                self.answers[verdict.key][verdict.unit].append((rating.rater, verdict.value))
            a, b = rating.system_a, rating.system_b
            self.longer[Unit.of(rating)] = rating.longer * (1 if a < b else -1)
            if rating.lengths:
                outputs = Unit(rating.dialogue, rating.item, a, b).outputs
                self.lengths |= dict(zip(outputs, rating.lengths[1:], strict=True))


def compare_judges(
    ratings: Sequence[Rating], design: Design, judges: Sequence[Panelist], epsilon: float
) -> list[JudgeResult]:
    """One for each judge and each question that it answers, the primary question first."""
    raters, found = Raters(ratings, design), []
    for judge in judges:
        said: defaultdict[str, defaultdict[Unit, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
        for verdict in judge.verdicts:
            said[verdict.key][verdict.unit].append(verdict)
        for scale in design.tested:
            is_metric = scale.key not in said and SCORE in said and not scale.measure.options
            if is_metric or scale.key in said or scale.key in judge.unreadable:
                result = JudgeResult(judge.name, scale.key, is_metric, unreadable=judge.unreadable.get(scale.key, 0))
                fill_in(result, said[SCORE] if is_metric else said.get(scale.key, {}), raters, scale, design, epsilon)
                found.append(result)
    return found


def fill_in(
    result: JudgeResult,
    said: Mapping[Unit, list[Verdict]],
    raters: Raters,
    scale: Scale,
    design: Design,
    epsilon: float,
) -> None:
    is_preference = scale.measure.type == "preference"
    cases = list(cases_of(said, raters.answers[scale.key], is_preference, result.metric))
    if is_preference and not result.metric:
        result.position_bias, result.flips = position_bias(said)
    if not cases:
        return
    result.units, result.answers = len(cases), sum(len(case.rated) for case in cases)
    judged, rated = np.array([case.value for case in cases]), np.array([case.mean for case in cases])
    result.pearson, result.spearman = pearson(judged, rated), spearman(judged, rated)
    result.system_spearman = system_spearman(cases)
    result.most_wrong = most_wrong(cases, judged, rated, is_preference, result.metric)
    alike = matcher(scale)
    if design.raters_known:
        result.raters_agreement = raters_agreement(cases, alike)
    if is_preference or not result.metric:  # a metric's score is no point on the scale
        result.agreement = agreement(cases, alike)
        result.agreement_where_repeated = agreement([case for case in cases if len(case.by_rater()) > 1], alike)
        result.constant = len(cases) > 1 and bool(not judged.any() if is_preference else np.ptp(judged) == 0)
        result.alt_test = stands_in(cases, is_preference, epsilon) if design.raters_known else None
    if is_preference:
        longer = np.array([raters.longer[case.unit] for case in cases])
        votes = np.array([answer for case in cases for _, answer in case.rated])
        result.longer_reply = lean(judged, longer)
        result.raters_longer_reply = lean(votes, np.repeat(longer, [len(case.rated) for case in cases]))
    elif all(case.unit in raters.lengths for case in cases):
        lengths = np.array([raters.lengths[case.unit] for case in cases])
        result.length_spearman, result.raters_length_spearman = spearman(judged, lengths), spearman(rated, lengths)


def cases_of(
    said: Mapping[Unit, list[Verdict]], rated: Mapping[Unit, list], is_preference: bool, is_metric: bool
) -> Iterator[Case]:
    def values(unit: Unit) -> list[float]:
        return [verdict.value for verdict in said.get(unit, ())]

    for unit in sorted(rated):
        if is_preference and is_metric:
            a, b = map(values, unit.outputs)
            if a and b:
                yield Case(unit, fmean(a) - fmean(b), [fmean(a) - fmean(b)], rated[unit])
        elif (own := values(unit)) and is_preference:
            value = fmean(own) if is_steady(own) else 0.0
            yield Case(unit, value, [value], rated[unit])
        elif own:
            yield Case(unit, fmean(own), own, rated[unit])


def is_steady(votes: list[float]) -> bool:
    return len({np.sign(vote) for vote in votes}) == 1


def matcher(scale: Scale) -> Callable[[float, float], bool]:
    """The same winner; on a scale, the same point; on a slider, within a tenth of its range."""
    if scale.measure.type == "preference":
        return lambda one, other: (one > 0, one < 0) == (other > 0, other < 0)
    if scale.measure.type == "slider":
        return lambda one, other: abs(one - other) <= scale.measure.span / 10
    return lambda one, other: abs(one - other) < 0.5


def agreement(cases: Sequence[Case], alike: Callable[[float, float], bool]) -> float | None:
    matches = [fmean(alike(own, answer) for own in case.given) for case in cases for _, answer in case.rated]
    return fmean(matches) if matches else None


def raters_agreement(cases: Sequence[Case], alike: Callable[[float, float], bool]) -> float | None:
    """For each answer, the share of the other raters' answers that match it."""
    shares = []
    for case in cases:
        answers = Counter(answer for _, answer in case.rated)
        for own in case.by_rater().values():
            if others := answers - Counter(own):
                shares += [sum(n for other, n in others.items() if alike(one, other)) / others.total() for one in own]
    return fmean(shares) if shares else None


def stands_in(cases: Sequence[Case], is_preference: bool, epsilon: float) -> AltTest | None:
    def one_answer(answers: list[float]) -> float:
        return float(np.sign(fmean(answers))) if is_preference else fmean(answers)

    def by_rater(case: Case) -> dict[str, float]:
        return {rater: one_answer(answers) for rater, answers in case.by_rater().items()}

    units = ((one_answer([case.value]), by_rater(case)) for case in cases)
    return alt_test(units, share_alike if is_preference else minus_rmse, epsilon)


def pearson(x: np.ndarray, y: np.ndarray) -> float | None:
    if len(x) < 3 or np.ptp(x) < 1e-12 or np.ptp(y) < 1e-12:
        return None
    return float(np.corrcoef(x, y)[0, 1])


def ranks(values: np.ndarray) -> np.ndarray:
    from scipy.stats import rankdata  # here, since it takes half a second

    return rankdata(values.round(12))


def spearman(x: np.ndarray, y: np.ndarray) -> float | None:
    return pearson(ranks(x), ranks(y))


def system_spearman(cases: Sequence[Case]) -> float | None:
    """Of each system's mean answer. In a pair, that is its mean lead."""
    rows = defaultdict(list)
    for case in cases:
        rows[case.unit.system_a].append((case.value, case.mean))
        if case.unit.is_pair:
            rows[case.unit.system_b].append((-case.value, -case.mean))
    return spearman(*np.array([np.mean(found, axis=0) for found in rows.values()]).T)


def position_bias(said: Mapping[Unit, list[Verdict]]) -> tuple[Lean | None, float | None]:
    """Over all that the judge answered, since this needs no rater."""
    placed = [verdict for verdicts in said.values() for verdict in verdicts if verdict.left]
    if not placed:
        return None, None
    both_orders = [verdicts for verdicts in said.values() if {verdict.left for verdict in verdicts} >= {A, B}]
    flipped = Counter(not is_steady([verdict.value for verdict in verdicts]) for verdicts in both_orders)
    first = lean(np.array([verdict.value for verdict in placed]), np.array([verdict.left for verdict in placed]))
    return first, flipped[True] / len(both_orders) if both_orders else None


def most_wrong(
    cases: Sequence[Case], judged: np.ndarray, rated: np.ndarray, is_preference: bool, is_metric: bool
) -> list[Miss]:
    """The furthest from the raters' mean first, and of those the ones that most raters answered."""
    if is_preference:
        errors = np.where(np.sign(judged) == np.sign(rated), 0, abs(np.sign(judged) - rated))
    else:
        errors = abs(ranks(judged) - ranks(rated)) if is_metric else abs(judged - rated)
    counts = np.array([len(case.rated) for case in cases])
    misses = []
    for place in np.lexsort((-abs(judged), -counts, -errors))[:MOST_MISSES]:
        if errors[place] > 0:
            dialogue, item, a, b = cases[place].unit
            facts = float(judged[place]), float(rated[place]), int(counts[place])
            misses.append(Miss(dialogue, item, a, b if is_preference else None, *facts))
    return misses
