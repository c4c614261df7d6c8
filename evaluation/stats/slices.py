"""The results for each value of a tag, or for each quarter of a length. They are exploratory."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaluation.stats.comparisons import FIXED_SIZE, Comparison, compare_all, correct, method_for
from evaluation.stats.design import Design
from evaluation.stats.records import Columns, Rating
from evaluation.stats.summaries import SystemSummary, summaries
from evaluation.stats.verdicts import Unit

CONTEXT_LENGTH, REPLY_LENGTH = "context_length", "reply_length"
LENGTHS = (CONTEXT_LENGTH, REPLY_LENGTH)
MOST_SLICES = 40
MOST_NUMBERS = 12  # a tag with more is cut into quarters, like a length
NO_VALUE, OTHER_VALUES = "(none)", "(all others)"


@dataclass
class Slice:
    by: str
    value: str
    ratings: int
    dialogues: int
    systems: list[SystemSummary]
    comparisons: list[Comparison]


class Labels(NamedTuple):
    of_value: dict[str, str]
    in_order: list[str]


def of_both(a: str, b: str) -> str:
    """A pair's value, where each of its systems has its own. Which has which does not matter."""
    return a if a == b else " / ".join(sorted(value or NO_VALUE for value in (a, b)))


def value_of(rating: Rating, by: str) -> str:
    if by in rating.tags or by not in LENGTHS:
        return rating.tags.get(by, "").strip()
    if rating.lengths is None:
        return ""
    context, a, b = rating.lengths
    return str(context if by == CONTEXT_LENGTH else (a + b) // 2)


def as_numbers(values: Sequence[str]) -> dict[str, float] | None:
    try:
        numbers = {value: float(value) for value in values}
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers.values())) else None


def labels_for(tasks: Counter[str], is_length: bool) -> Labels:
    """`tasks` has how many there are with each value."""
    given = [value for value in tasks if value]
    numbers = as_numbers(given)
    if numbers and (is_length or len(numbers) > MOST_NUMBERS):
        found = quarters(numbers, tasks, " characters" if is_length else "")
    else:
        commonest = sorted(given, key=lambda value: (-tasks[value], value))
        kept = commonest if len(commonest) <= MOST_SLICES else commonest[: MOST_SLICES - 1]
        kept.sort(key=lambda value: (numbers[value] if numbers else 0, value.casefold(), value))
        found = dict(zip(kept, kept, strict=True)) | dict.fromkeys(commonest[len(kept) :], OTHER_VALUES)
    return Labels(found | {"": NO_VALUE}, list(dict.fromkeys([*found.values(), NO_VALUE])))


def quarters(numbers: Mapping[str, float], tasks: Counter[str], unit: str) -> dict[str, str]:
    """Of the tasks. Equal values stay together, so there may be fewer than four."""
    values = sorted(numbers, key=lambda value: (numbers[value], value))
    every = np.repeat([numbers[value] for value in values], [tasks[value] for value in values])
    cuts = np.quantile(every, [0.25, 0.5, 0.75], method="inverted_cdf")
    parts: defaultdict[int, list[str]] = defaultdict(list)
    for value in values:
        parts[int(np.searchsorted(cuts, numbers[value]))].append(value)
    labels: dict[str, str] = {}
    for part in parts.values():
        ends = part[0] if len(part) == 1 else f"{part[0]} to {part[-1]}"
        labels |= dict.fromkeys(part, ends + unit)
    return labels


def grouped(ratings: Sequence[Rating], by: str) -> dict[str, list[Rating]]:
    """By each slice's label, in the order in which they are shown."""
    values = [value_of(rating, by) for rating in ratings]
    tasks = Counter(value for _, value in set(zip(map(Unit.of, ratings), values, strict=True)))
    is_length = by in LENGTHS and not any(by in rating.tags for rating in ratings)
    labels = labels_for(tasks, is_length)
    groups: dict[str, list[Rating]] = {label: [] for label in labels.in_order}
    for rating, value in zip(ratings, values, strict=True):
        groups[labels.of_value[value]].append(rating)
    return {label: group for label, group in groups.items() if group}


def slices_of(ratings: Sequence[Rating], design: Design, by: str) -> list[Slice]:
    method, level = method_for(design)
    groups, found = grouped(ratings, by), []
    systems = len({system for rating in ratings for system in (rating.system_a, rating.system_b)})
    for label, group in groups.items():
        columns = Columns.of(group, design)
        of_systems = summaries(columns, design, level if method == FIXED_SIZE else None)
        comparisons = compare_all(columns, design, looks=math.comb(systems, 2) * len(groups))
        found.append(Slice(by, label, len(group), len(np.unique(columns.dialogue)), of_systems, comparisons))
    if method == FIXED_SIZE:
        correct_over_slices(found, design, level)
    return found


def by_systems(slices: Sequence[Slice]) -> dict[tuple[str, str], list[tuple[Slice, Comparison]]]:
    found = defaultdict(list)
    for part in slices:
        for comparison in part.comparisons:
            found[comparison.system_a, comparison.system_b].append((part, comparison))
    return dict(sorted(found.items()))


def correct_over_slices(slices: Sequence[Slice], design: Design, level: float) -> None:
    """For each two systems, in the same two families as the whole study."""
    for rows in by_systems(slices).values():
        for family in design.families:
            correct([(comparison, comparison.on(key)) for _, comparison in rows for key in family], level)
