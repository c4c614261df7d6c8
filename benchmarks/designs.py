"""False positives for each kind of question and design, with simulated raters of unequal strictness."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from evaluation.stats.comparisons import compare_all
from evaluation.stats.design import RUNNING, Design, Measure
from evaluation.stats.records import Columns, Rating, group_means

DIALOGUES = 60  # for each system
QUESTIONS = (
    Measure("scale", "Scale", "scale", 4, 1),
    Measure("slider", "Slider", "slider", 100),
    Measure("choice", "Choice", "choice", options=("x", "y", "z")),
    Measure("ticks", "Ticks", "ticks", options=("x", "y")),
)
GRADED = Measure("graded", "Graded", "preference", 3)
BOTH_BAD = Measure("arena", "Both bad", "preference", both_bad=True)
Raters = Callable[[np.random.Generator, np.ndarray, int], np.ndarray]  # systems and ratings each, to [outputs, ratings]


def scores_for(felt: np.ndarray) -> np.ndarray:
    """An answer to each of QUESTIONS, from how good each output seemed on each of five counts, in the last axis."""
    scale, slider, choice, first_box, second_box = np.moveaxis(felt, -1, 0)
    chosen = np.digitize(choice, [-0.6, 0.8])
    numbers = [1 + np.digitize(scale, [-1.8, -0.7, 0.4, 1.5]), np.clip(np.round(60 + 15 * slider), 0, 100)]
    return np.stack([*numbers, chosen == 0, chosen == 1, chosen == 2, first_box > 0.5, second_box > 1.5], axis=-1)


def as_assigned(paces: list[float]) -> Raters:
    """As the app does: raters ask at their own pace, and get the next output of the system that they saw least."""

    def raters(generator: np.random.Generator, system: np.ndarray, per_output: int) -> np.ndarray:
        given: list[list[int]] = [[] for _ in system]
        free = [np.flatnonzero(system == side).tolist() for side in (0, 1)]
        seen = [[0, 0] for _ in paces]
        while free[0] or free[1]:
            for rater in generator.choice(len(paces), 200, p=np.divide(paces, sum(paces))).tolist():
                firsts = [next((n for n in outputs if rater not in given[n]), None) for outputs in free]
                if offers := [(seen[rater][side], n, side) for side, n in enumerate(firsts) if n is not None]:
                    _, output, side = min(offers)
                    given[output].append(rater)
                    seen[rater][side] += 1
                    if len(given[output]) == per_output:
                        free[side].remove(output)
        return np.array(given)

    return raters


def lopsided(count: int, own: float) -> Raters:
    """Half of the raters belong to each system, and give about the share `own` of its ratings."""

    def raters(generator: np.random.Generator, system: np.ndarray, per_output: int) -> np.ndarray:
        chances = np.where(np.arange(count) % 2 == system[:, None], own, 1 - own)
        return np.argsort(generator.exponential(size=chances.shape) / (chances + 1e-12))[:, :per_output]

    return raters


@dataclass
class Layout:
    name: str
    raters: Raters
    shared: float  # the share of a system's dialogues that the other has too
    per_output: int = 1
    strictness: float = 0.7  # its standard deviation; a dialogue's is 0.7, an output's 0.5 and a rating's 0.7


FEW, CROWD = as_assigned([8, 4, 2, 1, 1]), as_assigned([1] * 30)
LAYOUTS = [
    Layout("As assigned, 5 raters, shared dialogues", FEW, 1),
    Layout("As assigned, 5 raters, half shared", FEW, 0.5),
    Layout("As assigned, 5 raters, none shared", FEW, 0),
    Layout("As assigned, 5 equally strict raters, shared", FEW, 1, strictness=0),
    Layout("As assigned, 30 raters, 3 an output, none shared", CROWD, 0, 3),
    Layout("Lopsided 80:20, 6 raters, shared", lopsided(6, 0.8), 1),
    Layout("Lopsided 80:20, 20 raters, none shared", lopsided(20, 0.8), 0),
    Layout("Each system has 10 raters of its own, shared", lopsided(20, 1), 1),
    Layout("Each system has its own panel of 3, none shared", lopsided(6, 1), 0, 3),
    Layout("Lopsided 80:20, 2 raters, shared", lopsided(2, 0.8), 1),
]


def plain_p(scores: np.ndarray, output: np.ndarray, shared: float) -> float:
    """The paired test or Welch's, for comparison. The groups are equally large, so its df are nearly these."""
    a, b = group_means(scores, output).reshape(2, -1)
    variance, df = (np.var(a - b, ddof=1), len(a) - 1) if shared else (a.var(ddof=1) + b.var(ddof=1), 2 * len(a) - 2)
    return 2 * stdtr(df, -abs(a.mean() - b.mean()) / np.sqrt(variance / len(a)))


