"""What each column of an outputs file holds."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from evaluation.importing import advice
from evaluation.importing.conversations import are_conversations, mostly_conversations
from evaluation.importing.sheets import Sheet
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import listed

REPLY, CONVERSATION, IGNORE = "reply", "conversation", "ignore"
ROLES = {
    "id": "Item id",
    "context": "Context",
    REPLY: "Replies of the system that the column names",
    "system": "System name",
    "response": "Reply (of the row's system)",
    CONVERSATION: "Whole conversation (of the row's system, or the one that the column names)",
    "dialogue": "Dialogue id, for items of one thread",
    "title": "Title",
    "grounding": "Grounding, or a fact",
    "reference": "Reference answer",
    "reply_to": "Id of the turn being answered",
    "speaker": "Speaker of the reply, or the one who is judged",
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
# In a wide file these are systems, unless the study's design shows such a text beside the outputs.
SHOWN_BESIDE = {"reference": ("reference", "reference_answer"), "grounding": ("fact",)}
CONVERSATION_NAMES = {*NAMES["context"], *NAMES["response"], "dialogue", "dialog", "transcript", "chat"}
KNOWN = {name for names in NAMES.values() for name in names}


def guess_roles(sheet: Sheet, shown: Collection[str] = ()) -> dict[str, str]:
    """`shown` are the roles that the study's design shows beside the outputs."""
    beside = {column: role for role in shown for column in sheet.columns if folded(column) in SHOWN_BESIDE[role]}
    roles = roles_by_name(replace(sheet, columns=[column for column in sheet.columns if column not in beside]))
    roles |= dict.fromkeys(conversation_columns(sheet, roles), CONVERSATION) | beside
    if "system" in roles.values() and "reference" not in roles.values():
        references = (column for column in sheet.columns if folded(column) == "reference")
        roles |= {column: "reference" for column in references if not is_nested(sheet, column)}
    return {column: roles[column] for column in sheet.columns}


def conversation_columns(sheet: Sheet, roles: Mapping[str, str]) -> list[str]:
    """Only where no column could be the replies to them."""
    columns_for = {role: [column for column in roles if roles[column] == role] for role in ROLES}
    replies, contexts = columns_for[REPLY] + columns_for["response"], columns_for["context"]
    if replies:
        whole = all(are_conversations(sheet, column, column if roles[column] == REPLY else "") for column in replies)
        listed_turns = all(isinstance(row.get(column), list | None) for column in replies for _, row in sheet.rows)
        return replies if whole and (listed_turns or not contexts) else []
    unknown = [column for column in columns_for[IGNORE] if folded(column) not in {*NEVER_A_SYSTEM, *NAMES["id"]}]
    if found := [column for column in unknown if mostly_conversations(sheet, column)]:
        return found if len(found) == 1 or not columns_for["system"] else []
    texts = [column for column in unknown if advice.is_prose([str(row.get(column) or "") for _, row in sheet.rows])]
    return contexts if len(contexts) == 1 and not texts and mostly_conversations(sheet, contexts[0]) else []


def roles_by_name(sheet: Sheet) -> dict[str, str]:
    columns = {folded(column): column for column in reversed(sheet.columns)}
    taken = {role: columns[found[0]] for role, names in NAMES.items() if (found := [n for n in names if n in columns])}
    if "context" not in taken and "dialogue" in taken and not folded(taken["dialogue"]).endswith("_id"):
        taken["context"] = taken.pop("dialogue")
    if "id" not in taken and "dialogue" in taken:
        taken["id"] = taken.pop("dialogue")
    if "response" not in taken:
        # In a wide file, "model" beside "human" is a column of replies.
        if "system" in taken and not names_systems(sheet, taken["system"], taken.get("id")):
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
        nested = is_nested(sheet, column)
        ignored = "system" in taken or folded(column) in never or nested or not column or is_measure(sheet, column)
        roles.setdefault(column, IGNORE if ignored else REPLY)
    return {column: roles[column] for column in sheet.columns}


def is_nested(sheet: Sheet, column: str) -> bool:
    return any(isinstance(row.get(column), list | dict) for _, row in sheet.rows)


def is_measure(sheet: Sheet, column: str) -> bool:
    numbers = (re.fullmatch(r"[-\d.,]*", str(row.get(column) or "")) for _, row in sheet.rows)
    return bool(MEASURE.search(folded(column))) and all(numbers)


def names_systems(sheet: Sheet, column: str, id_column: str | None) -> bool:
    """A wide file has one row for each id."""
    ids = {str(row.get(id_column)) for _, row in sheet.rows} if id_column else sheet.rows
    values = [str(row.get(column)) for _, row in sheet.rows]
    several_rows = len(ids) <= len(sheet.rows) / 2 and not advice.is_prose(values)
    return several_rows or repeats_few_values(sheet, column)


def repeats_few_values(sheet: Sheet, column: str) -> bool:
    values = [str(row.get(column)) for _, row in sheet.rows]
    return len(values) > 2 and len(set(values)) <= len(values) / 2


def chosen_roles(sheet: Sheet, choices: Mapping[str, str], shown: Collection[str] = ()) -> dict[str, str]:
    """The guessed roles, with the user's choices in their place."""
    chosen = {column: role for column, role in choices.items() if column in sheet.columns}
    if unknown := [role for role in chosen.values() if role not in ROLES]:
        raise InputError(f"{unknown[0]!r} is not a column role. Use one of {', '.join(ROLES)}.")
    displaced = set(chosen.values()) - {REPLY, CONVERSATION} | ({REPLY} if "system" in chosen.values() else set())
    guessed = guess_roles(sheet, shown)
    if {REPLY, "response"} & set(chosen.values()):  # what seemed a whole conversation is then the replies' context
        guessed |= {column: "context" for column, role in roles_by_name(sheet).items() if role == "context"}
    return {column: IGNORE if role in displaced else role for column, role in guessed.items()} | chosen


def better_roles(sheet: Sheet, roles: Mapping[str, str]) -> str:
    """How to choose other roles, or nothing where these seem right."""
    if suggested := advice.suggested_roles(sheet, roles):
        guessed, wanted = guess_roles(sheet), {**roles, **suggested}
        return advice.column_options({column: role for column, role in wanted.items() if role != guessed[column]})
    return advice.HOW if missing_roles(roles) else ""


def single_columns(sheet: Sheet, roles: Mapping[str, str]) -> dict[str, str]:
    column_for: dict[str, str] = {}
    for column, role in roles.items():
        if (
            role not in (REPLY, CONVERSATION, IGNORE)
            and column_for.setdefault(role, column) != column
            and role != "context"
        ):
            raise InputError(f"{sheet.name}: {column_for[role]!r} and {column!r} cannot both be the {role}.")
    if missing := missing_roles(roles):
        raise InputError(f"{sheet.name} needs {missing}. Its columns are {listed(sheet.columns, 12)}.")
    conversations = [column for column, role in roles.items() if role == CONVERSATION]
    if "system" in column_for and len(conversations) + ("response" in column_for) > 1:
        raise InputError(f"{sheet.name}: a row has one system, so only one column can be its reply or conversation.")
    return column_for


def missing_roles(roles: Mapping[str, str]) -> str:
    given = set(roles.values())
    if CONVERSATION in given:
        return ""
    if not given & {"id", "context"}:
        return "a column named `context`, and usually one named `id`"
    if "response" not in given and ("system" in given or REPLY not in given):
        return "a column of replies for each system, or `system` and `response`"
    return ""
