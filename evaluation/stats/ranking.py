"""Bradley-Terry strengths, with a tie as half a win and errors clustered by dialogue."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from evaluation.stats.paired import NO_SPREAD
from evaluation.stats.records import Columns, dense
from groundhog_common.holm import holm
from groundhog_common.intervals import t_interval, t_intervals
from groundhog_common.text import listed

JACKKNIFE_BELOW = 100  # dialogues; with fewer, clustered errors are too small


@dataclass
class Rank:
    system: str
    strength: float | None  # none for a system that won or lost every rating
    low: float | None = None
    high: float | None = None
    ahead_of: list[str] = field(default_factory=list)  # set by analysis.analyze


@dataclass
class Ranking:
    ranks: list[Rank] = field(default_factory=list)
    problem: str = ""
    p_holm: dict[tuple[str, str], float] = field(default_factory=dict)  # by the stronger and the weaker system


def rank(ratings: Columns, level: float | None) -> Ranking:
    """With no level, the strengths alone."""
    wins, names = win_matrix(ratings), ratings.systems
    parts, part = parts_of(wins, "weak")
    if parts > 1:
        apart = listed([name for name, p in zip(names, part, strict=True) if p == part[0]])
        return Ranking(problem=f"The systems cannot be ranked together: no rating links {apart} with the others.")
    first, rest, unlinked, last = without_extremes(wins)
    ranking = rank_by_strength(ratings.among(rest), level) if rest else Ranking()
    if rest and not ranking.ranks:
        return ranking
    top, between, bottom = ([names[system] for system in group] for group in (first, unlinked, last))
    ranking.ranks = [*(Rank(n, None) for n in top), *ranking.ranks, *(Rank(n, None) for n in between + bottom)]
    unmet = f"No strength for {listed(between)}, which met none of the systems that have one." if between else ""
    notes = [placed(top, "won", "first"), placed(bottom, "lost", "last"), unmet, ranking.problem]
    ranking.problem = " ".join(filter(None, notes))
    return ranking


def parts_of(wins: np.ndarray, connection: str) -> tuple[int, np.ndarray]:
    from scipy.sparse.csgraph import connected_components  # slow to import, and most studies have two systems

    return connected_components(wins > 0, connection=connection)


def without_extremes(wins: np.ndarray) -> tuple[list[int], list[int], list[int], list[int]]:
    """The systems that won every rating; the rest; those that met none of the rest; and those that lost every rating.

    Only the rest have finite strengths. Setting one aside can leave another with nothing but losses, so this repeats.
    """
    first: list[int] = []
    last: list[int] = []
    left = sorted(range(len(wins)), key=lambda system: -wins[system].sum())
    while True:
        won = {system for system in left if wins[system, left].any()}
        lost = {system for system in left if wins[left, system].any()}
        if losers := [system for system in left if system in lost - won]:
            last = losers + last
        elif winners := [system for system in left if system in won - lost]:
            first += winners
        else:
            apart = [system for system in left if system not in won]
            return (first, sorted(won), apart, last) if won else (first + apart, [], [], last)
        left = [system for system in left if system not in first + last]


def placed(systems: list[str], outcome: str, end: str) -> str:
    if len(systems) == 1:
        return f"{systems[0]} {outcome} every rating, so it is placed {end}, with no strength."
    others = "above" if end == "last" else "below"
    sentence = f"{listed(systems)} {outcome} every rating against the systems {others} them"
    return f"{sentence}, so they are placed {end}, with no strength." if systems else ""


def rank_by_strength(ratings: Columns, level: float | None) -> Ranking:
    wins = win_matrix(ratings)
    if problem := obstacle(wins, ratings.systems):
        return Ranking(problem=problem)
    strengths = fit(wins, np.zeros(len(wins)))
    ranking = Ranking([Rank(name, float(strength)) for name, strength in zip(ratings.systems, strengths, strict=True)])
    if level is not None:
        add_uncertainty(ranking, ratings, wins, strengths, level)
    ranking.ranks.sort(key=lambda entry: (-round(entry.strength or 0, 9), entry.system))
    return ranking


def win_matrix(ratings: Columns) -> np.ndarray:
    wins = np.zeros((len(ratings.systems),) * 2)
    np.add.at(wins, (ratings.system_a, ratings.system_b), (1 + ratings.preference) / 2)
    np.add.at(wins, (ratings.system_b, ratings.system_a), (1 - ratings.preference) / 2)
    return wins


def obstacle(wins: np.ndarray, names: list[str]) -> str:
    """Finite strengths exist only where a chain of wins or ties leads from every system to every other."""
    parts, part = parts_of(wins, "strong")
    if parts == 1:
        return ""
    top = next(p for p in part if not wins[np.ix_(part != p, part == p)].any())
    leaders = [name for name, p in zip(names, part, strict=True) if p == top]
    return f"Strengths cannot be estimated: {listed(leaders)} never lost to, or tied with, the other systems."


def information(games: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """The Fisher information, made invertible by a term that fixes the mean."""
    chance = expit(strengths[:, None] - strengths)
    weights = games * chance * (1 - chance)
    return np.diag(weights.sum(axis=1)) - weights + 1 / len(games)


def fit(wins: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Newton's method for the centred log-strengths."""
    games, strengths = wins + wins.T, start
    for _ in range(500):
        gradient = (wins - games * expit(strengths[:, None] - strengths)).sum(axis=1)
        step = np.linalg.solve(information(games, strengths), gradient)
        strengths = strengths + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return strengths - strengths.mean()


def add_uncertainty(ranking: Ranking, ratings: Columns, wins: np.ndarray, strengths: np.ndarray, level: float) -> None:
    ranks, dialogue = ranking.ranks, dense(ratings.dialogue)
    n = int(dialogue.max()) + 1
    if n < JACKKNIFE_BELOW:
        rests = [wins - win_matrix(ratings[dialogue == left_out]) for left_out in range(n)]
        if any(obstacle(rest, ratings.systems) for rest in rests):
            ranking.problem = "The strengths have no intervals, because the ranking rests on a single dialogue."
            return
        deviations = np.array([fit(rest, strengths) for rest in rests])
        deviations -= deviations.mean(axis=0)
        covariance = (n - 1) / n * deviations.T @ deviations
    else:
        residuals = (1 + ratings.preference) / 2 - expit(strengths[ratings.system_a] - strengths[ratings.system_b])
        scores = np.zeros((n, len(ranks)))
        np.add.at(scores, (dialogue, ratings.system_a), residuals)
        np.add.at(scores, (dialogue, ratings.system_b), -residuals)
        bread = np.linalg.inv(information(wins + wins.T, strengths))
        covariance = n / (n - 1) * bread @ (scores.T @ scores) @ bread

    for entry, strength, variance in zip(ranks, strengths, covariance.diagonal(), strict=True):
        if variance > NO_SPREAD:
            bounds = t_interval(float(strength), variance, n - 1, level)
            entry.low, entry.high = bounds.low, bounds.high
    order = np.argsort(-strengths, kind="stable")
    i, j = (order[places] for places in np.triu_indices(len(order), 1))
    variances = covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]
    i, j, variances = (column[variances > NO_SPREAD] for column in (i, j, variances))
    p_values = holm([found.p for found in t_intervals(strengths[i] - strengths[j], variances, n - 1, level)])
    for stronger, weaker, p in zip(i.tolist(), j.tolist(), p_values, strict=True):
        if p is not None:
            ranking.p_holm[ranks[stronger].system, ranks[weaker].system] = p
