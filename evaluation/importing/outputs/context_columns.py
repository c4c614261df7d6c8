"""That the context is the right column, and that no part of it comes twice."""

import re
from collections.abc import Sequence
from itertools import permutations

from evaluation.importing.contexts import read_context
from evaluation.importing.conversations import mostly_conversations
from evaluation.importing.outputs.cells import holds_saved_lists
from evaluation.importing.outputs.peers import varies
from evaluation.importing.outputs.roles import (
    CONTEXTS,
    HISTORIES,
    OUTPUTS,
    QUESTION_FILES,
    RESPONSE,
    WITH_A_CONTEXT,
)
from evaluation.importing.profiles import Kind
from evaluation.importing.reading import IGNORE, TAG, Reading, one_of
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.words import has_word, is_about, is_like_a_context
from groundhog_common.errors import InputError
from groundhog_common.files import folded


def turn_texts(reading: Reading, column: str) -> list[list[str]]:
    """Of each row of the sample, with plain spaces."""
    are_lists = reading.roles.get(column) in CONTEXTS and holds_saved_lists(reading, column)

    def texts(cell: object) -> list[str]:
        try:
            context = read_context([(are_lists and isinstance(cell, str) and structure_in(cell)) or cell], "")
        except InputError:
            return [repr(cell)]
        return [" ".join(words) for words in context.words()] if context else []

    return list(map(texts, reading.sheet.sample(column)))


def lies_within(reading: Reading, inner: str, outer: str) -> bool:
    """A history does not hold the question just because the user once said the same."""
    first = -1 if folded(outer) in HISTORIES else 0
    rows = [both for both in zip(turn_texts(reading, inner), turn_texts(reading, outer), strict=True) if both[0]]
    return bool(rows) and all(" ".join(own) in " ".join(around[first * len(own) :]) for own, around in rows)


def guessed_contexts(reading: Reading) -> list[str]:
    """The columns that neither the user nor a layout has named as the context."""
    return [column for column in reading.having("context") if column not in reading.given]


def drop_copies(reading: Reading, readings: Sequence[Reading]) -> None:
    """Of a question and the prompt that was made from it, one is shown: the prompt, if it says more to all systems."""
    columns = guessed_contexts(reading)
    within = [(inner, outer) for inner, outer in permutations(columns, 2) if lies_within(reading, inner, outer)]
    for outer in dict.fromkeys(outer for _, outer in within):
        inners = [inner for inner, around in within if around == outer and reading.roles[inner] == "context"]
        if inners and reading.roles[outer] == "context":
            is_chat = any(len(turns) > 1 for turns in turn_texts(reading, outer))
            is_template = not is_chat and (varies(outer, readings) or adds_only_labels(reading, outer, inners))
            keeps_roles = reading.kind(outer) == Kind.TALK
            reading.roles |= dict.fromkeys([outer] if is_template and not keeps_roles else inners, IGNORE)


def adds_only_labels(reading: Reading, outer: str, inners: list[str]) -> bool:
    rests = set()
    for around, *parts in zip(*(turn_texts(reading, column) for column in (outer, *inners)), strict=True):
        rest = " ".join(around)
        for part in parts:
            rest = rest.replace(" ".join(part), "", 1)
        rests.add(re.sub(r"\w+:|\W", "", rest))
    return rests <= {""}


def drop_question_in_history(reading: Reading) -> None:
    """A history that was saved after the reply already ends with the question and that reply."""
    contexts, response = guessed_contexts(reading), reading.column(RESPONSE)
    histories = [column for column in contexts if folded(column) in HISTORIES]
    if response and len(contexts) == 2 and len(histories) == 1:
        (question,) = set(contexts) - set(histories)
        rows = zip(*(turn_texts(reading, column) for column in (histories[0], question, response)), strict=True)
        if all(len(asked + reply) == 2 and history[-2:] == asked + reply for history, asked, reply in rows):
            reading.roles[question] = IGNORE


