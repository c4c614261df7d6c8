"""A turn, and the `turns` list that dialogue files and outputs files share."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.text import id_value, text_value

# What each file format calls them. The earlier name wins. A message's `name` is none of them: it often names the model.
TEXT_KEYS = ("text", "content", "value", "message", "utterance", "prompt", "parts")
SPEAKER_KEYS = ("speaker", "role", "from", "agent", "author", "sender")


class Turn(NamedTuple):
    """Stored as a JSON list, in this order."""

    speaker: str
    text: str
    parent: int | None = None  # the position of the turn that it answers


@dataclass(frozen=True)
class HoldsTurn:
    """A turn with something more, which reads like the turn itself."""

    turn: Turn

    @property
    def speaker(self) -> str:
        return self.turn.speaker

    @property
    def text(self) -> str:
        return self.turn.text

    @property
    def parent(self) -> int | None:
        return self.turn.parent


@dataclass(frozen=True)
class ListedTurn(HoldsTurn):
    id: str
    fields: dict[str, Any]  # all that the file gives for it


def read_turns(value: object, where: str) -> list[ListedTurn]:
    """Turns in time order; `parent` is the position of the turn that `reply_to` names."""
    if not isinstance(value, list):
        raise InputError(f"{where}: `turns` must be a list of turns.")
    turns: list[ListedTurn] = []
    positions: dict[str, int] = {}
    for position, entry in enumerate(value):
        place = f"{where}, turn {position + 1}"
        fields = folded_keys(entry) if isinstance(entry, dict) else {"text": entry}
        turn_id = id_value(fields.get("id"), f"{place}: `id`") or str(position + 1)
        if turn_id in positions:
            raise InputError(f"{place}: the id {turn_id!r} is already that of turn {positions[turn_id] + 1}.")
        reply_to = id_value(fields.get("reply_to"), f"{place}: `reply_to`")
        if reply_to and reply_to not in positions:
            raise InputError(f"{place}: `reply_to` is {reply_to!r}, which is not the id of an earlier turn.")
        speaker = speaker_of(fields, place) or unnamed_speaker(position)
        turns.append(ListedTurn(Turn(speaker, text_of(fields, place), positions.get(reply_to)), turn_id, fields))
        positions[turn_id] = position
    return turns


def speaker_of(fields: dict[str, Any], place: str) -> str:
    return next((id_value(fields[key], f"{place}: `{key}`") for key in SPEAKER_KEYS if fields.get(key)), "")


def text_of(fields: dict[str, Any], place: str) -> str:
    key = next((key for key in TEXT_KEYS if fields.get(key) is not None), None)
    if key is None:
        if "content" in fields:  # null beside a tool call
            return ""
        raise InputError(f"{place}: `text` is missing.")
    text = fields[key]
    if isinstance(text, dict) and "answer" in text:  # Arena-Hard keeps the model's reasoning beside it
        text = text["answer"]
    if isinstance(text, list) and key in ("content", "parts"):
        if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in text):
            raise InputError(f"{place}: a message has a part that is not text.")
        text = "\n".join(part["text"] for part in text)
    return text_value(text, f"{place}: `{key}`")


def unnamed_speaker(position: int) -> str:
    """Without names, two speakers take turns."""
    return f"Speaker {position % 2 + 1}"
