"""Scores systems on the same targets, and compares each with a baseline."""

from collections.abc import Mapping, Sequence

import numpy as np

from groundhog_common.holm import holm
from groundhog_common.intervals import Interval, t_interval
from modelzoo.progress import Progress
from modelzoo.scoring.metrics import paper_scores, set_scores
from modelzoo.scoring.results import Difference, Gap, Scores, SetScores, SystemScores
from modelzoo.text.sentences import is_long

RESAMPLES = 10_000
FEWEST_THREADS = 5


def compare(
    replies: Mapping[str, Sequence[Sequence[str]]],
    targets: Sequence[str],
    threads: Sequence[str],
    baseline: str,
    progress: Progress,
) -> Scores:
    """`replies` has, for each system, each seed's reply to each target."""
    progress.stage("Scoring", sum(map(len, replies.values())))
    scores = {}  # [seeds, targets, metrics]
    for system, seeds in replies.items():
        scores[system] = np.array([list(map(paper_scores, seed, targets)) for seed in seeds])
        progress.advance(len(seeds))
    long = np.array([is_long(target) for target in targets])
    sets = []
    for name, chosen in (("long", np.flatnonzero(long).tolist()), ("short", np.flatnonzero(~long).tolist())):
        if not chosen:
            continue
        own_targets, own_threads = [targets[n] for n in chosen], [threads[n] for n in chosen]
        rows = [
            system_scores(system, scores[system][:, chosen], [[seed[n] for n in chosen] for seed in seeds], own_targets)
            for system, seeds in replies.items()
        ]
        means = {system: by_seed.mean(axis=0)[chosen] for system, by_seed in scores.items()}
        sets.append(
            SetScores(
                name=name,
                targets=len(chosen),
                threads=len(set(own_threads)),
                systems=rows,
                differences=differences(means, own_threads, baseline),
            )
        )
    return Scores(baseline=baseline, sets=sets)


def system_scores(system: str, scores: np.ndarray, seeds: list[list[str]], targets: list[str]) -> SystemScores:
    """`scores` is [seeds, targets, metrics]. The metrics of a whole set of replies are added to them."""
    by_seed = np.hstack([scores.mean(axis=1), [set_scores(replies, targets) for replies in seeds]])
    deviations = by_seed.std(axis=0, ddof=1).tolist() if len(seeds) > 1 else None
    return SystemScores(system=system, seeds=len(seeds), means=by_seed.mean(axis=0).tolist(), deviations=deviations)


def differences(means: dict[str, np.ndarray], threads: list[str], baseline: str) -> list[Difference]:
    """`means` has each system's [targets, metrics], averaged over its seeds."""
    gaps = [
        (system, gap)
        for system in means
        if system != baseline
        for gap in paired_bootstrap(means[system] - means[baseline], threads)
    ]
    corrected = holm([gap["p"] for _, gap in gaps])
    return [{"system": system, **gap, "p_holm": p} for (system, gap), p in zip(gaps, corrected, strict=True)]


def paired_bootstrap(gaps: np.ndarray, threads: Sequence[str]) -> list[Gap]:
    """`gaps` is [targets, metrics]. Whole threads are resampled, since their targets are not independent."""
    _, thread = np.unique(threads, return_inverse=True)
    count, sizes = thread.max() + 1, np.bincount(thread)
    sums = np.zeros((count, gaps.shape[1]))
    np.add.at(sums, thread, gaps)
    generator = np.random.default_rng(0)
    draws = (np.bincount(generator.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    means = np.array([draw @ sums / (draw @ sizes) for draw in draws])
    # Percentiles of so few threads as a thin test set has would claim far too much; a t interval does not.
    errors = means.std(axis=0) * np.sqrt(count / max(count - 1, 1))
    found = []
    for metric, (estimate, error) in enumerate(zip(gaps.mean(axis=0).tolist(), errors.tolist(), strict=True)):
        testable = count >= FEWEST_THREADS and error > 1e-9
        interval = t_interval(estimate, error**2, count - 1, 0.95) if testable else Interval()
        found.append(Gap(metric=metric, estimate=estimate, low=interval.low, high=interval.high, p=interval.p))
    return found
