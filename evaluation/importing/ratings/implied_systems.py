"""The two systems of a ratings file that has no columns for their names."""

from evaluation.importing.choices import Choices, Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.profiles import two_names
from evaluation.importing.ratings.roles import OF_PAIRS
from evaluation.importing.ratings.winners import meaning_of, plain, settings_for
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.words import is_like_a_system, last_name
from groundhog_common.files import folded

VERDICT_WORDS = ("win", "wins", "won", "lose", "loses", "loss", "lost", "yes", "no", "better", "worse")


def implied_systems(reading: Reading, choices: Choices) -> list[str]:
    """Those whose replies its columns hold, or the only two that ever win. Otherwise none."""
    if not reading.having(*OF_PAIRS) or reading.having("system_a", "system_b", "systems"):
        return []
    replies = reading.having("response_a") + reading.having("response_b")
    if len(replies) == 2 and reading.chosen.issuperset(replies):
        return [last_name(column) for column in replies]
    names, columns = two_that_win(reading), set(map(folded, reading.sheet.columns))
    told = {plain(value): meaning for value, meaning in choices.by_name("winner", reading.sheet.name).items()}
    by_side = {told.get(plain(name)): name for name in names}
    if by_side.keys() == {"a", "b"}:
        return [by_side["a"], by_side["b"]]
    are_familiar = all(is_like_a_system(name) or folded(name) in columns for name in names)
    if names and are_familiar and not has_sides(reading):
        return names
    if answers := possible_answers(reading, names, replies):
        raise Unsure(
            [Doubt(reading.sheet.name, "It has no column system_a. Which two systems were compared?", answers)]
        )
    return []


def has_sides(reading: Reading) -> bool:
    """Whether it matters which system is A."""
    return bool(reading.having("response_a", "score_a"))


def two_that_win(reading: Reading) -> list[str]:
    cells = (cell for column in reading.having("winner") for cell in reading.sheet.values(column))
    winners = {str(cell).strip() for cell in cells if cell}
    names = sorted(name for name in winners if not meaning_of(plain(name)) and not plain(name).isdecimal())
    are_verdicts = any(folded(name) in VERDICT_WORDS for name in names)
    return names if len(names) == 2 and len(winners) <= 3 and not are_verdicts else []


def possible_answers(reading: Reading, names: list[str], replies: list[str]) -> list[Answer]:
    orders = [names] if names else []
    if names and has_sides(reading):
        orders.append(names[::-1])
    answers = [Answer(f"system A is {a}, and B is {b}", settings_for([(a, "a"), (b, "b")])) for a, b in orders]
    if len(replies) == 2:
        a, b = replies
        settings = (Setting("column", "response_a", a), Setting("column", "response_b", b))
        answers.append(Answer(f"{a} is always one system's, and {b} the other's", settings))
    both = [c for c in reading.having(TAG) if all(two_names(str(cell)) for cell in reading.sheet.filled(c))]
    return answers + [Answer(f"{column} names both", (Setting("column", "systems", column),)) for column in both[:4]]
