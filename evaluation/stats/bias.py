"""Whether the side or the length of a reply, and not its content, draws votes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from evaluation.stats.records import A, B


@dataclass
class Lean:
    """Votes for and against the left, or the longer, reply."""

    won: int
    lost: int
    share: float | None
    p: float | None

    @classmethod
    def of(cls, won: int, lost: int) -> "Lean":
        """The exact two-sided binomial test against a half."""
        total = won + lost
        if not total:
            return cls(0, 0, None, None)
        return cls(won, lost, won / total, min(1.0, 2 * float(bdtr(min(won, lost), total, 0.5))))


def longer_of(text_a: str, text_b: str) -> int:
    a, b = len(text_a.strip()), len(text_b.strip())
    return A if a > b else B if b > a else 0


def lean(preference: np.ndarray, favoured: np.ndarray) -> Lean:
    agrees = preference * favoured
    return Lean.of(int((agrees > 0).sum()), int((agrees < 0).sum()))


def lean_by_rater(preference: np.ndarray, left: np.ndarray, rater: np.ndarray, names: list[str]) -> dict[str, Lean]:
    won, lost = (np.bincount(rater[preference * left == sign], minlength=len(names)) for sign in (1, -1))
    return {name: Lean.of(int(w), int(lo)) for name, w, lo in zip(names, won, lost, strict=True) if w + lo}
