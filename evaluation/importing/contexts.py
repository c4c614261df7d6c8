"""A context cell as a thread: plain text, turns or chat messages."""

from collections.abc import Collection, Sequence
from typing import Any

from evaluation.importing.content import Context, transcript
from evaluation.importing.labels import cut_at, speaker_labels
from evaluation.importing.speakers import MACHINES, PEOPLE, PROMPT, chat_speakers, may_be_prompt, system_talks
from evaluation.importing.tables.literals import structure_in
from evaluation.importing.tables.records import is_talk
from evaluation.importing.templates import messages_in
from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.text import text_value
from groundhog_common.turns import SPEAKER_KEYS, Turn, read_turns

MOST_TURNS = 2000
USER, ASSISTANT = "User", "Assistant"
SHARE_GPT = {"human": USER, "gpt": ASSISTANT, "chatgpt": ASSISTANT, "bard": ASSISTANT, "bing": ASSISTANT}


def read_context(
    cells: Sequence[object], where: str, reply_to: str = "", speaker: str = "", prompts: Collection[int] = ()
) -> Context | None:
    """Cells follow one another, as an instruction and its input do. The last turn is answered, or `reply_to`.

    `prompts` are the positions of the cells that are more likely an instruction than a thread.
    """
    if len(cells) == 1 and not reply_to and isinstance(cells[0], str) and is_one_turn(cells[0]):
        return Context((Turn("", text_value(cells[0], f"{where}: the context")),), 0, speaker)
    turns: list[Turn] = []
    ids: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if (entries := listed_entries(cell)) is not None:
            more, own_ids = listed_turns(entries, where)
        else:
            more, own_ids = labelled_turns(text_value(cell, f"{where}: the context"), position in prompts), []
            if len(more) > 1 and not more[-1].text.strip():  # a prompt that ends in "Assistant:"
                last = more.pop()
                speaker = speaker if is_quoted_in(more, turns) else last.speaker
        turns, start = joined(turns, more) if turns else (more, 0)
        for place, turn_id in enumerate(own_ids, start):
            ids.setdefault(turn_id, place)
    if len(turns) > MOST_TURNS:
        raise InputError(f"{where}: the context has {len(turns):,} turns; the limit is {MOST_TURNS:,}.")
    if reply_to and reply_to not in ids:
        raise InputError(f"{where}: `reply_to` is {reply_to!r}, which is not the id of a turn in the context.")
    return Context(tuple(turns), ids[reply_to] if reply_to else len(turns) - 1, speaker) if turns else None


def is_one_turn(text: str) -> bool:
    """A quick look that settles most rows of a large file."""
    return text[:1].isalnum() and ":" not in text and "：" not in text and "\n" not in text


def joined(earlier: Sequence[Turn], later: Sequence[Turn]) -> tuple[list[Turn], int]:
    """With the position at which `later` starts. A file may give the same words as `messages` and as `prompt`."""
    before, after = ([turn.text.split() for turn in turns] for turns in (earlier, later))
    if is_quoted_in(later, earlier):
        return list(earlier), 0
    if is_quoted_in(earlier, later):
        return list(later), 0
    # A user may well answer "Bye" with "Bye".
    is_open = len(after) > 1 or len(before) == 1 or earlier[-1].speaker.casefold() in PEOPLE
    if not after or (is_open and before[-len(after) :] == after):
        return list(earlier), len(before) - len(after)
    opening = sum(turn.speaker == PROMPT for turn in later[:1])
    if before in (after[: len(before)], after[opening : opening + len(before)], after[-len(before) :]):
        return list(later), 0
    moved = [turn if turn.parent is None else turn._replace(parent=turn.parent + len(earlier)) for turn in later]
    return [*earlier, *moved], len(earlier)


