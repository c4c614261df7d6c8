"""How much raters differ in strictness, by an analysis of variance, and what that does to a test."""

from dataclasses import dataclass

import numpy as np

from evaluation.stats.paired import satterthwaite

NOTHING = 1e-9


@dataclass
class Spread:
    """Two mean squares. The raters' exceeds the rest's by `gain` times the variance of strictness."""

    of_raters: float
    of_rest: float
    gain: float
    directions: int  # in which the raters' is measured
    df_raters: float  # fewer, where some raters did most of the work
    df_rest: int

    def corrected(self, plain: float, df: float, excess: float, *, same_terms: bool) -> tuple[float, float]:
        """A plain variance plus `excess` times the variance of strictness, with its degrees of freedom.

        `same_terms` says that the plain variance and these mean squares come from the same numbers.
        """
        of_raters = max(self.of_raters, self.of_rest)  # strictness has no negative variance
        if of_raters < NOTHING**2 or (excess < 0 and (of_raters == self.of_rest or self.of_rest < NOTHING**2)):
            return plain, df
        added, removed = (excess * square / self.gain for square in (of_raters, self.of_rest))
        variance = plain + added - removed
        if not same_terms:
            # Satterthwaite's df are too many where a few raters happen to be alike. So this is a mean of the two parts'
            # 1/df, in which strictness weighs as if it varied at least as much as the rest does.
            weight = max(added - removed, excess * self.of_rest)
            return variance, (plain + weight) / (plain / df + weight / self.df_raters)
        total = of_raters * self.directions + self.of_rest * self.df_rest
        from_raters = plain * of_raters * self.directions / total
        # However the raters cancel, the rest remains.
        variance = max(variance, plain * self.of_rest * (self.directions + self.df_rest) / total)
        parts = [(from_raters + added, self.df_raters), (plain - from_raters - removed, min(df, self.df_rest))]
        return variance, float(np.clip(satterthwaite(variance, *parts), 1, df))


class Evidence:
    """What some centred numbers can show of strictness.

    If U[number, rater] is how far a rater's strictness moves each number, `overlap` is U'U. The directions in which
    strictness moves the numbers more than on average give the raters' mean square, and the others the rest's. With
    few raters that is the usual analysis of variance; it also works where there are more raters than numbers.
    """

    def __init__(self, overlap: np.ndarray, dimensions: int, lean: np.ndarray | None = None) -> None:
        """`lean` is how far each rater's strictness moves the estimate. That pattern of strictness is set aside, if
        there are others: a variance that grew with the estimate's own error would make the test too timid."""
        self.lean = self.moved = np.zeros(len(overlap))
        if lean is not None and (size := lean @ overlap @ lean) > NOTHING:
            moved = overlap @ lean / np.sqrt(size)
            if np.trace(overlap) - moved @ moved > 1:
                self.lean, self.moved = lean / np.sqrt(size), moved
                overlap, dimensions = overlap - np.outer(moved, moved), dimensions - 1
        sizes, vectors = np.linalg.eigh(overlap)
        strong = sizes > sizes.sum() / max(dimensions, 1) + NOTHING
        self.sizes, self.vectors = sizes[strong], vectors[:, strong]
        self.df_rest = dimensions - len(self.sizes)
        self.amount = float(sizes.sum()) if sizes.sum() > NOTHING else 0.0

    def split(self, numbers: np.ndarray, by_rater: np.ndarray) -> Spread | None:
        """`by_rater` is U' times the numbers. None where strictness acts just as noise does."""
        sizes = self.sizes
        if not len(sizes) or self.df_rest < 1:
            return None
        aside = float(self.lean @ by_rater)
        explained = float((((by_rater - aside * self.moved) @ self.vectors) ** 2 / sizes).sum())
        return Spread(
            of_raters=explained / len(sizes),
            of_rest=max(float(numbers @ numbers) - aside**2 - explained, 0) / self.df_rest,
            gain=float(sizes.mean() - (self.amount - sizes.sum()) / self.df_rest),
            directions=len(sizes),
            df_raters=float(sizes.sum() ** 2 / (sizes**2).sum()),
            df_rest=self.df_rest,
        )
