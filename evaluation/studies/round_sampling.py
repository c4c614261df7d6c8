"""Which tasks a later round has, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain, combinations, islice, zip_longest

from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from evaluation.stats.design import MORE_DIALOGUES, NEW_SYSTEMS
from evaluation.studies.pool import Chosen
from evaluation.studies.sampling import MOST_TASKS, Match, usual_size
from groundhog_common.errors import InputError
from groundhog_common.sampling import draw, spread_over_threads

Comparison = tuple[str, ...]  # two systems; or one, where outputs are rated one at a time
Earlier = Sequence[Chosen]  # the study's tasks


def choose(
    outputs: Outputs, earlier: Earlier, stored: Collection[tuple[str, str]], size: int | None, seed: int
) -> dict[str, list[Match]]:
    """By their round's kind. No task is made of `stored` outputs alone, each given by its item and its system."""
    given, rated_items = set(earlier), {key for key, _ in earlier}
    old_systems = {system for _, systems in earlier for system in systems}
    rated_dialogues = {outputs.entries[key].thread for key in rated_items}

    def is_new(entry: Entry, systems: Comparison) -> bool:
        return (entry.key, systems) not in given and any((entry.key, system) not in stored for system in systems)

    # A new system goes on the items that were rated, and more dialogues are first of all those that were not.
    new, again = [], []
    for systems, matches in possible_matches(outputs.usable(), outputs.per_task, is_new, seed).items():
        if old_systems.issuperset(systems):
            again.append(preferring(matches, lambda entry: entry.thread in rated_dialogues))
        else:
            new.append(preferring(matches, lambda entry: entry.key not in rated_items))
    if not new and not again:
        reason = (
            "it has these outputs already, or none shares an id with another"
            if stored
            else "it has every task that its items allow"
        )
        raise InputError(f"There is nothing to add to the study: {reason}.")
    chosen = {}
    if new:
        as_before = max(Counter(systems for _, systems in earlier).values()) * len(new)
        chosen[NEW_SYSTEMS] = sample(new, as_before if size is None else size, seed)
    if again:
        usual = size if size is not None else usual_size(outputs, sum(map(len, again)), len(old_systems))
        chosen[MORE_DIALOGUES] = sample(again, usual, seed)
    if not 0 < sum(map(len, chosen.values())) <= MOST_TASKS - len(earlier):
        raise InputError(f"A round has at least 1 task, and a study up to {MOST_TASKS:,}. Give another size.")
    return chosen


def possible_matches(
    entries: Sequence[Entry], per_task: int, wanted: Callable[[Entry, Comparison], bool], seed: int
) -> dict[Comparison, list[Match]]:
    found = defaultdict(list)
    for entry in spread_over_threads(entries, lambda entry: (entry.thread, entry.key), seed):
        for systems in combinations(sorted(entry.replies), per_task):
            if wanted(entry, systems):
                found[systems].append(Match(entry, *systems))
    return dict(sorted(found.items()))


def preferring(matches: list[Match], rank: Callable[[Entry], int]) -> list[Match]:
    """Those of the lowest rank first. Within a rank, still one item of each dialogue before a second of any."""
    seen: Counter[tuple[int, str]] = Counter()

    def place(match: Match) -> tuple[int, int]:
        group = rank(match.entry), match.entry.thread
        seen[group] += 1
        return group[0], seen[group]

    return sorted(matches, key=place)


def sample(by_comparison: Collection[list[Match]], size: int, seed: int) -> list[Match]:
    """Equally many of each comparison. They go dialogue by dialogue, earlier turns first, as in a first round."""
    in_turns = (match for match in chain.from_iterable(zip_longest(*by_comparison)) if match)

    def order(match: Match) -> tuple[int, int]:
        context = match.entry.context
        return draw(seed, match.entry.thread, *match.systems), len(context.turns) if context else 0

    return sorted(islice(in_turns, min(max(size, 0), MOST_TASKS)), key=order)
