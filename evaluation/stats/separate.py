"""The difference between two systems whose outputs were rated one at a time.

The plain test is the paired t-test where the systems share all their dialogues, Welch's where they share none, and
between the two otherwise. It takes a rater's strictness for noise that is new in each dialogue. In truth strictness
cancels where a rater saw both systems equally often, and adds up where they did not, so the variance is corrected.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from evaluation.stats.paired import NO_SPREAD, Difference, satterthwaite
from evaluation.stats.records import dense
from evaluation.stats.strictness import Evidence, Spread
from groundhog_common.intervals import t_interval

MOST_RATERS = 1000  # the busiest; the others' strictness stays noise, since time grows with the cube of this
SIGNS = np.array([1, -1])


@dataclass
class Separate(Difference):
    shared_dialogues: int = 0
    # These two are None where the raters are not known.
    lopsided: bool | None = False  # raters saw the systems so unequally often that it widens the interval much
    confounded: bool | None = False  # the systems had different raters, and nothing shows how much raters differ


class Contrast:
    """Who rated what, for two systems. It serves every scale that was answered in the same ratings."""

    def __init__(self, side: np.ndarray, dialogue: np.ndarray, rater: np.ndarray) -> None:
        """`side` is 0 for system a and 1 for system b. A cell is one system's ratings of one dialogue."""
        dialogue, rater = dense(dialogue), dense(rater)
        self.cell = 2 * dialogue + side
        self.sizes = np.bincount(self.cell, minlength=2 * dialogue.max() + 2)
        self.rated = self.sizes.reshape(-1, 2) > 0  # [dialogues, systems]
        self.counts = self.rated.sum(axis=0)
        self.shared = self.rated.all(axis=1)
        self.between: Evidence | None = None
        self.within: Evidence | None = None
        if self.counts.min() < 2:
            return
        # With these, the sum of the dialogues' squared terms is the plain test's variance.
        self.factors = SIGNS / np.sqrt(self.counts * (self.counts - 1))

        busiest = np.argsort(-np.bincount(rater), kind="stable")[:MOST_RATERS]
        ratings = np.arange(len(rater))
        self.given_by = sparse.csr_array((np.ones(len(rater)), (ratings, rater)))[:, busiest]
        averaging = sparse.csr_array((1 / self.sizes[self.cell], (self.cell, ratings)), (len(self.sizes), len(rater)))
        shares = averaging @ self.given_by  # [cells, raters]
        self.shares = [shares[0::2], shares[1::2]]
        self.weights = np.array([part.sum(axis=0) for part in self.shares]) / self.counts[:, None]  # [systems, raters]

        # For strictness of variance 1: what it adds to the estimate's variance, less what the plain test expects.
        lean = SIGNS @ self.weights
        true, expected = lean @ lean, np.trace(self.overlap(self.factors))
        self.excess = float(true - expected) if abs(true - expected) > NO_SPREAD else 0.0
        # Then strictness that varies as much as the dialogues' means do would double the variance.
        self.lopsided = bool(self.excess > (1 / self.counts).sum())
        dimensions = len(self.rated) - (1 if self.shared.all() else 2)
        if self.excess < 0:
            self.between = Evidence(self.overlap(SIGNS), dimensions)
        elif self.excess > 0:
            self.between = Evidence(self.overlap(SIGNS), dimensions, lean)
            # Where each system has its own panel, raters can be told apart only within the cells.
            overlap = self.given_by.T @ self.given_by - shares.T @ sparse.diags_array(self.sizes.astype(float)) @ shares
            within = Evidence(overlap.toarray(), len(rater) - int(self.counts.sum()), lean)
            self.within = within if within.amount > self.between.amount else None

    def overlap(self, factors: np.ndarray) -> np.ndarray:
        """U'U, where U[dialogue, rater] is how far the rater's strictness moves that dialogue's term.

        U is `raw` minus `present @ weights`, since the terms are centred. It is never built, as it is large and dense.
        """
        raw = factors[0] * self.shares[0] + factors[1] * self.shares[1]
        present = self.rated * factors
        cross = (raw.T @ present) @ self.weights
        return (raw.T @ raw).toarray() - cross - cross.T + self.weights.T @ (present.T @ present) @ self.weights

    def test(self, scores: np.ndarray, level: float, bound: float) -> Separate:
        cell_means = np.bincount(self.cell, scores, len(self.sizes)) / np.maximum(self.sizes, 1)
        means = cell_means.reshape(-1, 2).sum(axis=0) / self.counts
        theta, shared = float(means @ SIGNS), int(self.shared.sum())
        result = Separate(estimate=theta, mean_a=float(means[0]), mean_b=float(means[1]), shared_dialogues=shared)
        if self.counts.min() < 2:
            return result
        if self.between and self.excess > 0 and not self.within and not self.between.amount:
            result.confounded = True
            return result
        deviations = (cell_means.reshape(-1, 2) - means) * self.rated
        squares = (deviations @ self.factors) ** 2
        spread = self.spread(deviations @ SIGNS, scores - cell_means[self.cell])
        variance, df = float(squares.sum()), 1.0
        if variance > NO_SPREAD**2:
            groups = (self.shared, ~self.rated[:, 0], ~self.rated[:, 1])
            df = satterthwaite(variance, *((squares[group].sum(), max(group.sum() - 1, 1)) for group in groups))
        if spread:
            result.lopsided = self.lopsided
            variance, df = spread.corrected(variance, df, self.excess, same_terms=not self.within)
        if variance > NO_SPREAD**2:
            found = t_interval(theta, variance, df, level, bound)
            result.low, result.high, result.p = found.low, found.high, found.p
        elif abs(theta) > NO_SPREAD:
            # The chance that a shuffle, within each shared dialogue and among the others, would part them as cleanly.
            only_a, only_b = (int(count) - shared for count in self.counts)
            result.p = 2 / (2**shared * math.comb(only_a + only_b, only_a))
        return result

    def spread(self, terms: np.ndarray, within_cells: np.ndarray) -> Spread | None:
        if self.within:
            return self.within.split(within_cells, self.given_by.T @ within_cells)
        if not self.between:
            return None
        raw = self.shares[0].T @ terms - self.shares[1].T @ terms
        return self.between.split(terms, raw - (terms @ (self.rated * SIGNS)) @ self.weights)
