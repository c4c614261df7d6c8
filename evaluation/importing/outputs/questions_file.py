"""Whether one of several files has the questions and their gold answers, or is a system's."""

from collections.abc import Sequence

from evaluation.importing.outputs.context_columns import QUESTION_FILES
from evaluation.importing.outputs.replies import OFTEN_GOLD, is_one_systems
from evaluation.importing.outputs.roles import CONTEXTS, REPLY, RESPONSE
from evaluation.importing.outputs.wide import ask_if_system, possible_systems, sort_out
from evaluation.importing.profiles import TEXTS
from evaluation.importing.reading import Reading
from evaluation.importing.words import has_word, is_gold, is_like_a_system, is_plain_reply, words_of
from groundhog_common.files import folded

SURE_NAMES = ("question", "questions", "prompts")
POSSIBLE_NAMES = {*QUESTION_FILES, "data", "dataset", "test", "dev", "valid", "validation"}


def settle_questions_file(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Whether it is the file of questions, or has been asked about as that."""
    if len(readings) == 1 or reading.having("system", REPLY) or not has_contexts(reading):
        return False
    columns, _ = sort_out(reading, possible_systems(reading), 1)
    plain = [column for column in columns if is_plain_reply(column)]
    texts = [column for column in columns if column in plain or reading.kind(column) in TEXTS]
    is_source = not all(map(has_contexts, readings))
    if any(is_like_a_system(column) for column in columns if column not in plain) or not (is_source or plain):
        return False

    is_like_others = is_one_systems(reading, [one for one in readings if not one.sheet.is_lines])
    has_only_gold = not is_like_others and all(folded(column) in OFTEN_GOLD for column in texts)
    if is_surely_questions(reading, readings, is_source=is_source, has_only_gold=has_only_gold):
        if not reading.having("reference"):
            reading.roles |= dict.fromkeys(plain[:1], "reference")
        return True

    # Any one of these signs is common in a system's file too.
    signs = (is_source, not is_like_others, is_named_like_questions(reading, readings))
    if sum(signs) < 2 or len(texts) > 1 or (is_like_others and not texts):
        return False
    for column in texts:
        (ask_if_gold if column in plain else ask_if_system)(reading, column)
    return True


def has_contexts(reading: Reading) -> bool:
    return bool(reading.having("questions", *CONTEXTS))


def is_surely_questions(reading: Reading, readings: Sequence[Reading], *, is_source: bool, has_only_gold: bool) -> bool:
    """`is_source` if some other file has no contexts of its own."""
    name = reading.path.stem
    if is_source and (has_word(name, SURE_NAMES) or is_gold(name)):
        return True
    says_nothing_else = POSSIBLE_NAMES.issuperset(words_of(name)) and is_named_like_questions(reading, readings)
    return says_nothing_else and (has_only_gold or has_word(name, SURE_NAMES))


def is_named_like_questions(reading: Reading, readings: Sequence[Reading]) -> bool:
    """By a word that is its own: `hred_test` beside `ours_test` is not."""
    others = {word for other in readings if other is not reading for word in words_of(other.path.stem)}
    return has_word(reading.path.stem, POSSIBLE_NAMES - others) and not is_like_a_system(reading.path.stem)


def ask_if_gold(reading: Reading, column: str) -> None:
    reading.roles[column] = RESPONSE
    answers = {
        "it has the gold answers": {column: "ignore" if reading.having("reference") else "reference"},
        f"{reading.path.stem} is a system, and these are its replies": {column: RESPONSE},
    }
    reading.ask(f"Is this the file of questions, so that {column} is not to be rated?", [column], answers)
