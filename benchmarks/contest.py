"""Finding the best, through the product's own chooser: real votes replayed, and its error rates."""

from collections import defaultdict, deque
from collections.abc import Callable
from itertools import combinations, cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evaluation.importing.ratings.read import read_ratings
from evaluation.stats.best import Contest, Record
from evaluation.stats.records import Columns
from groundhog_common.files import File

OUT_AT_A_TIME = 8  # pairs that raters have open, whose ratings the chooser cannot know yet
VOTE_SETS = {"MT-Bench": "ratings/mtbench.csv", "Arena": "ratings/arena.jsonl.gz"}
MOST_RATINGS = 60_000
TIES = 0.28
Pair = tuple[int, int]
Vote = Callable[[int, int, int], float]  # of two systems, at their so-manieth meeting
Chooser = Callable[[Contest], Pair | None]


class Outcome(NamedTuple):
    ratings: int  # with those that were still out at the end
    remaining: list[int]
    winner: int | None


def play(systems: int, vote: Vote, choose: Chooser, budget: int, possible: float = np.inf) -> Outcome:
    contest, waiting, votes = Contest(systems), deque[Pair](), defaultdict[Pair, list[float]](list)
    for pair in combinations(range(systems), 2):
        contest.plan(*pair, 0, possible)
    given = 0
    while not contest.is_decided():
        while len(waiting) < OUT_AT_A_TIME and given < budget and (chosen := choose(contest)):
            contest.plan(*chosen, contest.chosen[chosen] + 1, possible)
            waiting.append(chosen)
            given += 1
        if not waiting:
            break
        pair = waiting.popleft()
        votes[pair].append(vote(*pair, len(votes[pair])))
        contest.enter(*pair, Record.of(np.array(votes[pair])))
    remaining = contest.remaining()
    return Outcome(given, remaining, remaining[0] if remaining and contest.is_decided() else None)


def balanced(systems: int) -> Chooser:
    pairs = cycle(combinations(range(systems), 2))
    return lambda contest: next(pairs)


def least_evidence_first(contest: Contest) -> Pair | None:
    """A simpler rule, whose leader is the system with the least evidence against it."""
    leader, *others = sorted(contest.remaining(), key=lambda system: contest.evidence[:, system].max())
    if not others:
        return contest.next_pair()
    rival = min(others, key=lambda system: contest.chosen[leader, system])
    return min(leader, rival), max(leader, rival)


def replay(name: str, file: Path, studies: int) -> None:
    columns = Columns.of(*read_ratings(File.read(file)))
    votes = {(int(group.system_a[0]), int(group.system_b[0])): group.preference for group in columns.comparisons()}
    systems, generator = len(columns.systems), np.random.default_rng(0)
    lead = np.zeros((systems, systems))
    for pair, found in votes.items():
        lead[pair], lead[pair[::-1]] = found.mean(), -found.mean()
    (best,) = np.flatnonzero((lead >= 0).all(axis=1))

    def vote(a: int, b: int, meeting: int) -> float:
        return votes[a, b][generator.integers(len(votes[a, b]))]

    print(f"{name}: {systems} systems, of which {columns.systems[best]} leads each other; {studies} studies a rule")
    rules = {"GroundHog": Contest.next_pair, "least evidence leads": least_evidence_first, "balanced": None}
    medians = {}
    for rule, choose in rules.items():
        played = [play(systems, vote, choose or balanced(systems), MOST_RATINGS) for _ in range(studies)]
        medians[rule] = median = np.median([one.ratings for one in played])
        kept, alone = sum(best in one.remaining for one in played), sum(one.winner == best for one in played)
        over = "over " if median == MOST_RATINGS else ""
        print(f"  {rule}: a median of {over}{median:,.0f} ratings; the best was kept in {kept}, and named in {alone}")
    print(f"  GroundHog took {medians['GroundHog'] / medians['balanced']:.1%} of the balanced ratings", flush=True)


def error_rates(systems: int, lead: float, studies: int, dialogues: int = 500) -> None:
    """System 0 is better by `lead`. A reply is better or worse than its system, in every pair that it is in."""
    generator, named, dropped = np.random.default_rng(0), 0, 0
    for _ in range(studies):
        quality = generator.normal(size=(dialogues, systems)) + lead * (np.arange(systems) == 0)
        starts = generator.integers(dialogues, size=(systems, systems))

        def vote(a: int, b: int, meeting: int, quality: np.ndarray = quality, starts: np.ndarray = starts) -> float:
            replies = quality[(starts[a, b] + meeting) % dialogues]
            tie, win = generator.random(2)
            return 0 if tie < TIES else 1 if win < expit(replies[a] - replies[b]) else -1

        _, left, winner = play(systems, vote, Contest.next_pair, 250 * systems, dialogues)
        named += winner is not None
        dropped += 0 not in left
    what = f"{systems} systems, {studies:,} studies, the default budget"
    if lead:
        print(f"{what}, one better by {lead}: it is dropped in {dropped / studies:.1%}", flush=True)
    else:
        print(f"{what}, all equal: a winner is named in {named / studies:.1%}", flush=True)


def simulate(data: Path, studies: int) -> None:
    for name, file in VOTE_SETS.items():
        if (data / file).exists():
            replay(name, data / file, 40)
        else:
            print(f"Skipped the replay of {name}: {data / file} is missing.")
    for systems in (3, 6):
        for lead in (0, 0.01):
            error_rates(systems, lead, studies)
