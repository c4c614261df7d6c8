"""Finds the pair or the output that a judge's answer is about."""

from collections import Counter
from collections.abc import Collection, Iterable

from evaluation.stats.verdicts import Unit, Verdict
from groundhog_common.errors import InputError


class Units:
    def __init__(self, rated: Iterable[Unit], items: Collection[tuple[str, str]]) -> None:
        """`rated` are pairs, or single outputs. `items` has each dialogue and item, rated or not."""
        self.known = {unit for one in rated for unit in (one, *one.outputs)}
        self.systems = {system.casefold(): system for unit in self.known for system in unit[2:]}
        self.dialogue_of = {item: dialogue for dialogue, item in items}
        self.dialogues_with = Counter(item for _, item in items)
        self.item_counts = Counter(dialogue for dialogue, _ in items)
        self.an_item_of = dict(items)

    def matching(self, verdict: Verdict, file: str) -> Verdict | None:
        """With the raters' ids and spelling. None where it is about nothing that they were given."""
        dialogue, item, *names = verdict.unit
        a, b = (self.systems.get(name.casefold(), name) for name in names)
        if a > b:
            a, b, verdict = b, a, verdict._replace(value=-verdict.value, left=-verdict.left)
        for possible in self.readings(dialogue, item, a):
            if (unit := Unit(*possible, a, b)) in self.known:
                return verdict._replace(unit=unit)
        if not item and dialogue not in self.dialogue_of and self.item_counts[dialogue] > 1:
            raise InputError(
                f"{file} does not say which item of the dialogue {dialogue!r} it is about. Add a column `item` or "
                f"`turn`, or use the items' own ids, such as {self.an_item_of[dialogue]!r}."
            )
        return None

    def readings(self, dialogue: str, item: str, system: str) -> list[tuple[str, str]]:
        """A study names a turn by its question and its number, and an item that was set apart by its system too."""
        keys = [item, f"{dialogue}-{item}"] if item else [dialogue]
        keys += [f"{key} ({system})" for key in keys]
        if item:
            found = [(dialogue, key) for key in keys]
        else:
            found = [(dialogue, ""), *((self.dialogue_of[key], key) for key in keys if self.dialogues_with[key] == 1)]
        if item in ("", "1") and self.item_counts[dialogue] == 1:
            only = self.an_item_of[dialogue]
            found += [(dialogue, only)] if not item or only in ("", dialogue) else []
        return found

    def why_none_matches(self, file: str, unmatched: list[Unit]) -> str:
        if not unmatched:
            return f"{file} has no answers."
        if not self.known:
            return f"There is nothing yet for {file} to be about. Try again once there are ratings."
        alike = [unit for unit in self.known if unit.is_pair == unmatched[0].is_pair] or self.known
        return (
            f"No answer in {file} is about what raters were given. It has, for instance, {words(unmatched[0])}, and "
            f"they had {words(min(alike))}. Check the ids and the systems' names."
        )


def words(unit: Unit) -> str:
    systems = f"{unit.system_a} and {unit.system_b}" if unit.is_pair else unit.system_a
    item = f", item {unit.item!r}" if unit.item not in ("", unit.dialogue) else ""
    return f"{systems} in {unit.dialogue!r}{item}"
