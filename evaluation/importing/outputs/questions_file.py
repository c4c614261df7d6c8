"""Whether one of several files has the questions and their gold answers, or is a system's."""

from collections.abc import Sequence

from evaluation.importing.outputs.replies import OFTEN_GOLD, is_one_systems
from evaluation.importing.outputs.roles import QUESTION_FILES, REPLY, RESPONSE, has_contexts
from evaluation.importing.outputs.wide import ask_if_system, possible_systems, sort_out
from evaluation.importing.profiles import TEXTS
from evaluation.importing.reading import Reading
from evaluation.importing.words import has_word, is_gold, is_like_a_system, is_plain_reply, words_of
from groundhog_common.files import folded

POSSIBLE_NAMES = {*QUESTION_FILES, "data", "dataset", "test", "dev", "valid", "validation"}


def settle_questions_file(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Whether it is the file of questions, or has been asked about as that."""
    if len(readings) == 1 or reading.having("system", REPLY) or not has_contexts(reading):
        return False
    columns, _ = sort_out(reading, possible_systems(reading), 1)
    plain = [column for column in columns if is_plain_reply(column)]
    rivals = [column for column in columns if column not in plain and is_like_a_system(column)]
    texts = [column for column in columns if column in plain or column in rivals or reading.kind(column) in TEXTS]
    is_source, is_named = not all(map(has_contexts, readings)), is_named_like_questions(reading, readings)
    if not (is_source or plain) or (rivals and not (is_named and plain)):
        return False

    if is_surely_questions(reading, is_source, is_named):
        take_as_reference(reading, plain[:1])
        for column in rivals:
            ask_if_system(reading, column)
        return True

    # Any one of these signs is common in a system's file too.
    is_unlike_others = not is_one_systems(reading, [one for one in readings if not one.sheet.is_lines])
    if is_source + is_named + is_unlike_others < 2 or (len(texts) > 1 and not is_named):
        return False
    if is_unlike_others and is_named and has_bare_name(reading):
        take_as_reference(reading, [column for column in plain if folded(column) in OFTEN_GOLD][:1])
    for column in (one for one in texts if one not in reading.roles):
        if column in plain and not reading.having("reference", RESPONSE):
            ask_if_gold(reading, column)
        else:
            ask_if_system(reading, column)
    return bool(texts) or is_unlike_others


def is_surely_questions(reading: Reading, is_source: bool, is_named: bool) -> bool:
    """`is_source` if it has contexts that another file lacks, and `is_named` if it is named like questions."""
    name = reading.path.stem
    if is_source:
        return has_word(name, ("question", "questions", "prompts")) or is_gold(name)
    return is_named and has_bare_name(reading) and has_word(name, ("question", "questions"))


def has_bare_name(reading: Reading) -> bool:
    """Like `test` or `test_data`, with no word that could be a system's name."""
    return has_word(reading.path.stem, POSSIBLE_NAMES) and POSSIBLE_NAMES.issuperset(words_of(reading.path.stem))


def is_named_like_questions(reading: Reading, readings: Sequence[Reading]) -> bool:
    """In a way that is its own: `hred_test` beside `ours_test` is not, nor is `hred/test` beside `ours/test`."""
    name, others = reading.path.stem, [other.path.stem for other in readings if other is not reading]
    if has_bare_name(reading):
        return name not in others
    shared = {word for other in others for word in words_of(other)}
    return has_word(name, POSSIBLE_NAMES - shared) and not is_like_a_system(name)


def take_as_reference(reading: Reading, columns: list[str]) -> None:
    if not reading.having("reference"):
        reading.roles |= dict.fromkeys(columns, "reference")


def ask_if_gold(reading: Reading, column: str) -> None:
    reading.roles[column] = RESPONSE
    answers = {
        "it has the gold answers": {column: "reference"},
        "it is a system's file, and these are its replies": {column: RESPONSE},
    }
    reading.ask(f"Is this the file of questions, so that {column} is not to be rated?", [column], answers)
