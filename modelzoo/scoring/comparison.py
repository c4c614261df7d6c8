"""Scores systems on the same targets, and compares each with a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from groundhog_common.holm import holm
from groundhog_common.intervals import t_interval
from modelzoo.progress import Progress
from modelzoo.scoring.metrics import is_long, paper_scores, set_scores

RESAMPLES = 10_000
FEWEST_THREADS = 5


def compare(
    replies: Mapping[str, Sequence[Sequence[str]]],
    targets: Sequence[str],
    threads: Sequence[str],
    baseline: str,
    progress: Progress,
) -> dict[str, Any]:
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
        rows, differences = [], []
        for system, seeds in replies.items():
            others = [set_scores([seed[n] for n in chosen], [targets[n] for n in chosen]) for seed in seeds]
            by_seed = np.hstack([scores[system][:, chosen].mean(axis=1), others])
            deviations = by_seed.std(axis=0, ddof=1).tolist() if len(seeds) > 1 else None
            rows.append(
                {
                    "system": system,
                    "seeds": len(seeds),
                    "means": by_seed.mean(axis=0).tolist(),
                    "deviations": deviations,
                }
            )
            if system != baseline:
                gaps = (scores[system].mean(axis=0) - scores[baseline].mean(axis=0))[chosen]
                differences += [
                    {"system": system, **found} for found in paired_bootstrap(gaps, [threads[n] for n in chosen])
                ]
        for difference, corrected in zip(differences, holm([d["p"] for d in differences]), strict=True):
            difference["p_holm"] = corrected
        counts = {"targets": len(chosen), "threads": len({threads[n] for n in chosen})}
        sets.append({"name": name, **counts, "systems": rows, "differences": differences})
    return {"baseline": baseline, "sets": sets}


def paired_bootstrap(gaps: np.ndarray, threads: Sequence[str]) -> list[dict[str, Any]]:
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
        entry = {"metric": metric, "estimate": estimate, "low": None, "high": None, "p": None}
        if count >= FEWEST_THREADS and error > 1e-9:
            entry |= asdict(t_interval(estimate, error**2, count - 1, 0.95))
        found.append(entry)
    return found
