"""A context cell as a thread: plain text, turns or chat messages."""

import ast
import json
import re
from collections.abc import Sequence
from typing import Any

from evaluation.importing.content import Context
from evaluation.importing.speakers import PEOPLE, PROMPT, chat_speakers, may_be_prompt, system_talks
from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.records import JSON
from groundhog_common.text import id_value, text_value
from groundhog_common.turns import Turn, read_turns

LABEL = re.compile(r"^([^\W\d][\w.'-]{0,24}(?: [\w.'-]{1,20})?):(?: |$)", re.MULTILINE)
MOST_TURNS = 2000


def read_context(cells: Sequence[object], where: str, reply_to: str = "", speaker: str = "") -> Context | None:
    """Cells follow one another, as an instruction and its input do. The last turn is answered, or `reply_to`."""
    turns: list[Turn] = []
    ids: list[str] = []
    for value in cells:
        if isinstance(value, str) and value.lstrip().startswith("[") and (turn_list := embedded_turns(value)):
            value = turn_list
        if isinstance(value, list):
            listed = read_turns([as_turn(entry, where) for entry in value], where)
            more = [Turn(t.speaker, t.text, None if t.parent is None else t.parent + len(turns)) for t in listed]
            more = with_prompts_marked(more) if all(map(is_message, value)) else more
        else:
            listed, more = [], labelled_turns(text_value(value, f"{where}: the context"))
            if len(more) > 1 and not more[-1].text:  # a prompt that ends in "Assistant:"
                speaker = more.pop().speaker
        # A file may give the same words twice, as `messages` and as `prompt`.
        if not {turn.text.strip() for turn in more} <= {turn.text.strip() for turn in turns}:
            turns += more
            ids += [turn.id for turn in listed] or [""] * len(more)
    if len(turns) > MOST_TURNS:
        raise InputError(f"{where}: the context has {len(turns):,} turns; the limit is {MOST_TURNS:,}.")
    if reply_to and reply_to not in ids:
        raise InputError(f"{where}: `reply_to` is {reply_to!r}, which is not the id of a turn in the context.")
    return Context(tuple(turns), ids.index(reply_to) if reply_to else len(turns) - 1, speaker) if turns else None


def embedded_turns(cell: str) -> list[Any] | None:
    """A table's cell may hold turns or messages as JSON or, from pandas, as a Python literal."""
    try:
        value = ast.literal_eval(cell) if cell.startswith("[{'") else JSON.decode(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    turns = isinstance(value, list) and all(isinstance(e, dict) and {"text", "content"} & e.keys() for e in value)
    return JSON.decode(json.dumps(value, default=str, skipkeys=True)) if turns else None


def is_message(entry: object) -> bool:
    return isinstance(entry, dict) and "text" not in (fields := folded_keys(entry)) and "content" in fields


def with_prompts_marked(messages: list[Turn]) -> list[Turn]:
    if system_talks([turn.speaker for turn in messages]):
        return messages
    return [turn._replace(speaker=PROMPT) if may_be_prompt(turn.speaker) else turn for turn in messages]


def as_turn(entry: Any, where: str) -> object:
    if not is_message(entry):
        return entry
    fields = folded_keys(entry)
    content = fields["content"]
    if isinstance(content, list):
        if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
            raise InputError(f"{where}: a message has a part that is not text.")
        content = "\n".join(part["text"] for part in content)
    # A message's `name` is left out: it often names the model.
    return {"speaker": id_value(fields.get("role"), f"{where}: `role`").capitalize(), "text": content or ""}


def labelled_turns(text: str) -> list[Turn]:
    """Text that starts with "Name: " and has further such lines is a thread; any other text is one turn."""
    labels = list(LABEL.finditer(text))
    if len(labels) < 2 or text[: labels[0].start()].strip():
        return [Turn("", text)] if text.strip() else []
    if speakers := chat_speakers([label[1] for label in labels]):
        chat = cut_at(text, [label for label in labels if label[1] in speakers])
        # Where the user does not have the last word, some other label may be the one who is answered.
        if chat[-1].speaker.casefold() in PEOPLE or not chat[-1].text:
            return chat
    return cut_at(text, labels)


def cut_at(text: str, labels: Sequence[re.Match[str]]) -> list[Turn]:
    """A line that starts with any other label is part of a turn."""
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [Turn(label[1], text[label.end() : end].strip("\n")) for label, end in zip(labels, ends, strict=True)]
