"""What names the system: a column, or else the file or its folder."""

import re
from collections.abc import Sequence

from evaluation.importing.outputs.peers import groups_by_items, item_keys
from evaluation.importing.outputs.roles import CHAT, CONTEXTS, CONVERSATION, KNOWN, NAMES, REPLY, RESPONSE, WHOLE
from evaluation.importing.profiles import TEXTS, Kind, are_names, mostly
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.words import is_about, is_gold, is_plain_reply, last_name, words_of
from groundhog_common import limits
from groundhog_common.files import folded

REFERENCE_NAMES = ("reference", "references", "reference_answer", "reference_answers", "ref", "refs")
AN_ORDER = re.compile(r"(?:you|your|be|act|answer|please|always|as an?|respond|reply)\b |你是", re.IGNORECASE)


def find_system_column(reading: Reading) -> None:
    has_response = bool(reading.having(RESPONSE)) or any(is_plain_reply(last_name(one)) for one in reading.free())
    if reading.having(REPLY) and not has_response:
        return
    columns = reading.named(NAMES["system"]) or reading.named(NAMES["system"], nested=True)
    columns = [column for column in columns if not is_about(column) or folded(column) in NAMES["system"]]
    if columns and folded(columns[0]) == "system" and settle_system_prompt(reading, columns, has_response):
        columns.pop(0)
    for column in columns:
        if reading.having("system"):
            reading.roles[column] = TAG
        elif names_systems(reading, column, has_response):
            reading.roles[column] = "system"
    if has_response and not reading.having("system"):  # such as DialogModel
        like_it = [one for one in reading.free() if words_of(one)[-1:] in (("model",), ("system",))]
        named = [column for column in like_it if not is_about(column) and has_few_names(reading, column)]
        reading.roles |= dict.fromkeys(named[:1], "system")


def settle_system_prompt(reading: Reading, columns: list[str], has_response: bool) -> bool:
    """Whether the column named `system` has, or may have, a system prompt. The other `columns` may name the system."""
    column, *rivals = columns
    cells = [str(cell) for cell in reading.sheet.filled(column)]
    is_long = mostly([len(cell) > limits.NAME_CHARACTERS or "\n" in cell for cell in cells])
    is_order = mostly([bool(AN_ORDER.match(cell)) for cell in cells])
    in_chat = any(reading.kind(one) == Kind.TALK for one in reading.having(*CONTEXTS))
    if not cells:
        is_prompt = bool(rivals) or not has_response or len(reading.sheet.rows) > 1
    elif not is_long and (tells_rows_apart(reading, column, rivals[:1]) or (are_names(cells) and not is_order)):
        is_prompt = False
    else:  # with none of these signs, it is a wide file's column of replies
        is_prompt = has_response or in_chat or bool(rivals) or reading.kind(column) != Kind.PROSE
    if not is_prompt:
        return False
    reading.roles[column] = TAG if reading.having("system_prompt") else "system_prompt"
    if cells and not (is_long or is_order or rivals):
        answers = {"it names the system": {column: "system"}, "it is a system prompt": {column: "system_prompt"}}
        reading.ask(f"Does {column} name the system, or is it a prompt that raters will see?", [column], answers)
    return True


def tells_rows_apart(reading: Reading, column: str, beside: list[str]) -> bool:
    """Whether some item has several rows that differ in it, and not in the columns `beside`."""
    others = [item_keys(reading), *(list(map(str, reading.sheet.values(one))) for one in beside)]
    if not others[0]:
        return False
    rows = list(zip(*others, strict=True))
    return len(set(zip(rows, map(str, reading.sheet.values(column)), strict=True))) >= 1.5 * len(set(rows))


def has_few_names(reading: Reading, column: str) -> bool:
    cells = reading.sheet.filled(column)
    return are_names(cells) and len(cells) > 2 and len(set(cells)) <= len(cells) / 2


def names_systems(reading: Reading, column: str, has_response: bool) -> bool:
    """In a wide file, "model" beside "human" is a column of replies."""
    cells, kind = reading.sheet.filled(column), reading.kind(column)
    if kind in (Kind.NESTED, Kind.TALK):
        return False
    if has_response and (not cells or are_names(cells) or kind != Kind.PROSE):
        return True
    if has_few_names(reading, column) or (tells_rows_apart(reading, column, []) and (has_response or are_names(cells))):
        return True
    others = [one for one in reading.free() if one != column]
    is_one_word = kind == Kind.WORDS and are_names(cells)
    return is_one_word and (not others or any(reading.kind(one) in TEXTS for one in others))


def take_reference_files(readings: Sequence[Reading]) -> None:
    """MT-Bench keeps them like a system's answers, in the folder reference_answer."""
    folders = {reading.path.parent for reading in readings}
    for reading in readings if len(readings) > 1 else ():
        response = reading.column(RESPONSE)
        if not response or response in reading.chosen or reading.having(REPLY):
            continue
        by_folder = len(folders) > 1 and folded(reading.path.parent.name) in REFERENCE_NAMES
        if by_folder or is_gold(reading.path.stem):
            reading.roles |= dict.fromkeys(reading.having("system", "reference"), IGNORE) | {response: "reference"}


def name_after_files(readings: Sequence[Reading]) -> None:
    """After the file; or after its folder, where files of one name answer the same items."""
    nameless = [reading for reading in readings if is_one_system(reading, readings)]
    has_twins = len({reading.path.stem for reading in nameless}) < len(nameless)
    for group in groups_by_items(nameless) if has_twins else [nameless]:
        for reading in group:
            reading.system = name_for(reading, [other for other in group if other is not reading])


def name_for(reading: Reading, others: Sequence[Reading]) -> str:
    path, task = reading.path, task_of(reading)
    twins = [other.path for other in others if other.path.stem == path.stem]
    # A folder with two files for one task cannot be one system's.
    if task and path.parent.name and not any(o.path.parent == path.parent and task_of(o) == task for o in others):
        return path.parent.name
    if any(twin.parent != path.parent for twin in twins):
        own = [part for part in path.parent.parts if not all(part in twin.parent.parts for twin in twins)]
        return "/".join(own) or path.parent.name or path.stem
    if reading.sheet.is_lines and path.suffix[1:2].isdecimal():  # llama-3.1 has no ending
        return path.name
    return path.suffix[1:] if twins and reading.sheet.is_lines else path.stem  # test.bart beside test.gpt


def task_of(reading: Reading) -> str:
    pattern = reading.layout.task_in_name if reading.layout else ""
    found = re.match(pattern, reading.path.name) if pattern else None
    return found[1] if found else ""


def is_one_system(reading: Reading, readings: Sequence[Reading]) -> bool:
    if reading.having("system") or len(columns := reading.having(RESPONSE, CHAT, CONVERSATION)) != 1:
        return False
    (column,) = columns
    is_plain = folded(last_name(column)) in (*KNOWN, *WHOLE, "chat") and not is_gold(column)
    if reading.roles[column] == RESPONSE or is_plain:
        return True
    return any(other.roles.get(column) in (CHAT, CONVERSATION) for other in readings if other is not reading)
