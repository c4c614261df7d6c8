"""The one column that has the replies, where a row or a whole file is one system's."""

from collections.abc import Sequence

from evaluation.importing.conversations import mostly_conversations
from evaluation.importing.outputs.peers import varies
from evaluation.importing.outputs.roles import CONTEXTS, CONVERSATION, NAMES, REPLY, RESPONSE
from evaluation.importing.profiles import TEXTS, Kind, is_prose
from evaluation.importing.reading import TAG, Reading
from evaluation.importing.words import REPLY_WORDS, has_word, is_about, is_like_a_context, is_plain_reply, last_name
from groundhog_common.files import folded

ANY_TEXT = ("text", "content", "utterance", "message")
OFTEN_GOLD = ("answer", "answers")
MOST_OFFERED = 8


def is_one_systems(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Whether another file has other texts for the same items, under the same name."""
    if len(readings) == 1 or reading.having(REPLY):
        return False
    texts = [column for column in reading.free() if reading.kind(column) in TEXTS or is_plain_reply(last_name(column))]
    return any(varies(column, readings) for column in texts if not is_about(column))


def find_response(reading: Reading, readings: Sequence[Reading]) -> None:
    named = named_like_replies(reading)
    others = unknown_texts(reading, named)
    if not named:
        settle_unnamed(reading, others, [], has_others=len(readings) > 1)
        return
    # What all systems have alike is no system's reply, if anything else could be.
    own = [column for column in named if varies(column, readings) is not False] if named[1:] or others else named
    if not own and (differing := [column for column in others if varies(column, readings)]):
        settle_unnamed(reading, differing, named, has_others=len(readings) > 1)
        return
    likely = likeliest(reading, own or named, readings)
    reading.roles[likely[0]] = RESPONSE
    if len(likely) > 1:
        ask_which(reading, likely)
    golds = [column for column in named if column not in likely and is_gold_here(column, readings)]
    if golds and not reading.having("reference"):
        reading.roles[golds[0]] = "reference"


def named_like_replies(reading: Reading) -> list[str]:
    def fits(column: str) -> bool:
        kind, name = reading.kind(column), last_name(column)
        if folded(column) in NAMES[RESPONSE] and kind != Kind.NESTED:
            return True
        if kind in (Kind.BLANK, Kind.NESTED) or is_about(column):
            return False
        return is_plain_reply(name) or (has_word(name, REPLY_WORDS) and kind in TEXTS)

    found = list(filter(fits, reading.free()))
    return [column for column in found if not reading.sheet.is_nested(column)] or found


def unknown_texts(reading: Reading, named: list[str]) -> list[str]:
    def fits(column: str) -> bool:
        if column in named or is_about(column):
            return False
        if is_like_a_context(last_name(column)) and folded(column) not in ANY_TEXT:
            return False
        kind = reading.kind(column)
        return kind in TEXTS or (
            kind == Kind.LABELS and not named and is_prose(list(map(str, reading.sheet.filled(column))))
        )

    return list(filter(fits, reading.free()))


def is_gold_here(column: str, readings: Sequence[Reading]) -> bool:
    differs = varies(column, readings)
    return is_plain_reply(last_name(column)) and (
        differs is False or (differs is None and folded(column) in OFTEN_GOLD)
    )


def likeliest(reading: Reading, columns: list[str], readings: Sequence[Reading]) -> list[str]:
    """Without blank ones, copies, bare labels beside a text, and an `answer` that is the gold one."""
    if len(columns) == 1:
        return columns
    sheet, distinct = reading.sheet, list[str]()
    for column in [one for one in columns if reading.kind(one) != Kind.BLANK] or columns:
        if not any(sheet.values(column) == sheet.values(earlier) for earlier in distinct):
            distinct.append(column)
    names_a_model = any(
        has_word(column, ("model", "prediction", "predicted", "generated", "pred")) for column in distinct
    )
    own = [
        c for c in distinct if not (names_a_model and folded(c) in OFTEN_GOLD and not varies(c, readings))
    ] or distinct
    return [column for column in own if reading.kind(column) in TEXTS] or own


def ask_which(reading: Reading, columns: list[str]) -> None:
    columns, answers = columns[:MOST_OFFERED], {}
    for column in columns:
        answers[f"it is {column}"] = {column: RESPONSE}
        if len(columns) == 2 and not reading.having("reference"):
            (other,) = set(columns) - {column}
            answers[f"it is {column}, and {other} is the gold answer"] = {column: RESPONSE, other: "reference"}
    if not reading.having("system"):
        answers["each is a system"] = dict.fromkeys(columns, REPLY)
    reading.ask("Which column has the reply?", columns, answers)


def settle_unnamed(reading: Reading, columns: list[str], golds: list[str], *, has_others: bool) -> None:
    """Among columns whose names do not say "reply". `golds` have such a name, but are the same for all systems."""
    talks = [column for column in columns if mostly_conversations(reading.sheet.filled(column))]
    contexts = [c for c in reading.having(*CONTEXTS) if mostly_conversations(reading.sheet.filled(c))]
    if len(talks) == 1:
        reading.roles[talks[0]] = CONVERSATION
        return
    if not columns and not contexts:
        columns = [c for c in reading.free() if reading.kind(c) == Kind.WORDS and not is_about(c)]
    if len(columns) == 1 and folded(columns[0]) in ANY_TEXT and not golds:
        reading.roles[columns[0]] = RESPONSE
    elif columns:
        gold = {golds[0]: "reference"} if golds and not reading.having("reference") else {}
        offered = columns[:MOST_OFFERED]
        answers = {f"it is {column}": {column: RESPONSE} | gold for column in offered}
        if reading.having(*CONTEXTS) and not golds and has_others:
            answers["none has, and this is a file of questions"] = dict.fromkeys(
                [*columns, *reading.having("system")], TAG
            )
        if len(contexts) == 1:
            answers[f"none has, and {contexts[0]} is judged whole"] = {contexts[0]: CONVERSATION}
        reading.roles |= dict.fromkeys(columns, TAG) | {offered[0]: RESPONSE}
        reading.ask("Which column has the reply?", offered, answers)
