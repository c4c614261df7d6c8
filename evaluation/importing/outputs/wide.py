"""Which columns are systems, in a file that has a column for each."""

from collections.abc import Sequence

from evaluation.importing.outputs.replies import OFTEN_GOLD, ask_which, find_response, likeliest, named_like_replies
from evaluation.importing.outputs.roles import INDEX_NAMES, NAMES, RARER_NAMES, REPLY, RESPONSE, TURN_NAMES, Purpose
from evaluation.importing.profiles import TEXTS, Kind
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.words import is_about, is_like_a_context, is_like_a_system, is_plain_reply
from groundhog_common.files import folded

NEVER_A_SYSTEM = {
    *("split", "category", "topic", "source", "notes", "note", "comment", "comments", "remarks"),
    *(*NAMES["id"], *RARER_NAMES["id"], *INDEX_NAMES, *TURN_NAMES),
}


def find_systems(reading: Reading, readings: Sequence[Reading], purpose: Purpose) -> None:
    named = reading.having(REPLY)
    # A file need not give a whole pair where other files or runs give the rest.
    needed = 1 if purpose.per_task == 1 or len(readings) > 1 or purpose.has_runs else 2
    columns = possible_systems(reading)
    described = [column for column in columns if is_about(column) or is_like_a_context(column)]
    sure, unsure = sort_out(reading, [column for column in columns if column not in described], needed - len(named))
    texts = [column for column in described if reading.kind(column) in (Kind.PROSE, Kind.TALK)]
    # A context's name is asked about as that, unless the file would then have no system.
    unsure += [column for column in texts if is_about(column) or len(sure + named) < purpose.per_task <= needed]

    plain = [column for column in sure if is_plain_reply(column)]
    if not named and plain == sure and (plain or named_like_replies(reading)):
        return one_system_or_several(reading, readings, plain, unsure if needed == 2 else [], needed)
    if not named and not sure and len(readings) > 1:  # a file of questions
        return None
    others = len(sure) - len(plain) + len(named)
    for column in plain:
        if folded(column) in OFTEN_GOLD and others >= 2 and not reading.having("reference"):
            reading.roles[column] = "reference"
            sure.remove(column)
        elif folded(column) in OFTEN_GOLD or (folded(column) == "output" and others >= 2):
            unsure.append(column)
            sure.remove(column)
    reading.roles |= dict.fromkeys(sure, REPLY)
    for column in unsure:
        ask_if_system(reading, column)
    return None


def possible_systems(reading: Reading) -> list[str]:
    sheet = reading.sheet
    columns = [c for c in reading.free() if not sheet.is_nested(c) and folded(c) not in NEVER_A_SYSTEM]
    columns = [column for column in columns if reading.kind(column) != Kind.NESTED or is_like_a_system(column)]
    return [
        c for c in columns if reading.kind(c) != Kind.BLANK or any(isinstance(cell, str) for cell in sheet.sample(c))
    ]


def sort_out(reading: Reading, columns: list[str], needed: int) -> tuple[list[str], list[str]]:
    """Those that are surely systems, and those that may be. The rest are numbers and labels."""
    kinds = {column: reading.kind(column) for column in columns}
    unsure = [column for column in columns if kinds[column] == Kind.NESTED]
    columns = [column for column in columns if column not in unsure]
    familiar = [column for column in columns if is_like_a_system(column)]
    texts = [c for c in columns if kinds[c] in (Kind.PROSE, Kind.TALK) or (kinds[c] in TEXTS and c in familiar)]
    if len(columns) <= 2 and (len(texts) != 1 or familiar == columns) and (needed == 2 or familiar == columns or texts):
        sure = columns
    elif texts and len(texts) >= needed:
        familiar_texts = [column for column in texts if column in familiar]
        sure = familiar_texts if len(familiar_texts) >= 2 else texts
    elif len(familiar) >= max(needed, 1):
        sure = familiar
    elif len({kinds[column] for column in columns}) == 1 and kinds[columns[0]] in (Kind.WORDS, Kind.SAME_SENTENCES):
        sure = columns
    else:
        return texts, unsure + [column for column in columns if column not in texts and needed == 2]

    def may_be_one(column: str) -> bool:
        if kinds[column] == Kind.WORDS:
            return column in familiar or all(str(cell).isalpha() for cell in reading.sheet.filled(column))
        return kinds[column] in TEXTS or (column in familiar and kinds[column] != Kind.BLANK)

    return sure, unsure + [column for column in columns if column not in sure and may_be_one(column)]


def one_system_or_several(
    reading: Reading, readings: Sequence[Reading], plain: list[str], unsure: list[str], needed: int
) -> None:
    """Of a file whose replies are under names such as `response`."""
    if len(plain) > 1 and needed == 2:
        reading.roles[likeliest(reading, plain, readings)[0]] = RESPONSE
        ask_which(reading, plain)
    elif plain and (rivals := [column for column in unsure if not is_about(column)]):
        reading.roles[plain[0]] = RESPONSE
        for column in rivals:
            ask_if_system(reading, column, plain)
    else:
        find_response(reading, readings)


def ask_if_system(reading: Reading, column: str, others: Sequence[str] = ()) -> None:
    entries = [
        one for one in reading.free() if reading.sheet.is_inside(one, column) and reading.kind(one) != Kind.NESTED
    ]
    reading.roles[column] = TAG
    # Replies that are named are the only ones, so this answer names them all.
    systems = dict.fromkeys([*others, *reading.having(REPLY)], REPLY)
    answers = {"it is no system": {column: TAG}}
    if entries:
        answers["its first entry is a system's reply"] = systems | {entries[0]: REPLY}
    else:
        answers["it is a system"] = systems | {column: REPLY}
    if is_plain_reply(column) and not reading.having("reference"):
        answers["it is the gold answer"] = {column: "reference"}
    reading.ask(f"Is {column} a system, whose replies are to be rated?", [column], answers)