def is_quoted_in(thread: Sequence[Turn], turns: Sequence[Turn]) -> bool:
    """Whether a text that was cut at its labels is one of these messages, but for a last label that has no words."""
    words = transcript(thread).split() if thread and thread[0].speaker else []
    messages = (turn.text.split() for turn in turns) if words else ()
    return any(own[: len(words)] == words and len(own) <= len(words) + 3 for own in messages)


def listed_entries(cell: object) -> list[Any] | None:
    """A table's cell may hold turns or messages as text, or in a chat template."""
    if isinstance(cell, list):
        is_wrapped = len(cell) == 1 and isinstance(cell[0], str)  # as lm-evaluation-harness saves a chat
        return (listed_entries(cell[0]) if is_wrapped else None) or cell
    if not isinstance(cell, str):
        return None
    if not cell.lstrip().startswith(("[", "<", "system\n", "user\n")):
        return None
    value = structure_in(cell)
    return value if isinstance(value, list) and is_talk(value) else messages_in(cell)


def listed_turns(entries: list[Any], where: str) -> tuple[list[Turn], list[str]]:
    """The turns, and their ids."""
    if entries and all(isinstance(entry, list) and len(entry) == 2 for entry in entries):
        entries = from_exchanges(entries)
    fields = [folded_keys(entry) if isinstance(entry, dict) else {"text": entry} for entry in entries]
    if names_speakers_by_id(fields):
        fields = [{**one, "speaker": one["id"], "id": None} for one in fields]
    listed = read_turns(fields, where)
    turns = [
        one.turn._replace(speaker=role_name(one.speaker)) if is_message(one.fields) else one.turn for one in listed
    ]
    if all(map(is_message, fields)) and not system_talks([turn.speaker for turn in turns]):
        turns = [turn._replace(speaker=PROMPT) if may_be_prompt(turn.speaker) else turn for turn in turns]
    return turns, [one.id for one in listed]


def from_exchanges(exchanges: list[list[Any]]) -> list[dict[str, Any]]:
    """Each is what the user said and what the machine answered, as in ParlAI's logs and Gradio's histories."""
    if all(isinstance(first, str) and first.casefold() in PEOPLE | MACHINES | {"system"} for first, _ in exchanges):
        return [{"role": role, "content": said} for role, said in exchanges]
    return [
        {"speaker": speaker, "text": said.get("text", "") if isinstance(said, dict) else said}
        for exchange in exchanges
        for speaker, said in zip((USER, ASSISTANT), exchange, strict=True)
        if said is not None
    ]


def names_speakers_by_id(turns: list[dict[str, Any]]) -> bool:
    """As ParlAI does. A turn's own id could not come twice."""
    if not all(isinstance(turn.get("id"), str) and turn.keys().isdisjoint(SPEAKER_KEYS) for turn in turns):
        return False
    return len({turn["id"] for turn in turns}) < len(turns) and not any("reply_to" in turn for turn in turns)


def is_message(fields: dict[str, Any]) -> bool:
    """Its speaker is a role, not a person's name."""
    return "speaker" not in fields and "text" not in fields and ("role" in fields or "from" in fields)


def role_name(role: str) -> str:
    return SHARE_GPT.get(role.casefold(), role.capitalize())


def labelled_turns(text: str, is_prompt: bool) -> list[Turn]:
    """Text that starts with "Name: " and has further such lines is a thread; any other text is one turn."""
    labels = speaker_labels(text, is_prompt=is_prompt)
    if not labels:
        return [Turn("", text)] if text.strip() else []
    if is_prompt and labels[-1][1].casefold() in MACHINES and text[labels[-1].end() :].strip():
        return [Turn("", text)]  # it quotes a chat, and its own request would pass for part of the last turn
    if speakers := chat_speakers([label[1] for label in labels]):
        chat = cut_at(text, [label for label in labels if label[1] in speakers])
        # Where the user does not have the last word, some other label may be the one who is answered.
        if chat[-1].speaker.casefold() in PEOPLE or not chat[-1].text:
            return chat
    return cut_at(text, labels)
