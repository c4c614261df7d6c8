"""Finds the pair or the output that a judge's answer is about."""

from collections import defaultdict
from collections.abc import Collection

from evaluation.stats.verdicts import Unit, Verdict


class Units:
    def __init__(self, known: Collection[Unit]) -> None:
        self.known = known
        self.systems = {system.casefold(): system for unit in known for system in (unit.system_a, unit.system_b)}
        self.by_name: defaultdict[tuple[str, str, str, str], set[Unit]] = defaultdict(set)
        for unit in known:
            self.by_name["dialogue", unit.dialogue, unit.system_a, unit.system_b].add(unit)
            self.by_name["item", unit.item, unit.system_a, unit.system_b].add(unit)

    def matching(self, verdict: Verdict) -> Verdict | None:
        """With the raters' ids and spelling. None where it could be about several, or about none."""
        dialogue, item, *names = verdict.unit
        a, b = (self.systems.get(name.casefold(), name) for name in names)
        if a > b:
            a, b, verdict = b, a, verdict._replace(value=-verdict.value, left=-verdict.left)
        if (exact := Unit(dialogue, item, a, b)) in self.known:
            return verdict._replace(unit=exact)
        if item:
            # A study names each turn of a question of several, as in MT-Bench, by both. One set apart has its system.
            possible = [Unit(dialogue, key, a, b) for key in (f"{dialogue}-{item}", f"{item} ({a})")]
            found = {unit for unit in possible if unit in self.known}
        else:
            ways = (("item", dialogue), ("item", f"{dialogue} ({a})"), ("dialogue", dialogue))
            found = next(filter(None, (self.by_name.get((*way, a, b)) for way in ways)), set())
        return verdict._replace(unit=next(iter(found))) if len(found) == 1 else None
