"""Outputs files, wide or long."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from evaluation.importing import advice
from evaluation.importing.contexts import read_context
from evaluation.importing.items import Context, Entry, Outputs
from evaluation.importing.sheets import Sheet, read_sheet
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.sampling import draw
from groundhog_common.text import id_value, listed, text_value

REPLY, IGNORE = "reply", "ignore"
ROLES = {
    "id": "Item id",
    "context": "Context",
    REPLY: "Replies of the system that the column names",
    "system": "System name",
    "response": "Reply (of the row's system)",
    "dialogue": "Dialogue id, for items of one thread",
    "title": "Title",
    "grounding": "Grounding",
    "reply_to": "Id of the turn being answered",
    "speaker": "Speaker of the reply",
    IGNORE: "Ignore",
}
# Where a file has two names for one role, the earlier one takes it. Several contexts are joined in this order.
NAMES = {
    "id": ("id", "item", "item_id", "example_id", "question_id", "prompt_id", "uid", "idx", "index"),
    "context": (
        "turns",
        "messages",
        "context",
        "history",
        "conversation",
        "instruction",
        "prompt",
        "input",
        "question",
    ),
    "system": ("system", "model", "system_name", "model_name", "model_id", "generator"),
    "response": ("response", "reply", "output", "completion", "generation", "prediction", "answer"),
    "dialogue": ("dialogue_id", "dialog_id", "thread_id", "conversation_id", "dialogue", "thread"),
    "title": ("title",),
    "grounding": ("grounding", "knowledge", "document"),
    "reply_to": ("reply_to",),
    "speaker": ("speaker",),
}
NEVER_A_SYSTEM = {
    "split",
    "category",
    "topic",
    "source",
    "notes",
    "note",
    "comment",
    "comments",
    "remarks",
    "unnamed:_0",
}
MEASURE = re.compile(r"(?:^|_)(?:score|rating|latency|time|seconds|tokens|length)(?:_|$)")
KNOWN = {name for names in NAMES.values() for name in names}


def read_outputs_sheet(file: File) -> Sheet:
    sheet = read_sheet(file, KNOWN.__contains__)
    if not sheet.rows:
        raise InputError(f"{file.name} has no rows of data.")
    return sheet


def guess_roles(sheet: Sheet) -> dict[str, str]:
    columns = {folded(column): column for column in reversed(sheet.columns)}
    taken = {role: columns[found[0]] for role, names in NAMES.items() if (found := [n for n in names if n in columns])}
    if "context" not in taken and "dialogue" in taken and not folded(taken["dialogue"]).endswith("_id"):
        taken["context"] = taken.pop("dialogue")
    if "id" not in taken and "dialogue" in taken:
        taken["id"] = taken.pop("dialogue")
    if "response" not in taken:
        # In a wide file, "model" beside "human" is a column of replies.
        if "system" in taken and not repeats_few_values(sheet, taken["system"]):
            del taken["system"]
    elif "system" not in taken and len(sheet.columns) - len(taken) > sum(
        name in NEVER_A_SYSTEM or name in NAMES["context"] for name in columns
    ) - ("context" in taken):
        # So is "response", where other systems have columns too.
        del taken["response"]
    roles = {column: role for role, column in taken.items()}
    roles |= {columns[name]: "context" for name in NAMES["context"] if name in columns}
    never = NEVER_A_SYSTEM | set(NAMES["id"])
    for column in sheet.columns:
        nested = any(isinstance(row.get(column), list | dict) for _, row in sheet.rows)
        ignored = "system" in taken or folded(column) in never or nested or not column or is_measure(sheet, column)
        roles.setdefault(column, IGNORE if ignored else REPLY)
    return {column: roles[column] for column in sheet.columns}


def is_measure(sheet: Sheet, column: str) -> bool:
    numbers = (re.fullmatch(r"[-\d.,]*", str(row.get(column) or "")) for _, row in sheet.rows)
    return bool(MEASURE.search(folded(column))) and all(numbers)


def repeats_few_values(sheet: Sheet, column: str) -> bool:
    values = [str(row.get(column)) for _, row in sheet.rows]
    return len(values) > 2 and len(set(values)) <= len(values) / 2


def chosen_roles(sheet: Sheet, choices: Mapping[str, str]) -> dict[str, str]:
    """The guessed roles, with the user's choices in their place."""
    chosen = {column: role for column, role in choices.items() if column in sheet.columns}
    if unknown := [role for role in chosen.values() if role not in ROLES]:
        raise InputError(f"{unknown[0]!r} is not a column role. Use one of {', '.join(ROLES)}.")
    displaced = set(chosen.values()) - {REPLY} | ({REPLY} if "system" in chosen.values() else set())
    return {column: IGNORE if role in displaced else role for column, role in guess_roles(sheet).items()} | chosen


