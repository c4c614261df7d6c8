"""False positives, coverage and the saving from stopping early, simulated through the product's functions."""

import argparse
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks import contest, designs
from evaluation.stats import anytime
from evaluation.stats.analysis import analyze
from evaluation.stats.comparisons import compare_all
from evaluation.stats.design import PLAIN_PREFERENCE, Design, Measure
from evaluation.stats.ranking import rank
from evaluation.stats.records import Columns, Rating
from tests.support.needs import SHARED_DATA

SCALES = tuple(Measure(key, key, "scale", 2) for key in ("coherence", "meaningfulness", "consistency"))
PAPER = Design((PLAIN_PREFERENCE, *SCALES))
TIES = 0.28


def null_study(generator: np.random.Generator, dialogues: int, per_pair: int) -> Iterator[Rating]:
    """Neither system is better, but each dialogue favours one, so its ratings and its scales agree with each other."""
    count = dialogues * per_pair
    lean = np.repeat(generator.normal(size=dialogues), per_pair)
    felt = (lean + generator.normal(size=count)) / np.sqrt(2)
    preferences = np.where(abs(felt) < 0.358, 0, np.sign(felt)).astype(int).tolist()  # 28% of a normal
    scores = np.digitize(generator.normal(size=(count, 6)) + np.outer(lean, [0.5, -0.5] * 3), [-1.1, 0.1]).tolist()
    return (Rating(str(n // per_pair), str(n % 5), "a", "b", preferences[n], scores[n]) for n in range(count))


def fixed_size(generator: np.random.Generator, studies: int, per_pair: int) -> None:
    headline = family = new_raters = 0
    for _ in range(studies):
        (found,) = compare_all(Columns.of(null_study(generator, 250, per_pair), PAPER), PAPER)
        headline += found.preference.higher is not None
        family += any(d.p_holm is not None and d.p_holm < 0.05 for d in found.criteria.values())
        new_raters += bool(found.preference.new_raters and (found.preference.new_raters.p or 0) < 0.05)
    print(
        f"250 dialogues, {per_pair} per pair, no true difference: headline {headline / studies:.2%}, "
        f"Holm family {family / studies:.2%}, new raters {new_raters / studies:.2%}",
        flush=True,
    )


def stop_when_decided(generator: np.random.Generator, studies: int, gap: float, planned: int = 730) -> None:
    used, found = [], 0
    for _ in range(studies):
        means = generator.choice([1, 0, -1], planned, p=[(1 - TIES + gap) / 2, TIES, (1 - TIES - gap) / 2])
        # The evidence after every dialogue at once; the product's own rule then confirms the first crossing.
        evidence = np.exp(np.log1p(np.outer(anytime.BETS, means)).cumsum(axis=1)).mean(axis=0)
        crossed = np.flatnonzero(evidence >= anytime.THRESHOLD)
        if len(crossed):
            before, after = (anytime.log_evidence(means[:count]) for count in (crossed[0], crossed[0] + 1))
            assert anytime.decides(after) and not anytime.decides(before)
            found += 1
        else:
            ratings = (Rating(str(n), "r", "a", "b", mean) for n, mean in enumerate(means.tolist()))
            design = Design(stop_when_decided=True)
            found += compare_all(Columns.of(ratings, design), design)[0].preference.higher is not None
        used.append(crossed[0] + 1 if len(crossed) else planned)
    saved = 1 - np.mean(used) / planned
    print(
        f"Stop when decided, gap {gap}: a verdict in {found / studies:.2%}; "
        f"{np.mean(used):.0f} of {planned} ratings, {saved:.0%} saved",
        flush=True,
    )


def ranking_coverage(generator: np.random.Generator, studies: int, dialogues: int) -> None:
    """Five systems, every pair rated twice on each dialogue, and each reply better or worse than its system."""
    names, pairs = "abcde", list(combinations(range(5), 2)) * 2

    def study(size: int) -> Columns:
        quality = np.linspace(-1, 1, 5) + generator.normal(size=(size, 5))
        chances = np.stack([expit(quality[:, a] - quality[:, b]) for a, b in pairs], axis=1)
        votes = np.where(
            generator.random(chances.shape) < TIES, 0, np.where(generator.random(chances.shape) < chances, 1, -1)
        ).tolist()
        return Columns.of(
            (
                Rating(str(d), "r", names[a], names[b], votes[d][n])
                for d in range(size)
                for n, (a, b) in enumerate(pairs)
            ),
            Design(),
        )

    truth = {entry.system: entry.strength or 0 for entry in rank(study(30_000), None).ranks}
    ranks = [entry for _ in range(studies) for entry in rank(study(dialogues), 0.95).ranks]
    covered = [
        entry.low <= truth[entry.system] <= entry.high
        for entry in ranks
        if entry.low is not None and entry.high is not None
    ]
    print(
        f"Ranking, {dialogues} dialogues, {studies:,} studies: 95% intervals cover {np.mean(covered):.1%}", flush=True
    )


def equal_systems(generator: np.random.Generator, studies: int) -> None:
    """Four systems, every pair rated once on each of 50 dialogues, and each reply better or worse than its system."""
    pairs, found = list(combinations(range(4), 2)), 0
    for _ in range(studies):
        quality = generator.normal(size=(50, 4))
        ratings = []
        for dialogue, (a, b) in product(range(50), pairs):
            wins = generator.random() < expit(quality[dialogue, a] - quality[dialogue, b])
            vote = 0 if generator.random() < TIES else 1 if wins else -1
            ratings.append(Rating(str(dialogue), "r", str(a), str(b), vote))
        found += any(comparison.preference.higher for comparison in analyze(ratings, Design()).comparisons)
    print(f"Four equal systems, {studies:,} studies: one is clearly ahead in {found / studies:.2%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=20_000)
    parser.add_argument("--designs-only", action="store_true", help="skip the simulations of the paper's design")
    parser.add_argument("--find-best-only", action="store_true", help="only the studies that find the best")
    parser.add_argument("--data", type=Path, default=SHARED_DATA, help="with MT-Bench's and Arena's votes in ratings/")
    options = parser.parse_args()
    if not options.designs_only:
        contest.simulate(options.data, options.studies // 20)
    if options.find_best_only:
        return
    designs.simulate(options.studies // 5)
    if options.designs_only:
        return
    studies, generator = options.studies, np.random.default_rng(0)
    print(f"{studies:,} studies each")
    for per_pair in (1, 3):
        fixed_size(generator, studies, per_pair)
    for gap in (0, 0.2, 0.3):
        stop_when_decided(generator, studies, gap)
    for dialogues in (13, 100):
        ranking_coverage(generator, studies // 20, dialogues)
    equal_systems(np.random.default_rng(0), studies // 4)
