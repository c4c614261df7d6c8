"""A file's judges and metrics, with their answers on what the raters were given."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import PurePath

from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices, Setting
from evaluation.importing.judges.matching import Units
from evaluation.importing.judges.scores import SYSTEM_NAMES, scores_in
from evaluation.importing.ratings.read import ratings_from
from evaluation.importing.ratings.roles import KNOWN, NAMES, OF_PAIRS
from evaluation.importing.ratings.understand import one_file, understand_ratings
from evaluation.importing.tables.read import read_sheet
from evaluation.importing.tables.sheet import Sheet
from evaluation.stats.design import Design
from evaluation.stats.records import A, Rating
from evaluation.stats.verdicts import Panelist, Unit, Verdict, verdicts_in
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import counted, listed

# A name of "" stands for the file's own.
Said = tuple[str, Verdict]


def read_judges(
    file: File, choices: Choices, design: Design, known: Collection[Unit], name: str = ""
) -> tuple[list[Panelist], list[str]]:
    """With notes on what was left out. `known` has the pairs and outputs that there are. `name` is for a lone judge."""
    file = one_file(Batch.of([file]))
    sheet = read_sheet(file, {*KNOWN, "id"}.__contains__, choices)
    choices, notes, units = for_this_sheet(choices, sheet), list[str](), Units(known)
    if has_pairs(file, sheet, choices):
        said = list(verdicts_on_pairs(file, choices, design, notes))
    else:
        said = list(scores_in(sheet, choices, design, units.systems, notes))
    panel: dict[str, Panelist] = {}
    unmatched = []
    for judge, verdict in said:
        if matched := units.matching(verdict):
            panel.setdefault(judge, Panelist(judge or PurePath(file.name).stem)).verdicts.append(matched)
        else:
            unmatched.append(verdict.unit)
    if not panel:
        raise InputError(nothing_matches(file.name, unmatched, known))
    if unmatched:
        left_out = counted(len(unmatched), "answer")
        notes.append(f"{file.name}: left out {left_out} on what raters were not given, such as {words(unmatched[0])}.")
    if name.strip() and len(panel) > 1:
        raise InputError(f"{file.name} has several judges or metrics, so it takes no name: {listed(sorted(panel))}.")
    found = [replace(one, name=name.strip() or one.name) for _, one in sorted(panel.items())]
    return found, notes


def for_this_sheet(choices: Choices, sheet: Sheet) -> Choices:
    """An option may be meant for the raters' file alone. And here an `id` is that of what was judged."""
    settings = [
        one
        for one in choices.settings
        if one.file == sheet.name or (not one.file and (one.option != "column" or sheet.has(one.name)))
    ]
    named = {*map(folded, sheet.columns), *(one.value for one in settings)}
    if sheet.has("id") and named.isdisjoint((*NAMES["dialogue"], "item")):
        settings.append(Setting("column", "dialogue", "id"))
    return Choices(tuple(settings))


def has_pairs(file: File, sheet: Sheet, choices: Choices) -> bool:
    named = {*map(folded, sheet.columns), *choices.by_name("column", sheet.name).values()}
    if not named.isdisjoint(SYSTEM_NAMES) and named.isdisjoint((*OF_PAIRS, *NAMES["winner"])):
        return False
    return bool(understand_ratings(file, choices).having(*OF_PAIRS))


def verdicts_on_pairs(file: File, choices: Choices, design: Design, notes: list[str]) -> Iterator[Said]:
    ratings, own = ratings_from(understand_ratings(file, choices), "", choices)
    notes += own.file_notes
    asked = {scale.key for scale in design.tested}
    keys = {scale.key: scale.key for scale in own.tested if scale.key in asked}
    if own.preferences and design.preferences and own.preferences[0].key not in keys:
        keys[own.preferences[0].key] = design.preferences[0].key  # `winner` is the lead preference, whatever its name
    if not keys:
        raise InputError(f"{file.name} answers none of the raters' questions: {listed(sorted(asked), 12)}.")
    if others := [scale.label for scale in own.tested if scale.key not in keys]:
        notes.append(f"{file.name}: raters were not asked {listed(others, 12)}.")
    for rating in with_orders(ratings):
        for verdict in verdicts_in(rating, own):
            if verdict.key in keys:
                yield rating.rater, verdict._replace(key=keys[verdict.key])


def with_orders(ratings: list[Rating]) -> list[Rating]:
    """A pair that comes both ways round was judged in both orders, each with its `system_a` first."""
    ways = defaultdict(set)
    for one in ratings:
        ways[one.rater, one.dialogue, one.item].add((one.system_a, one.system_b))

    def has_both(one: Rating) -> bool:
        return (one.system_b, one.system_a) in ways[one.rater, one.dialogue, one.item]

    return [one._replace(left=A) if not one.left and has_both(one) else one for one in ratings]


def words(unit: Unit) -> str:
    systems = f"{unit.system_a} and {unit.system_b}" if unit.is_pair else unit.system_a
    item = f", item {unit.item!r}" if unit.item not in ("", unit.dialogue) else ""
    return f"{systems} in {unit.dialogue!r}{item}"


def nothing_matches(name: str, unmatched: list[Unit], known: Collection[Unit]) -> str:
    if not unmatched:
        return f"{name} has no answers."
    if not known:
        return f"There is nothing yet for {name} to be about. Try again once there are ratings."
    alike = [unit for unit in known if unit.is_pair == unmatched[0].is_pair] or list(known)
    return (
        f"No answer in {name} is about what raters were given. It has, for instance, {words(unmatched[0])}, and they "
        f"had {words(min(alike))}. Check the ids and the systems' names."
    )
