"""What names an item, so that the rows of all systems and files meet at the right one."""

from collections.abc import Sequence

from evaluation.importing.outputs.peers import groups_by_items, item_keys
from evaluation.importing.outputs.roles import (
    CONTEXTS,
    ID_NAMES,
    INDEX_NAMES,
    JOINING,
    OF_PAIRS,
    OUTPUTS,
    REPLY,
    RESPONSE,
    TURN_NAMES,
    Purpose,
)
from evaluation.importing.outputs.systems import task_of
from evaluation.importing.profiles import Kind, mostly
from evaluation.importing.reading import TAG, Reading, one_of
from evaluation.importing.tables.sheet import ROW_NUMBER
from evaluation.importing.words import has_word, words_of
from groundhog_common.files import folded

COUNTERS = {"id", "idx", "index"}  # which any script may have made
OF_ONE_OUTPUT = ("answer", "ans", "response", "request", "model", "system", "run", "worker", "user")


def has_repeats(reading: Reading, columns: Sequence[str]) -> bool:
    return bool(columns) and reading.sheet.distinct(*columns) < len(reading.sheet.rows)


def possible_ids(reading: Reading) -> dict[str, str]:
    """By their folded names; the likeliest first."""
    columns = {folded(one): one for one in reading.sheet.columns if reading.roles.get(one, TAG) in ("id", TAG)}
    known = [name for name in ID_NAMES if name in columns]
    others = [
        name
        for name, column in columns.items()
        if words_of(column)[-1:] in (("id",), ("qid",), ("key",))
        and not has_word(column, OF_ONE_OUTPUT)
        and not has_repeats(reading, [column, *reading.having("system")])
    ]
    return {name: columns[name] for name in (*known, *others)}


def share_one_id(readings: Sequence[Reading]) -> None:
    """A file with no context is joined by its id alone, so a counter of its own must not pass for the question's."""
    asking = next((one for one in readings if one.having(*CONTEXTS)), readings[0] if readings else None)
    if asking is None or (asking.having("dialogue") and not asking.having("id")):
        return
    for reading in readings:
        if reading is asking or reading.having(*CONTEXTS, *OF_PAIRS) or reading.column("id") in reading.given:
            continue
        theirs = possible_ids(asking)
        if not (columns := joining_columns(reading, asking)):
            continue
        take_id(reading, columns[0])
        if folded(columns[0]) in theirs and asking.column("id") not in asking.given:
            take_id(asking, theirs[folded(columns[0])])
        if len(columns) > 1:
            answers = one_of(columns, "id")
            reading.ask("Which column joins its answers to their questions?", columns, answers, in_every_file=True)


def joining_columns(reading: Reading, asking: Reading) -> list[str]:
    """Those that have the name of one of the questions' ids, or its values. Of two with the same cells, one will do."""
    theirs, wanted = possible_ids(asking), set(item_keys(asking)) if asking.having("id") else set()
    by_cells: dict[str, str] = {}
    for name, column in possible_ids(reading).items():
        if name in theirs or mostly([str(cell) in wanted for cell in reading.sheet.filled(column)]):
            by_cells.setdefault(repr(reading.sheet.values(column)), column)
    shared = [column for column in by_cells.values() if folded(column) in theirs]
    return shared if shared and COUNTERS.isdisjoint(map(folded, shared)) else list(by_cells.values())


def take_id(reading: Reading, column: str) -> None:
    reading.roles |= dict.fromkeys(reading.having("id"), TAG) | {column: "id"}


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


def take_index_as_id(readings: Sequence[Reading]) -> None:
    """pandas' index names the items only where nothing else can. Another file may have them in another order."""
    indexed = [r for r in readings if r.named(INDEX_NAMES) and not r.having("id", "dialogue", "system")]
    is_needed = any(not one.having(*CONTEXTS) or has_repeats(one, one.having(*CONTEXTS)) for one in indexed)
    for reading in indexed if is_needed or len(readings) == 1 else ():
        reading.roles[reading.named(INDEX_NAMES)[0]] = "id"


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
            note = "no id comes twice, so replies are joined by their context."
            reading.sheet.notes.append(f"{reading.sheet.name}: {note}")


def ask_about_conditions(reading: Reading) -> None:
    """One model may have several rows for an item: one for each condition, or for each seed."""
    keys = reading.having("id", "turn") if reading.having("id") else reading.having("dialogue", "turn", *CONTEXTS)
    columns = [*keys, *reading.having("system")]
    labels = [one for one in reading.free() if reading.kind(one) in (Kind.LABELS, Kind.NUMBERS, Kind.WORDS)]
    if reading.layout or reading.doubts or not keys or not labels or not reading.having("system"):
        return
    replies = reading.having(RESPONSE)
    if not has_repeats(reading, columns) or has_repeats(reading, [*columns, *replies]):
        return
    few = [one for one in labels if reading.sheet.distinct_filled(one) <= 20]
    if column := next((one for one in few if not has_repeats(reading, [*columns, one])), None):
        answers = {
            f"each {column} makes another system": dict.fromkeys([*reading.having("system"), column], "system"),
            f"each {column} makes another item": {column: "turn"},
        }
        reading.ask(f"A system has several replies to one item, which {column} tells apart.", [column], answers)


def ask_how_to_join(readings: Sequence[Reading], purpose: Purpose) -> None:
    """A file with only replies can be joined by nothing but its order."""
    if len({len(reading.sheet.rows) for reading in readings}) > 1 or any(reading.doubts for reading in readings):
        return
    for reading in [one for one in readings if one.having(*OUTPUTS) and not one.having(*JOINING, *OF_PAIRS)][:1]:
        if len(readings) > 1:
            question = "It has no id and no context. Are the files' rows in the same order?"
            reading.ask(question, [], {"they are": {ROW_NUMBER: "id"}}, in_every_file=True)
        elif purpose.per_task == 1:
            question = "It has no id and no context. Is each text to be rated alone?"
            reading.ask(question, [], {"it is": {ROW_NUMBER: "id"}})


def separate_tasks(readings: Sequence[Reading]) -> None:
    """Each task's files may count their items from the start again."""
    if len(set(filter(None, map(task_of, readings)))) > 1:
        for reading in readings:
            reading.id_prefix = f"{task}/" if (task := task_of(reading)) else ""
        return
    if len(readings) < 4 or not all(reading.having("id") and reading.having(*CONTEXTS) for reading in readings):
        return
    groups = groups_by_items(readings)
    ids = [{key for reading in group for key in item_keys(reading)} for group in groups]
    names = [shared_name(group) for group in groups]
    if all(names) and len(set(names)) == len(names) and sum(map(len, ids)) > len(set().union(*ids)):
        for group, name in zip(groups, names, strict=True):
            for reading in group:
                reading.id_prefix = f"{name}/"


def shared_name(group: Sequence[Reading]) -> str:
    """Of one task's files, as in MODEL/TASK.jsonl or TASK/MODEL.jsonl."""
    for names in ({one.path.stem for one in group}, {one.path.parent.name for one in group}):
        if len(names) == 1 < len(group):
            return names.pop()
    return ""
