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
        self.item_counts, self.an_item_of = Counter(dialogue for dialogue, _ in items), dict(items)
        self.dialogue_of = {item: dialogue for dialogue, item in items}
        if len(self.dialogue_of) < len(items) or "" in self.dialogue_of:
            self.dialogue_of = {}  # an item, such as a turn's number, then means nothing without its dialogue

    def are_items(self, ids: Collection[str], named: str, file: str) -> bool:
        """Whether a file's lone column of ids has items' or dialogues'. `named` is what its name says, if anything."""
        items, dialogues = self.dialogue_of.keys() & ids, self.item_counts.keys() & ids
        if not items or not dialogues:
            return bool(items)
        if not named and any(self.dialogue_of.get(one) != one for one in items | dialogues):
            raise InputError(
                f"The ids in {file} could be those of items or of dialogues. Name the column `id` or `dialogue`."
            )
        return named != "dialogue"

    def matching(self, verdict: Verdict, are_items: bool, file: str) -> Verdict | None:
        """With the raters' ids and spelling. None where it is about nothing that they were given."""
        dialogue, item, *names = verdict.unit
        a, b = (self.systems.get(name.casefold(), name) for name in names)
        if a > b:
            a, b, verdict = b, a, verdict._replace(value=-verdict.value, left=-verdict.left)
        if are_items and not item:
            dialogue, item = self.dialogue_of.get(dialogue, ""), dialogue
        for key in self.keys_for(dialogue, item, a):
            if (unit := Unit(dialogue, key, a, b)) in self.known:
                return verdict._replace(unit=unit)
        if not item and self.item_counts[dialogue] > 1:
            raise InputError(
                f"{file} does not say which item of the dialogue {dialogue!r} it is about. Add a column `item` or "
                f"`turn`, or use the items' own ids, such as {self.an_item_of[dialogue]!r}."
            )
        return None

    def keys_for(self, dialogue: str, item: str, system: str) -> list[str]:
        """A study names a turn by its question and its number, and an item that was set apart by its system too."""
        only = self.an_item_of[dialogue] if self.item_counts[dialogue] == 1 else None
        if only is not None and (not item or (item == "1" and only in ("", dialogue))):
            return [only]
        keys = [item, f"{dialogue}-{item}"] if item else []
        return [*keys, *(f"{key} ({system})" for key in keys)]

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
