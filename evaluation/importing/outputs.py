"""Outputs files, wide or long."""

from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from evaluation.importing.content import Content, Context, Conversation, transcript
from evaluation.importing.contexts import read_context
from evaluation.importing.conversations import read_conversation
from evaluation.importing.items import Entry, Outputs
from evaluation.importing.roles import (
    CONVERSATION,
    CONVERSATION_NAMES,
    KNOWN,
    NAMES,
    REPLY,
    better_roles,
    single_columns,
)
from evaluation.importing.sheets import Sheet, read_sheet
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.sampling import draw
from groundhog_common.text import id_value, text_value


def read_outputs_sheet(file: File) -> Sheet:
    sheet = read_sheet(file, KNOWN.__contains__)
    if not sheet.rows:
        raise InputError(f"{file.name} has no rows of data.")
    return sheet


def add_sheet(outputs: Outputs, sheet: Sheet, roles: Mapping[str, str]) -> None:
    try:
        add_rows(outputs, sheet, roles)
    except InputError as error:
        # A column in the wrong role shows up as many other faults.
        if cure := better_roles(sheet, roles):
            raise InputError(f"{error} {cure}") from error
        raise
    outputs.left_out += sheet.left_out
    if not {"context", CONVERSATION} & set(roles.values()) and not outputs.context_advice:
        outputs.context_advice = better_roles(sheet, roles)


def add_rows(outputs: Outputs, sheet: Sheet, roles: Mapping[str, str]) -> None:
    column_for = single_columns(sheet, roles)
    order = {name: place for place, name in enumerate(NAMES["context"])}
    contexts = sorted(
        (c for c, role in roles.items() if role == "context"), key=lambda c: order.get(folded(c), len(order))
    )
    source = {"source": "file"}
    for where, row in sheet.rows:
        cells: dict[str, Any] = {role: row.get(column) for role, column in column_for.items()}
        short = {
            r: id_value(cells.get(r), f"{where}: the {r}") for r in ("id", "dialogue", "system", "reply_to", "speaker")
        }
        context = read_context([row.get(column) for column in contexts], where, short["reply_to"], short["speaker"])
        if "system" in cells and not short["system"]:
            raise InputError(f"{where}: the system's name is missing.")
        replies = read_replies(row, roles, short["system"], sheet.name, short["speaker"], where)
        key = short["id"] if "id" in cells else key_from(context, replies.values())
        if not key:
            raise InputError(f"{where}: the {'id' if 'id' in cells else 'context'} is missing.")
        entry = Entry(
            key=key,
            where=where,
            context=context,
            dialogue=short["dialogue"],
            title=text_value(cells.get("title"), f"{where}: the title"),
            grounding=text_value(cells.get("grounding"), f"{where}: the grounding"),
            reference=text_value(cells.get("reference"), f"{where}: the reference"),
            replies=replies,
        )
        outputs.add(entry, source)


def read_replies(
    row: Mapping[str, Any], roles: Mapping[str, str], row_system: str, file: str, speaker: str, where: str
) -> dict[str, Content]:
    replies: dict[str, Content] = {}
    for column, role in roles.items():
        if role not in (REPLY, "response", CONVERSATION) or (cell := row.get(column)) is None:
            continue
        if role == REPLY or (role == CONVERSATION and not row_system and folded(column) not in CONVERSATION_NAMES):
            system = column
        else:  # with no system column, the file is one system's outputs
            system = row_system or id_value(PurePath(file).stem, where)
        if role != CONVERSATION:
            replies[system] = text_value(cell, f"{where}: the reply of {system}")
        elif cell != "":
            replies[system] = read_conversation(cell, system, speaker, where)
    return replies


def key_from(context: Context | None, replies: Iterable[Content]) -> str:
    """Without ids, replies to the same words belong together. A conversation with no context stands alone."""
    if context is not None:
        return f"{draw(*context.words()):016x}"
    conversations = [transcript(reply.turns) for reply in replies if isinstance(reply, Conversation)]
    return f"{draw(*conversations):016x}" if conversations else ""
