"""Which columns are systems, in a file that has a column for each."""

from collections.abc import Sequence

from evaluation.importing.families import families_of
from evaluation.importing.outputs.context_columns import has_one_context
from evaluation.importing.outputs.peers import varies
from evaluation.importing.outputs.replies import OFTEN_GOLD, ask_which, find_response, named_like_replies
from evaluation.importing.outputs.roles import (
    ID_NAMES,
    INDEX_NAMES,
    REPLY,
    RESPONSE,
    TURN_NAMES,
    Purpose,
)
from evaluation.importing.profiles import TEXTS, Kind, are_names, mostly
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.tables.sheet import not_blank
from evaluation.importing.words import (
    GOLD_WORDS,
    has_word,
    is_a_variant,
    is_about,
    is_like_a_context,
    is_like_a_model,
    is_like_a_system,
    is_plain_reply,
    is_plain_words,
)
from groundhog_common.files import folded
from groundhog_common.text import listed

NEVER_A_SYSTEM = {
    *("split", "category", "topic", "source", "notes", "note", "comment", "comments", "remarks"),
    *(*ID_NAMES, *INDEX_NAMES, *TURN_NAMES),
}
OFTEN_GIVEN = ("summary", "highlights", "translation", "text", "content", "caption")
NAMING_WORDS = ("name", "system", "sys", "model", "method", "bot", "variant", "approach")
SHORT = (Kind.NUMBERS, Kind.LABELS)


def find_systems(reading: Reading, readings: Sequence[Reading], purpose: Purpose) -> None:
    named = reading.having(REPLY)
    # A file need not give a whole pair where other files or runs give the rest.
    needed = 1 if purpose.per_task == 1 or len(readings) > 1 or purpose.has_runs else 2
    columns = possible_systems(reading)
    sure, unsure = sort_out(reading, columns, needed - len(named))
    odd = [column for column in sure if stands_out(reading, column, readings)]
    golds = [column for column in sure if has_word(column, (*GOLD_WORDS, "true")) and not is_like_a_model(column)]
    doubted = {*golds, *(odd if len(sure + named) - len(odd) >= needed else ())}
    sure, unsure = [one for one in sure if one not in doubted], unsure + [one for one in sure if one in doubted]

    plain = [column for column in sure if is_plain_reply(column)]
    familiar = named + [column for column in sure if column not in plain and is_like_a_system(column)]
    rivals = [column for column in sure if column not in plain]
    if not familiar and len(rivals) < 2 and (plain or (not sure and named_like_replies(reading))):
        rivals += [one for one in unsure if needed == 2 and not is_about(one) and reading.kind(one) not in SHORT]
        find_one_system(reading, readings, plain, rivals, needed)
        return

    others = len(sure) - len(plain) + len(named)
    for column in plain:
        if folded(column) in OFTEN_GOLD and others >= 2 and not reading.having("reference"):
            reading.roles[column] = "reference"
        elif folded(column) in OFTEN_GOLD or (folded(column) != RESPONSE and others >= 2):
            unsure.append(column)
    reading.roles |= {column: REPLY for column in sure if column not in unsure and column not in reading.roles}
    for column in unsure:
        ask_if_system(reading, column)
    if short := [one for one in columns if one not in reading.roles and not is_described(one)]:
        reading.sheet.notes.append(f"{reading.sheet.name}: taken for tags, not for systems: {listed(short, 10)}.")


def stands_out(reading: Reading, column: str, readings: Sequence[Reading]) -> bool:
    """As notes do, a further prompt, a gold text, or the real input beside an instruction that is always the same."""
    if has_word(column, ("prompt", "query", "context", "input", "question", "follow")) or folded(column) in OFTEN_GIVEN:
        return True
    if is_like_a_system(column):
        return is_plain_reply(column) and varies(column, readings) is False
    cells = reading.sheet.sample(column)
    return len(not_blank(cells)) < len(cells) / 2 or has_one_context(reading)


def is_described(column: str) -> bool:
    return is_about(column) or is_like_a_context(column)


def possible_systems(reading: Reading) -> list[str]:
    sheet, columns = reading.sheet, []
    for column in reading.free():
        kind = reading.kind(column)
        is_null = kind == Kind.BLANK and not any(isinstance(cell, str) for cell in sheet.sample(column))
        is_other_data = sheet.is_nested(column) or (kind == Kind.NESTED and not is_like_a_system(column))
        if not is_null and not is_other_data and folded(column) not in NEVER_A_SYSTEM:
            columns.append(column)
    return columns