def add_sheet(outputs: Outputs, sheet: Sheet, roles: Mapping[str, str]) -> None:
    try:
        add_rows(outputs, sheet, roles)
    except InputError as error:
        # A column in the wrong role shows up as many other faults.
        if cure := better_roles(sheet, roles):
            raise InputError(f"{error} {cure}") from error
        raise
    outputs.left_out += sheet.left_out
    if "context" not in roles.values() and not outputs.context_advice:
        outputs.context_advice = better_roles(sheet, roles)


def better_roles(sheet: Sheet, roles: Mapping[str, str]) -> str:
    """How to choose other roles, or nothing where these seem right."""
    if suggested := advice.suggested_roles(sheet, roles):
        guessed, wanted = guess_roles(sheet), {**roles, **suggested}
        return advice.column_options({column: role for column, role in wanted.items() if role != guessed[column]})
    return advice.HOW if missing_roles(roles) else ""


def add_rows(outputs: Outputs, sheet: Sheet, roles: Mapping[str, str]) -> None:
    column_for = single_columns(sheet, roles)
    reply_columns = [column for column, role in roles.items() if role == REPLY]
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
        replies = {column: row.get(column) for column in reply_columns}
        if "system" in cells and not short["system"]:
            raise InputError(f"{where}: the system's name is missing.")
        if "response" in cells:
            # With no system column, the file is one system's outputs.
            replies[short["system"] or id_value(PurePath(sheet.name).stem, where)] = cells["response"]
        if not short["id"] and ("id" in cells or context is None):
            raise InputError(f"{where}: the {'id' if 'id' in cells else 'context'} is missing.")
        entry = Entry(
            key=short["id"] or key_from(context),
            where=where,
            context=context,
            dialogue=short["dialogue"],
            title=text_value(cells.get("title"), f"{where}: the title"),
            grounding=text_value(cells.get("grounding"), f"{where}: the grounding"),
            replies={
                s: text_value(text, f"{where}: the reply of {s}") for s, text in replies.items() if text is not None
            },
        )
        outputs.add(entry, source)


def key_from(context: Context | None) -> str:
    """Without ids, replies to the same words belong together."""
    assert context is not None
    return f"{draw(*(turn.text.split() for turn in context.turns)):016x}"


def single_columns(sheet: Sheet, roles: Mapping[str, str]) -> dict[str, str]:
    column_for: dict[str, str] = {}
    for column, role in roles.items():
        if role not in (REPLY, IGNORE) and column_for.setdefault(role, column) != column and role != "context":
            raise InputError(f"{sheet.name}: {column_for[role]!r} and {column!r} cannot both be the {role}.")
    if missing := missing_roles(roles):
        raise InputError(f"{sheet.name} needs {missing}. Its columns are {listed(sheet.columns, 12)}.")
    return column_for


def missing_roles(roles: Mapping[str, str]) -> str:
    given = set(roles.values())
    if not given & {"id", "context"}:
        return "a column named `context`, and usually one named `id`"
    if "response" not in given and ("system" in given or REPLY not in given):
        return "a column of replies for each system, or `system` and `response`"
    return ""
