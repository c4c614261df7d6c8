"""A file with a row for each verdict on a pair, in any layout of a ratings file."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from evaluation.importing.choices import Choices
from evaluation.importing.judges.columns import Said, ask_about_repeats, check_range
from evaluation.importing.ratings.missing_roles import is_a_verdict
from evaluation.importing.ratings.read import ratings_from
from evaluation.importing.ratings.roles import NAMES, OF_PAIRS, VERDICTS
from evaluation.importing.ratings.stated_design import COLUMN
from evaluation.importing.ratings.understand import understand_ratings
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.tables.sheet import Sheet
from evaluation.stats.design import Design
from evaluation.stats.records import A, B, Rating
from evaluation.stats.verdicts import verdicts_in
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import listed

BOTH_GAMES = ["g1_winner", "g2_winner"]  # MT-Bench's two orders


def read_as_verdicts(file: File, sheet: Sheet, choices: Choices) -> Reading | None:
    """None for a file of scores."""
    named = {*map(folded, sheet.columns), *choices.by_name("column", sheet.name).values()}
    if not named.isdisjoint(NAMES["system"]) and named.isdisjoint((*OF_PAIRS, *NAMES["winner"])):
        return None
    reading = understand_ratings(file, choices)
    only_scores = not reading.having(*VERDICTS) and ({"score_a", "score_b"} <= named or {"score_1", "score_2"} <= named)
    return reading if reading.having(*OF_PAIRS) and not only_scores else None


def verdicts_in_file(file: str, reading: Reading, choices: Choices, design: Design, notes: list[str]) -> Iterator[Said]:
    unread = [column for column in reading.having(TAG) if column not in reading.given]
    if not reading.doubts:
        about = ("dialogue", "item", "rater", "system_a", "system_b", "systems", "left_system", "right_system")
        ask_about_repeats(reading.sheet, reading.having(*about), unread)
    if others := list(filter(is_a_verdict, unread)):
        notes.append(f"{file}: not read as verdicts: {listed(others, 12)}.")
    if reading.having("winner") == BOTH_GAMES:
        for unused, left in zip(reversed(BOTH_GAMES), (A, B), strict=True):
            yield from said_in(replace(reading, roles=reading.roles | {unused: IGNORE}), choices, design, notes, left)
    elif names_sides(reading):
        notes.append(f"{file}: its winners are sides, so each row's first system is taken to have been shown first.")
        yield from said_in(reading, choices, design, notes, A)
    else:
        yield from said_in(reading, choices, design, notes, 0)


def names_sides(reading: Reading) -> bool:
    """Whether winners are given as the first or the second, and never by name. Then the file has the judge's order."""
    winners, systems = reading.having("winner"), reading.having("system_a", "system_b")
    names = {name for column in systems for name in reading.sheet.caseless(column)}
    if len(winners) != 1 or not names or reading.having("left_system", "right_system"):
        return False
    values = set(reading.sheet.caseless(winners[0]))
    # "tie (inconsistent)" is what MT-Bench calls two orders that disagree, so each row is of both.
    return names.isdisjoint(values) and not any("inconsistent" in value for value in values)


def said_in(reading: Reading, choices: Choices, design: Design, notes: list[str], left: int) -> Iterator[Said]:
    ratings, own = ratings_from(reading, "", choices)
    notes += [note for note in own.file_notes if "with no winner" not in note]
    keys = shared_keys(reading.sheet.name, own, design, notes)
    skipped = without_a_winner(reading, choices, ratings)
    # In an export whose answers were replaced, the sides are those that raters saw.
    is_export = reading.sheet.has(COLUMN)
    every = [one._replace(left=0 if is_export else one.left or left) for one in (*ratings, *skipped)]
    measures = {scale.key: scale.measure for scale in design.scales}
    for place, rating in enumerate(with_orders(every)):
        for verdict in verdicts_in(rating, own):
            if verdict.key in keys:
                check_range(reading.sheet.name, verdict.value, measures.get(verdict.key))
                value = math.nan if place >= len(ratings) and verdict.unit.is_pair else verdict.value
                yield rating.rater, verdict._replace(key=keys[verdict.key], value=value)


def shared_keys(file: str, own: Design, design: Design, notes: list[str]) -> dict[str, str]:
    """The raters' key for each of the file's."""
    asked = {(scale.key, scale.measure.type == "preference") for scale in design.tested}
    keys = {one.key: one.key for one in own.tested if (one.key, one.measure.type == "preference") in asked}
    if own.preferences and design.preferences and own.preferences[0].key not in keys:
        keys[own.preferences[0].key] = design.preferences[0].key  # `winner` is the lead preference, whatever its name
    if not keys:
        raise InputError(f"{file} answers none of the raters' questions: {listed(sorted(dict(asked)), 12)}.")
    if others := [scale.label for scale in own.tested if scale.key not in keys]:
        notes.append(f"{file}: raters were not asked {listed(others, 12)}.")
    return keys


def without_a_winner(reading: Reading, choices: Choices, kept: list[Rating]) -> list[Rating]:
    """The rows that were to be left out. Of a judge, they are answers that could not be read."""
    as_ties = [one._replace(value="equal") if one[:2] == ("winner", "skip") else one for one in choices.settings]
    if as_ties == list(choices.settings):
        return []
    every, _ = ratings_from(reading, "", replace(choices, settings=tuple(as_ties)))
    remaining, skipped = Counter(map(which, kept)), []
    for rating in every:
        remaining[which(rating)] -= 1
        if remaining[which(rating)] < 0:
            skipped.append(rating)
    return skipped


def which(rating: Rating) -> tuple[object, ...]:
    return rating.rater, rating.dialogue, rating.item, rating.system_a, rating.system_b, rating.left, rating.preference


def with_orders(ratings: list[Rating]) -> list[Rating]:
    """A pair that comes both ways round was judged in both orders, each with its `system_a` first."""
    ways = defaultdict(set)
    for one in ratings:
        ways[one.rater, one.dialogue, one.item].add((one.system_a, one.system_b))

    def has_both(one: Rating) -> bool:
        return (one.system_b, one.system_a) in ways[one.rater, one.dialogue, one.item]

    return [one._replace(left=A) if not one.left and has_both(one) else one for one in ratings]
