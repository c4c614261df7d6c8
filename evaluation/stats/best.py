"""Finding the best of several systems: who is still in, and which two should meet next.

Each two systems meet on dialogues in an order that is fixed beforehand, and each bets on beating the other. Against a
system that is no worse, a bet ever grows to T with probability at most 1/T (Ville's inequality). Only K-1 bets are
against the true best, so with T = (K-1)/0.05 it stays in 95% of the time, however the meetings are chosen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaluation.stats.comparisons import completed_means
from evaluation.stats.design import Design
from evaluation.stats.records import Columns, run_starts

BETS = np.array([0.1, 0.2, 0.3, 0.4, 0.6])
ERROR_RATE = 0.05
PRIOR_TIES = 4  # keep a few lucky wins from making a leader
Systems = int | np.ndarray  # one, or one for each of many meetings


def threshold(systems: int) -> float:
    return (systems - 1) / ERROR_RATE


def log_evidence(means: np.ndarray, counts: np.ndarray | float = 1) -> float:
    """That the first system is the better, from the dialogues' mean preferences, and how often each came."""
    return float(np.logaddexp.reduce((np.log1p(np.outer(BETS, means)) * counts).sum(axis=1)) - math.log(len(BETS)))


class Record(NamedTuple):
    """Of two systems' meetings that have all their ratings."""

    dialogues: int = 0
    lead: float = 0  # of the first, summed over them
    for_a: float = 0  # log evidence
    for_b: float = 0

    @classmethod
    def of(cls, means: np.ndarray) -> "Record":
        return cls.of_tally(means, np.ones(len(means)))

    @classmethod
    def of_tally(cls, means: np.ndarray, counts: np.ndarray) -> "Record":
        return cls(int(counts.sum()), float(means @ counts), log_evidence(means, counts), log_evidence(-means, counts))


class Contest:
    """Systems go by their numbers. Each array is [a system, its opponent]."""

    def __init__(self, systems: int) -> None:
        self.dialogues, self.lead, self.evidence, self.chosen, self.possible = np.zeros((5, systems, systems))

    def enter(self, a: Systems, b: Systems, record: Record) -> None:
        self.dialogues[a, b] = self.dialogues[b, a] = record.dialogues
        self.lead[a, b], self.lead[b, a] = record.lead, -record.lead
        self.evidence[a, b], self.evidence[b, a] = record.for_a, record.for_b

    def plan(self, a: Systems, b: Systems, chosen: float, possible: float) -> None:
        """How many meetings the two have been given, rated or not, and how many they can have."""
        self.chosen[a, b] = self.chosen[b, a] = chosen
        self.possible[a, b] = self.possible[b, a] = possible

    def remaining(self) -> list[int]:
        return np.flatnonzero(self.evidence.max(axis=0) < math.log(threshold(len(self.lead)))).tolist()

    def strengths(self) -> np.ndarray:
        """Those whose differences fit all meetings best, by least squares."""
        meetings = np.diag(self.dialogues.sum(axis=1) + PRIOR_TIES) - self.dialogues
        return np.linalg.solve(meetings, self.lead.sum(axis=1)).round(9)

    def ahead_of(self, system: int) -> list[int]:
        """Those that lead it in their meetings, the furthest first."""
        return sorted(np.flatnonzero(self.lead[:, system] > 1e-9).tolist(), key=lambda other: self.lead[system, other])

    def is_decided(self) -> bool:
        """Systems may beat each other in a circle. So the last one in is not the best while another leads it."""
        remaining = self.remaining()
        return not remaining or (len(remaining) == 1 and not self.ahead_of(remaining[0]))

    def next_pair(self) -> tuple[int, int] | None:
        """None if no meeting is left that could decide anything."""
        if len(remaining := self.remaining()) != 1:
            return self.pair_among(remaining)
        (last,) = remaining
        rivals = [other for other in self.ahead_of(last) if self.chosen[last, other] < self.possible[last, other]]
        return (min(last, rivals[0]), max(last, rivals[0])) if rivals else None

    def pair_among(self, remaining: Sequence[int]) -> tuple[int, int] | None:
        """The strongest that can meet another, and the one that it has met least."""
        strengths, given = self.strengths(), self.chosen.sum(axis=1)
        for leader in sorted(remaining, key=lambda system: (-strengths[system], given[system])):
            met, possible = self.chosen[leader], self.possible[leader]
            if rivals := [system for system in remaining if met[system] < possible[system]]:
                rival = min(rivals, key=lambda system: (met[system], given[system]))
                return min(leader, rival), max(leader, rival)
        return None


@dataclass
class Standing:
    system: str
    out: bool
    rival: str | None  # the system with the most evidence against this one, if any has some
    evidence: float | None


@dataclass
class Best:
    system: str | None
    remaining: list[str]
    trails: list[str]  # those that lead the last one in
    threshold: float
    standings: list[Standing]


def best_of(columns: Columns, design: Design) -> Best:
    names = sorted(design.contenders)
    contest = Contest(len(names))
    first = run_starts(columns.comparison_numbers())
    number = np.array([names.index(name) for name in columns.systems], int)
    all_means = completed_means(columns, columns.margins[:, 0] / design.preferences[0].span)
    for a, b, means in zip(number[columns.system_a[first]], number[columns.system_b[first]], all_means, strict=True):
        if len(means):
            contest.enter(a, b, Record.of(means))
    remaining, strengths, standings = contest.remaining(), contest.strengths(), []
    for system in sorted(range(len(names)), key=lambda system: (system not in remaining, -strengths[system])):
        against = contest.evidence[:, system]
        rival = names[against.argmax()] if against.max() > 1e-9 else None
        evidence = math.exp(min(against.max(), 700)) if rival else None
        standings.append(Standing(names[system], system not in remaining, rival, evidence))
    still_in = [standing.system for standing in standings if not standing.out]
    trails = [names[other] for other in contest.ahead_of(remaining[0])] if len(remaining) == 1 else []
    return Best(
        still_in[0] if still_in and contest.is_decided() else None, still_in, trails, threshold(len(names)), standings
    )
