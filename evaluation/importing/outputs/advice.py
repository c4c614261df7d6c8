"""A guess at a file whose names say too little. It is put to the user, and never applied unasked."""

from evaluation.importing.conversations import mostly_conversations
from evaluation.importing.outputs.roles import (
    CHAT,
    CONTEXTS,
    CONVERSATION,
    INDEX_NAMES,
    OF_PAIRS,
    OUTPUTS,
    REPLY,
    RESPONSE,
    Purpose,
)
from evaluation.importing.profiles import TEXTS, Kind, are_names, is_prose
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.tables.sheet import ROW_NUMBER
from evaluation.importing.words import is_about, is_like_a_context, is_like_a_system, is_plain_reply, last_name
from groundhog_common.files import folded

GUESS = "this guess is right"


def ask_about_shape(reading: Reading, purpose: Purpose, has_context: bool) -> None:
    """Where nothing is named as the context, or where an item has several rows and nothing is named as the system."""
    is_apart = not reading.having("id", "dialogue", *CONTEXTS) and not reading.having(CHAT, CONVERSATION)
    context = guessed_context(reading) if is_apart or not has_context else None
    guess = {context: "context"} if context else {}
    keys = reading.having("id", "turn") if reading.having("id") else [*reading.having("dialogue", *CONTEXTS), *guess]
    system = guessed_system(reading, keys, context)
    if not context and not system:
        return
    if system:
        guess[system] = "system"
    if (system or reading.having("system")) and not reading.having(*OUTPUTS):
        replies = [column for column in texts_of(reading) if column not in guess]
        guess |= dict.fromkeys([c for c in replies if is_plain_reply(last_name(c))][:1] or replies[-1:], RESPONSE)
    if context and not reading.having("id"):
        guess |= dict.fromkeys(guessed_ids(reading, context)[:1], "id")

    answers = {}
    if context and purpose.per_task == 1 and reading.having("id"):
        answers["there is no context"] = {context: TAG if system or reading.having("system", RESPONSE) else REPLY}
    if system and not context and len(texts_of(reading)) > 1:
        answers["each row is an item of its own"] = {ROW_NUMBER: "id"}
    said = ", ".join(f"{column} the {role}" for column, role in guess.items())
    reading.ask(f"Its names do not say what its columns are. A guess: {said}.", list(guess), answers | {GUESS: guess})
    reading.roles |= guess


def texts_of(reading: Reading) -> list[str]:
    free = [c for c in reading.free() if reading.kind(c) not in (Kind.BLANK, Kind.NUMBERS) and not is_about(c)]
    prose = [c for c in free if reading.kind(c) != Kind.NESTED and is_prose(list(map(str, reading.sheet.filled(c))))]
    return [column for column in prose if reading.kind(column) in TEXTS or not is_a_label(reading, column)]


def is_a_label(reading: Reading, column: str) -> bool:
    return reading.kind(column) == Kind.LABELS and reading.sheet.distinct_filled(column) == 1


def guessed_context(reading: Reading) -> str | None:
    texts = texts_of(reading)
    named = [c for c in reading.free() if is_like_a_context(last_name(c)) and reading.kind(c) in (*TEXTS, Kind.NESTED)]
    if not named and all(mostly_conversations(reading.sheet.filled(column)) for column in texts):
        return None
    unknown = [column for column in texts if not is_like_a_system(last_name(column))]
    context = next(iter(named or unknown), None)
    could_answer = [c for c in reading.free() if c != context and (c in texts or is_like_a_system(last_name(c)))]
    return context if could_answer or reading.having(*OUTPUTS) else None


def guessed_system(reading: Reading, keys: list[str], context: str | None) -> str | None:
    """A system has several rows, and no two of them are for the same item."""
    sheet, rows = reading.sheet, len(reading.sheet.rows)
    if not keys or reading.having("system", REPLY, *OF_PAIRS) or sheet.distinct(*keys) > rows / 1.5:
        return None
    labels = [c for c in reading.free() if c != context and not is_about(c) and are_names(sheet.filled(c))]
    labels.sort(key=lambda column: reading.kind(column) == Kind.NUMBERS)
    return next((c for c in labels if sheet.distinct(c) < sheet.distinct(c, *keys) == rows), None)


def guessed_ids(reading: Reading, context: str) -> list[str]:
    sheet = reading.sheet
    before, texts = sheet.columns[: sheet.columns.index(context)], texts_of(reading)
    free = [c for c in reading.free() if c in before and c not in texts and folded(c) not in INDEX_NAMES]
    contexts = sheet.distinct(context)
    return [c for c in free if sheet.distinct(c) == contexts == sheet.distinct(c, context)]
