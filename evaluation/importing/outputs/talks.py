"""Which columns hold conversations, and whether these are judged whole or by their last message."""

from collections.abc import Iterator, Sequence

from evaluation.importing.content import Conversation
from evaluation.importing.conversations import all_turns, are_conversations, judged_conversation, mostly_conversations
from evaluation.importing.outputs.peers import item_keys
from evaluation.importing.outputs.roles import CHAT, CONTEXTS, CONVERSATION, OUTPUTS, REPLY, RESPONSE, WHOLE, Purpose
from evaluation.importing.profiles import Kind, mostly
from evaluation.importing.reading import Reading
from evaluation.importing.speakers import MACHINES
from groundhog_common.errors import InputError
from groundhog_common.files import folded


def find_talks(readings: Sequence[Reading], purpose: Purpose) -> None:
    for reading in readings:
        replies = [column for column in reading.having(REPLY, RESPONSE) if column not in reading.given]
        if replies and all(holds_talks(reading, column) for column in replies):
            reading.roles |= dict.fromkeys(replies, CONVERSATION)
        elif set(map(folded, replies)) == {"chosen", "rejected"} and not any(r.having(*CONTEXTS) for r in readings):
            reading.roles |= dict.fromkeys(replies, "continuation")  # TRL's implicit prompt
    # Those that end with the machine's turn come first, since they can make another file one of questions.
    for reading in sorted(readings, key=lambda one: not any(ends_in_reply(one, c) for c in one.having("context"))):
        if is_own_output(reading, readings, purpose):
            reading.roles[reading.having("context")[0]] = CONVERSATION
    talks = [(r, column) for r in readings for column in r.having(CONVERSATION) if column not in r.given]
    if (
        talks
        and not purpose.whole
        and all(folded(column) not in WHOLE and ends_in_reply(r, column) for r, column in talks)
    ):
        for reading, column in talks if last_message_is_judged(talks, purpose) else ():
            reading.roles[column] = CHAT


def holds_talks(reading: Reading, column: str) -> bool:
    """Beside a context, a reply that reads like a chat is a script that was asked for."""
    if reading.kind(column) == Kind.TALK:
        return mostly_conversations(reading.sheet.filled(column))
    system = column if reading.roles[column] == REPLY else ""
    return not reading.having(*CONTEXTS) and are_conversations(reading.sheet, column, system)


def is_own_output(reading: Reading, readings: Sequence[Reading], purpose: Purpose) -> bool:
    """Whether a file with no replies has conversations to judge, rather than the contexts for other files' replies."""
    contexts = reading.having("context")
    if reading.having(*OUTPUTS) or len(contexts) != 1 or contexts[0] in reading.given:
        return False
    if not mostly_conversations(reading.sheet.filled(contexts[0])):
        return False
    if reading.having("system"):
        return True
    answering = [other for other in readings if other.having(*OUTPUTS)]
    if purpose.has_runs or any(not other.having(CHAT, CONVERSATION, *CONTEXTS) for other in answering):
        return False
    finished = [other for other in answering for c in other.having(CHAT, CONVERSATION) if ends_in_reply(other, c)]
    return ends_in_reply(reading, contexts[0]) or not finished


def conversation_in(cell: object) -> Conversation | None:
    try:
        return judged_conversation(cell, turns, "", "") if (turns := all_turns(cell, "")) else None
    except InputError:
        return None


def sampled(reading: Reading, column: str) -> Iterator[Conversation | None]:
    return map(conversation_in, reading.sheet.filled(column)[:50])


def ends_in_reply(reading: Reading, column: str) -> bool:
    return mostly(
        [bool(one and one.ends_in_reply and one.speaker.casefold() in MACHINES) for one in sampled(reading, column)]
    )


def last_message_is_judged(talks: Sequence[tuple[Reading, str]], purpose: Purpose) -> bool:
    """Where each system speaks once, or where the systems were given the same chat to go on with."""
    found = (one for reading, column in talks for one in sampled(reading, column) if one)
    if all(sum(turn.speaker == one.speaker for turn in one.turns) == 1 for one in found):
        return True
    by_item: dict[object, list[Conversation]] = {}
    for reading, column in talks:
        keys = item_keys(reading) or (range(len(reading.sheet.rows)) if reading.having(CONVERSATION)[1:] else [])
        if not keys:
            return purpose.per_task == 2 and go_on_alike(talks)
        by_item = by_item or {key: [] for key in keys[:50]}
        for key, cell in zip(keys, reading.sheet.values(column), strict=True):
            if key in by_item and (one := conversation_in(cell)):
                by_item[key].append(one)
    return mostly([len({one.start().words_key() for one in both}) == 1 for both in by_item.values() if len(both) > 1])


def go_on_alike(talks: Sequence[tuple[Reading, str]]) -> bool:
    """Without ids: whether the first chats' starts come again."""
    starts = [
        one.start().words_key() for r, c in talks for cell in r.sheet.values(c)[:2000] if (one := conversation_in(cell))
    ]
    return len(set(starts)) <= 0.75 * len(starts)