def sort_out(reading: Reading, columns: list[str], needed: int) -> tuple[list[str], list[str]]:
    """Those that are surely systems, and those that may be. The rest are numbers and labels."""
    lists = [column for column in columns if reading.kind(column) == Kind.NESTED]
    columns = [column for column in columns if column not in lists]
    if len(columns) == 2 == needed and all(is_a_variant(c) and reading.kind(c) != Kind.NUMBERS for c in columns):
        return columns, lists
    sure = sure_systems(reading, [column for column in columns if not is_described(column)], needed)
    is_short_of_systems = needed == 2 and len(sure) < 2
    unsure = [one for one in columns if one not in sure and (is_short_of_systems or may_be_a_system(reading, one))]
    return sure, lists + unsure


def sure_systems(reading: Reading, columns: list[str], needed: int) -> list[str]:
    kinds = {column: reading.kind(column) for column in columns}
    familiar = [column for column in columns if is_like_a_system(column)]
    texts = [c for c in columns if kinds[c] in (Kind.PROSE, Kind.TALK) or (kinds[c] in TEXTS and c in familiar)]
    if len(columns) == 2 == needed:
        # These two are the pair, unless one has texts and the other is plainly something else.
        odd = [column for column in columns if kinds[column] in SHORT and column not in familiar]
        return texts if texts and odd else columns
    if texts and len(texts) >= needed:
        if sum(len(column) > 1 for column in texts if column in familiar) >= 2:  # then `abstract` stands out
            return [column for column in texts if column in familiar or not is_plain_words(column)]
        return texts
    if len(familiar) >= max(needed, 1):
        return familiar
    are_alike = len(set(kinds.values())) == 1 and kinds[columns[0]] in (Kind.WORDS, Kind.SAME_SENTENCES)
    return columns if are_alike else texts


def may_be_a_system(reading: Reading, column: str) -> bool:
    """Of a column beside others that surely are. It may be one that answers in a word, or always alike."""
    kind, cells = reading.kind(column), list(map(str, reading.sheet.filled(column)))
    if is_like_a_context(column) and not is_about(column):  # it is asked about as that
        return False
    if is_about(column):  # as `qwen3-thinking` is, by one word
        is_named_so = bool(families_of(column)) or has_word(column, ("ours", "baseline"))
        return kind in (Kind.PROSE, Kind.TALK) or (is_named_so and kind not in (Kind.NUMBERS, Kind.BLANK))
    if kind == Kind.WORDS:
        return is_like_a_system(column) or all(map(str.isalpha, cells))
    if kind == Kind.NUMBERS:
        return is_like_a_system(column) and not mostly(["." in cell for cell in cells])
    if kind == Kind.LABELS:
        return is_like_a_system(column) or any(len(cell.split()) > 3 for cell in cells)
    return kind in TEXTS or is_like_a_model(column)


def find_one_system(
    reading: Reading, readings: Sequence[Reading], plain: list[str], rivals: list[str], needed: int
) -> None:
    """Of a file whose replies are under names such as `response`. `rivals` may be further systems."""
    if len(plain) > 1 and needed == 2:
        reading.roles[plain[0]] = RESPONSE
        ask_which(reading, plain)
        return
    find_response(reading, readings)
    for column in rivals:
        if column not in reading.roles and column not in reading.in_doubt:
            ask_if_system(reading, column, reading.having(RESPONSE))


def ask_if_system(reading: Reading, column: str, others: Sequence[str] = ()) -> None:
    inside = [one for one in reading.free() if reading.sheet.is_inside(one, column)]
    entries = [one for one in inside if reading.kind(one) != Kind.NESTED]
    reading.roles[column] = TAG
    # Replies that are named are the only ones, so this answer names them all.
    systems = dict.fromkeys([*others, *reading.having(REPLY)], REPLY)
    answers = {"it is no system": {column: TAG}}
    if entries:
        answers["its first entry is a system's reply"] = systems | {column: IGNORE, entries[0]: REPLY}
    else:
        answers["it is a system"] = systems | {column: REPLY}
    if len(systems) == 1 and has_word(column, NAMING_WORDS) and are_names(reading.sheet.filled(column)):
        (replies,) = systems
        answers[f"it names the system of each row's {replies}"] = {column: "system", replies: RESPONSE}
    if not entries and not is_about(column) and reading.kind(column) in TEXTS:
        if not is_plain_reply(column) and not has_word(column, GOLD_WORDS):
            answers["it is part of the context"] = dict.fromkeys([*reading.having("context"), column], "context")
        if not reading.having("reference"):
            answers["it is the gold answer"] = {column: "reference"}
    reading.ask(f"Is {column} a system, whose replies are to be rated?", [column], answers)
