"""What names an item, and what names the system of a file that does not say."""

import re
from collections.abc import Sequence

from evaluation.importing.outputs.peers import item_keys, share_items
from evaluation.importing.outputs.roles import (
    CHAT,
    CONTEXTS,
    CONVERSATION,
    INDEX_NAMES,
    KNOWN,
    OF_PAIRS,
    OUTPUTS,
    REPLY,
    RESPONSE,
    TURN_NAMES,
    WHOLE,
    Purpose,
)
from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.tables.sheet import ROW_NUMBER
from evaluation.importing.words import is_gold, last_name
from groundhog_common.files import folded

REFERENCE_NAMES = ("reference", "references", "reference_answer", "reference_answers", "ref", "refs")


def has_repeats(reading: Reading, columns: Sequence[str]) -> bool:
    rows = list(zip(*(map(str, reading.sheet.values(column)) for column in columns), strict=True))
    return len(set(rows)) < len(rows)


def find_ids(reading: Reading) -> None:
    """A dialogue's id is the item's too, unless one system has several rows for it."""
    outer = reading.column("id") or reading.column("dialogue")
    turns = reading.named(TURN_NAMES)
    if not outer or reading.having("turn", *OF_PAIRS) or not (turns or reading.roles[outer] == "dialogue"):
        return
    repeats = has_repeats(reading, [outer, *reading.having("system")])
    if repeats and turns:
        reading.roles[turns[0]] = "turn"
    if outer not in reading.given and (turns or not repeats or not reading.having(*CONTEXTS)):
        reading.roles[outer] = "id"


def take_index_as_id(reading: Reading, readings: Sequence[Reading]) -> None:
    """pandas' index names the items only where nothing else can. Another file may have them in another order."""
    index = reading.named(INDEX_NAMES)
    if index and not reading.having("id", "dialogue", "system"):
        contexts = reading.having(*CONTEXTS)
        if len(readings) == 1 or not contexts or has_repeats(reading, contexts):
            reading.roles[index[0]] = "id"


def join_by_context(readings: Sequence[Reading], purpose: Purpose) -> None:
    """Where each output has an id of its own, as a request does, the ids can pair nothing."""
    if purpose.per_task == 1 or purpose.has_runs:
        return
    for one in readings:
        if not (one.having("id") and one.having(*CONTEXTS) and one.having(RESPONSE)) or one.having(REPLY):
            return
    ids = [key for reading in readings for key in item_keys(reading)]
    if len(set(ids)) < len(ids) or any(reading.column("id") in reading.given for reading in readings):
        return
    contexts = [repr(row) for r in readings for row in zip(*map(r.sheet.values, r.having(*CONTEXTS)), strict=True)]
    if len(set(contexts)) <= len(contexts) / 1.5:
        for reading in readings:
            reading.roles |= dict.fromkeys(reading.having("id"), TAG)
            reading.sheet.notes.append(
                f"{reading.sheet.name}: no id comes twice, so replies are joined by their context."
            )


def ask_how_to_join(reading: Reading, readings: Sequence[Reading], purpose: Purpose) -> None:
    """A file with no ids beside one that has, or with only replies, can be joined by nothing but its order."""
    joinable = reading.having("id", "dialogue", "questions", CHAT, CONVERSATION, *CONTEXTS, *OF_PAIRS)
    rows = {len(other.sheet.rows) for other in readings}
    if not joinable and reading.having(*OUTPUTS) and len(rows) == 1 and not any(other.doubts for other in readings):
        if len(readings) > 1:
            question = "It has no id and no context. Are the files' rows in the same order?"
            reading.ask_of_all(question, "they are", {ROW_NUMBER: "id"})
        elif purpose.per_task == 1:
            question = "It has no id and no context. Is each text to be rated alone?"
            reading.ask_of_all(question, "it is", {ROW_NUMBER: "id"})


def take_reference_files(readings: Sequence[Reading]) -> None:
    """MT-Bench keeps them like a system's answers, in the folder reference_answer."""
    for reading in readings if len(readings) > 1 else ():
        names = {folded(reading.path.stem), folded(reading.path.parent.name)}
        response = reading.column(RESPONSE)
        if not response or response in reading.chosen or reading.having(REPLY) or names.isdisjoint(REFERENCE_NAMES):
            continue
        if folded(reading.path.stem) in REFERENCE_NAMES or any(r.path.parent != reading.path.parent for r in readings):
            reading.roles |= dict.fromkeys(reading.having("system", "reference"), IGNORE) | {response: "reference"}


def name_systems(readings: Sequence[Reading]) -> None:
    """After the file; or after its folder, where files of one name answer the same items."""
    nameless = [reading for reading in readings if is_one_system(reading, readings)]
    for reading in nameless:
        path = reading.path
        twins = [r.path for r in nameless if r is not reading and r.path.stem == path.stem and share_items(reading, r)]
        if is_named_by_folder(reading, nameless):
            reading.system = path.parent.name
        elif twins and all(twin.parent == path.parent for twin in twins):  # test.bart beside test.gpt
            reading.system = path.suffix.lstrip(".") if reading.sheet.is_lines else path.stem
        elif twins:
            own = [part for part in path.parent.parts if not all(part in twin.parent.parts for twin in twins)]
            reading.system = "/".join(own) or path.parent.name or path.stem
        else:
            reading.system = path.stem


def is_named_by_folder(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Not where the folder has two files for one task, which must then be two systems'."""
    task, folder = task_of(reading), reading.path.parent
    fellows = [other for other in readings if other.path.parent == folder and task_of(other) == task]
    return bool(task and folder.name) and len(fellows) == 1


def task_of(reading: Reading) -> str:
    pattern = reading.layout.task_in_name if reading.layout else ""
    found = re.match(pattern, reading.path.name) if pattern else None
    return found[1] if found else ""


def is_one_system(reading: Reading, readings: Sequence[Reading]) -> bool:
    if reading.having("system") or len(columns := reading.having(RESPONSE, CHAT, CONVERSATION)) != 1:
        return False
    (column,) = columns
    is_shared = any(column in other.having(CHAT, CONVERSATION) for other in readings if other is not reading)
    is_plain = folded(last_name(column)) in (*KNOWN, *WHOLE, "chat") and not is_gold(column)
    return reading.roles[column] == RESPONSE or is_plain or is_shared


def separate_tasks(readings: Sequence[Reading]) -> None:
    if len(set(filter(None, map(task_of, readings)))) > 1:
        for reading in readings:
            reading.id_prefix = f"{task}/" if (task := task_of(reading)) else ""
