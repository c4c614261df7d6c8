"""Chat logs: `messages` with roles, ShareGPT's `conversations`, and Topical-Chat (Gopalakrishnan et al., 2019)."""

from typing import Any

from groundhog_common.files import folded_keys
from groundhog_common.text import id_value, text_value
from groundhog_common.turns import TEXT_KEYS, ListedTurn, read_turns, speaker_of
from modelzoo.corpora.jsonl import dialogue_with
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import Dialogue, LabelledTurn

LIST_KEYS = ("messages", "conversations", "conversation")
PROMPT_ROLES = {"system", "developer"}
TOOL_ROLES = {"tool", "function", "ipython", "observation", "function_call", "function_response", "tool_call"}


def message_list(fields: dict[str, Any]) -> list[Any] | None:
    return next((fields[key] for key in LIST_KEYS if isinstance(fields.get(key), list)), None)


def dialogue_from(fields: dict[str, Any], where: str, report: ImportReport) -> Dialogue:
    """What a system prompt says before the chat is its grounding: the model reads it, and never learns to write it."""
    entries = enumerate(message_list(fields) or [], 1)
    messages = read_turns([readable(entry, f"{where}, turn {n}", report) for n, entry in entries], where)
    prompt_roles = set() if system_speaks(messages) else PROMPT_ROLES
    prompts = [text_value(fields.get("system"), f"{where}: `system`").strip()]
    kept: dict[int | None, int] = {}
    turns: list[LabelledTurn] = []
    for position, message in enumerate(messages):
        role, text = message.speaker.casefold(), message.text.strip()
        if role in TOOL_ROLES or (not text and calls_a_tool(message.fields)):
            report.skipped["tool calls and their results"] += 1
        elif not text:
            report.skipped["empty messages"] += 1
        elif role not in prompt_roles:
            kept[position] = len(turns)
            speaker = id_value(message.fields.get("name"), f"{where}: a `name`") or message.speaker
            turns.append(LabelledTurn(message.id, speaker, text, kept.get(message.parent)))
        elif turns:
            report.skipped["system prompts after the first turn"] += 1
        else:
            prompts.append(text)
    grounding = "\n\n".join(dict.fromkeys(filter(None, prompts)))
    report.changed["dialogues with a system prompt, kept as grounding"] += bool(grounding)
    return dialogue_with(tuple(turns), fields, where, grounding)


def system_speaks(messages: list[ListedTurn]) -> bool:
    """Task-oriented corpora call the one who answers the user `system`."""
    roles = [message.speaker.casefold() for message in messages]
    return set(roles) == {"user", "system"} and "system" in roles[roles.index("user") :]


def calls_a_tool(fields: dict[str, Any]) -> bool:
    return bool(fields.get("tool_calls") or fields.get("function_call"))


def readable(entry: Any, place: str, report: ImportReport) -> Any:
    """The message without its pictures and tool data."""
    if not isinstance(entry, dict):
        return entry
    fields = folded_keys(entry)
    if speaker_of(fields, place).casefold() in TOOL_ROLES:
        return fields | {"text": ""}
    if isinstance(parts := fields.get("content"), list):
        parts = [{"text": part} if isinstance(part, str) else part for part in parts]
        fields["content"] = [part for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]
        report.skipped["parts of messages that are not text"] += len(parts) - len(fields["content"])
    # A null text is an empty one, but a message with no such key is in some other layout.
    known = calls_a_tool(fields) or any(key in fields for key in TEXT_KEYS)
    return {"content": None} | fields if known else fields


def is_topical(fields: dict[str, Any]) -> bool:
    content = fields.get("content")
    return isinstance(content, list) and any(isinstance(e, dict) and "message" in folded_keys(e) for e in content)


def topical_dialogue(fields: dict[str, Any], where: str, report: ImportReport) -> Dialogue:
    messages = [folded_keys(entry) if isinstance(entry, dict) else {"message": entry} for entry in fields["content"]]
    for message in messages:
        if isinstance(message.get("message"), list):  # the enriched edition cuts it into sentences
            message["message"] = " ".join(text_value(part, f"{where}: a message") for part in message["message"])
        report.skipped["emotion labels of Topical-Chat"] += bool(message.get("sentiment"))
    return dialogue_from(fields | {"messages": messages}, where, report)
