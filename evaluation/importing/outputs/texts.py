"""One row's context and replies, where a cell holds both or a context holds too much."""

from dataclasses import replace
from os.path import commonprefix

from evaluation.importing.content import Content, Context, Conversation, transcript
from evaluation.importing.contexts import joined
from evaluation.importing.entry import Entry
from evaluation.importing.outputs.cells import one_text
from groundhog_common.errors import InputError
from groundhog_common.sampling import drawn_id
from groundhog_common.text import text_value
from groundhog_common.turns import Turn


def reply_text(cell: object, system: str, where: str) -> str:
    if isinstance(cell, str):
        return text_value(cell, f"{where}: the reply of {system}")
    if isinstance(cell, list) and len(cell) > 1:
        raise InputError(
            f"{where}: {system} has a list of {len(cell)} replies. If they answer a question's turns, give the file of "
            "questions too. Otherwise name one by its path, such as --column NAME.0=response."
        )
    return one_text(cell, f"{where}: the reply of {system}")


def take_last_messages(replies: dict[str, Content], chats: list[str], context: Context | None) -> Context | None:
    """Makes these systems' chats replies, and returns their context. Chats that differ earlier stay whole."""
    talks = [talk for system in chats if isinstance(talk := replies[system], Conversation)]
    start = talks[0].start()
    if not all(talk.ends_in_reply and talk.start().same_words(start) for talk in talks):
        return context
    replies.update({system: talk.turns[-1].text for system, talk in zip(chats, talks, strict=True)})
    turns = joined(context.turns, start.turns)[0] if context else start.turns
    return replace(start, turns=tuple(turns), answers=len(turns) - 1) if turns else None


def take_shared_start(replies: dict[str, Content]) -> Context | None:
    """Cuts the whole words that all replies start with from them, and returns these as their context."""
    texts = {system: reply for system, reply in replies.items() if isinstance(reply, str)}
    shared = commonprefix(list(texts.values()))  # noqa: RUF071 (by characters, as meant)
    start = shared[: max(shared.rfind(" "), shared.rfind("\n"), 0)]
    replies.update({system: text[len(start) :] for system, text in texts.items()})
    return Context((Turn("", start),), 0) if start.strip() else None


def take_gold(entry: Entry, context: Context) -> tuple[Context, bool]:
    """The context without its last turn, and whether that was a gold answer rather than the row's own reply."""
    *turns, last = context.turns
    is_gold = bool(last.text.strip()) and list(entry.replies.values()) != [last.text]
    if is_gold:
        entry.reference = entry.reference or last.text
    return Context(tuple(turns), len(turns) - 1, context.speaker), is_gold


def add_prompt(entry: Entry, prompt: str) -> None:
    if entry.context:
        entry.context = entry.context.with_prompt(prompt)
        return
    for system, reply in entry.replies.items():
        if isinstance(reply, Conversation):
            entry.replies[system] = reply.with_prompt(prompt)


def key_from(entry: Entry, per_task: int) -> str:
    """Without ids, replies to the same words belong together, and so do conversations with the same partner's turns."""
    dialogue = [entry.dialogue] if entry.dialogue else []
    if entry.context is not None:
        return drawn_id(*dialogue, *entry.context.words())
    talks = [reply for reply in entry.replies.values() if isinstance(reply, Conversation)]
    if per_task == 2 and len(talks) == 1:
        return drawn_id(*dialogue, *talks[0].told())
    return drawn_id(*(transcript(talk.turns) for talk in talks)) if talks else entry.dialogue