def take_retrieved_as_grounding(reading: Reading, readings: Sequence[Reading]) -> None:
    """Beside a question, a `context` that differs from system to system is what each one retrieved."""
    contexts = guessed_contexts(reading)
    for column in (column for column in contexts if folded(column) == "context" and not reading.having("grounding")):
        if len(contexts) > 1 and not mostly_conversations(reading.sheet.filled(column)) and varies(column, readings):
            reading.roles[column] = "grounding"


def has_one_context(reading: Reading) -> bool:
    """Such as an instruction, which cannot be all that the replies answer."""
    rows = list(zip(*map(reading.sheet.sample, reading.having(*CONTEXTS)), strict=True))
    return len(rows) > 3 and len(set(map(repr, rows))) == 1


def ask_about_rivals(reading: Reading) -> None:
    """A `context` may be a fact sheet, with the dialogue itself under `source`."""
    contexts = reading.having(*CONTEXTS)
    if not contexts or reading.layout or not reading.given.isdisjoint(contexts):
        return
    is_constant = has_one_context(reading)
    for column in reading.free():
        is_named = is_like_a_context(column) or folded(column) == "text" or (is_constant and not is_about(column))
        if is_named and not reading.sheet.is_nested(column) and is_own_text(reading, column, contexts):
            ask_which_context(reading, column, contexts)
            return


def ask_which_context(reading: Reading, column: str, contexts: list[str]) -> None:
    kept, named = dict.fromkeys(contexts, "context"), " and ".join(contexts)
    answers = {f"it is {column}": {column: "context"}}
    if not reading.having("grounding"):
        if folded(contexts[0]) == "context" and len(contexts) == 1:
            answers = {f"it is {column}, with {named} as background": {column: "context", named: "grounding"}}
        else:
            answers[f"it is {named}, with {column} as background"] = kept | {column: "grounding"}
    answers |= {f"it is {named}": kept | {column: TAG}, "it is both": kept | {column: "context"}}
    reading.roles[column] = TAG
    reading.ask("Which column is the context that the replies answer?", [*contexts, column], answers)


def is_own_text(reading: Reading, column: str, contexts: list[str]) -> bool:
    """Whether it changes from item to item, and says something that the context does not."""
    if reading.kind(column) in (Kind.BLANK, Kind.NUMBERS, Kind.LABELS, Kind.WORDS):
        return False
    own, items = (set(map(repr, reading.sheet.sample(one))) for one in (column, contexts[-1]))
    return len(own) > len(items) / 2 and not any(lies_within(reading, column, context) for context in contexts)


def find_questions_file(readings: Sequence[Reading]) -> None:
    """Where no column's name says "context": the file that is named so, or the only one that names no system."""
    if len(readings) < 2 or any(reading.having(*WITH_A_CONTEXT) for reading in readings):
        return
    open_ones = [r for r in readings if r.having("id") and not r.having("system", *OUTPUTS)]
    named = [reading for reading in open_ones if has_word(reading.path.stem, QUESTION_FILES)]
    others_name_systems = all(reading.having("system") for reading in readings if reading not in open_ones)
    for reading in named or (open_ones if len(open_ones) == 1 and others_name_systems else []):
        texts = [column for column in reading.free() if reading.kind(column) == Kind.PROSE and not is_about(column)]
        if texts:
            reading.roles |= dict.fromkeys(texts, TAG) | {texts[0]: "context"}
        if len(texts) > 1:
            reading.ask("Which column is the context?", texts, one_of(texts, "context"))


def find_questions_by_turn(readings: Sequence[Reading]) -> None:
    """Where the answers are a list for each id, as MT-Bench's are, a list of questions is no one context."""
    answers = [(reading, column) for reading in readings for column in reading.having(RESPONSE)]
    if not any(isinstance(cell, list) for reading, column in answers for cell in reading.sheet.filled(column)):
        return
    for reading in readings:
        contexts = guessed_contexts(reading)
        if (
            len(contexts) == 1
            and not reading.having(*OUTPUTS)
            and all(map(is_questions, reading.sheet.filled(contexts[0])))
        ):
            reading.roles[contexts[0]] = "questions"


def is_questions(cell: object) -> bool:
    return isinstance(cell, list) and all(
        isinstance(one, str) or (isinstance(one, dict) and len(one) == 1) for one in cell
    )