def one_output(generator: np.random.Generator, studies: int, layout: Layout) -> None:
    design = Design(QUESTIONS, "scale", outputs=1)
    system = np.repeat([0, 1], DIALOGUES)
    dialogue = np.tile(np.arange(DIALOGUES), 2) + system * round(DIALOGUES * (1 - layout.shared))
    output = np.repeat(np.arange(len(system)), layout.per_output)
    names = [(str(d), "ab"[s]) for d, s in zip(dialogue[output], system[output], strict=True)]
    found: dict[str, list[bool]] = {key: [] for key in ("scale", "slider", "choice=x", "ticks=x", "family", "plain")}
    for _ in range(studies):
        rater = layout.raters(generator, system, layout.per_output).ravel()
        felt = sum(
            generator.normal(0, size, (int(groups.max()) + 1, 5))[groups]
            for size, groups in (
                (0.7, dialogue[output]),
                (0.5, output),
                (layout.strictness, rater),
                (0.7, np.arange(len(output))),
            )
        )
        scores = scores_for(np.asarray(felt))
        rows = zip(names, rater.tolist(), scores.tolist(), strict=True)
        ratings = (Rating(d, str(r), s, s, scores=given) for (d, s), r, given in rows)
        (comparison,) = compare_all(Columns.of(ratings, design), design)
        for key in ("scale", "slider", "choice=x", "ticks=x"):
            found[key].append((comparison.on(key).p or 1) < 0.05)
        found["family"].append(any(comparison.on(scale.key).higher for scale in design.tested[1:]))
        if layout.shared in (0, 1):
            found["plain"].append(plain_p(scores[:, 0], output, layout.shared) < 0.05)
    report(f"One output. {layout.name}", found)


def two_outputs(generator: np.random.Generator, studies: int) -> None:
    """Five raters, two for each pair. A tenth of the scale's answers are not applicable."""
    design = Design((GRADED, BOTH_BAD, *QUESTIONS), "graded")
    running = Design(design.measures, "scale", status=RUNNING)
    dialogue = np.repeat(np.arange(DIALOGUES), 2)
    keys = ("graded", "arena", "scale", "slider", "choice=x", "ticks=x")
    found: dict[str, list[bool]] = {key: [] for key in (*keys, "family", "any-time")}
    for _ in range(studies):
        rater = np.argsort(generator.random((DIALOGUES, 5)))[:, :2].ravel()
        felt = generator.normal(0, 0.7, (DIALOGUES, 2, 7))[dialogue] + generator.normal(0, 0.7, (len(rater), 2, 7))
        felt += generator.normal(0, 0.7, (5, 1, 7))[rater]
        scores = scores_for(felt[:, :, :5]).swapaxes(1, 2)
        scores[:, 0][generator.random((len(rater), 2)) < 0.1] = np.nan
        graded, plain = np.round(felt[:, 0, 5:] - felt[:, 1, 5:]).astype(int).T
        bad = felt[:, :, 6].max(axis=1) < -0.7
        votes = zip(np.clip(graded, -3, 3), np.where(bad, 0, np.sign(plain)), bad, strict=True)
        ratings = (
            Rating(str(d), str(r), "a", "b", lead, given.ravel(), further=[second], both_bad=[False, both])
            for d, r, given, (lead, second, both) in zip(dialogue, rater, scores, votes, strict=True)
        )
        columns = Columns.of(ratings, design)
        (comparison,) = compare_all(columns, design)
        for key in keys:
            found[key].append((comparison.on(key).p or 1) < 0.05)
        found["family"].append(any(comparison.on(scale.key).higher for scale in design.tested[1:]))
        found["any-time"].append(bool(compare_all(columns, running)[0].on("scale").higher))
    report("Two outputs", found)


def report(name: str, found: dict[str, list[bool]]) -> None:
    print(f"{name}:", ", ".join(f"{key} {np.mean(hits):.1%}" for key, hits in found.items() if hits), flush=True)


def simulate(studies: int) -> None:
    print(f"{studies:,} studies of {DIALOGUES} dialogues a system, with no true difference")
    two_outputs(np.random.default_rng(0), studies)
    for number, layout in enumerate(LAYOUTS, 1):
        one_output(np.random.default_rng(number), studies, layout)
