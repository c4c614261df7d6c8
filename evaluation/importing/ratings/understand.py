"""Gives every column of a ratings file its role, or a question about it."""

from evaluation.importing import layouts
from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices
from evaluation.importing.profiles import TEXTS, Kind, are_names
from evaluation.importing.ratings import forms, questions, stated_design
from evaluation.importing.ratings.missing_roles import ask_for_missing
from evaluation.importing.ratings.roles import (
    KNOWN,
    NAMES,
    OF_PAIRS,
    OWN,
    OWN_NAMES,
    ROLES,
    SCORE,
    TEXT_NAMES,
    VERDICTS,
)
from evaluation.importing.reading import Reading, check_choices_were_used, one_of, start_reading
from evaluation.importing.tables.read import read_sheet
from evaluation.importing.words import REPLY_WORDS, by_sides, has_word, is_about, last_name
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import listed


def one_file(batch: Batch) -> File:
    if len(batch.files) > 1:
        raise InputError(f"Give one file of ratings, not {listed([file.name for file in batch.files])}.")
    return batch.files[0]


def understand_ratings(file: File, choices: Choices) -> Reading:
    for setting in choices.settings:
        if setting.option == "column" and setting.value not in ROLES and not setting.value.endswith(("_a", "_b")):
            raise InputError(f"{setting.value!r} is not a column role. Use one of {', '.join(ROLES)}.")
    sheet = read_sheet(file, KNOWN.__contains__, choices)
    keys = [folded(column) for column in sheet.columns]
    if len(set(keys)) < len(keys):
        raise InputError(f"{file.name} has two columns named {max(keys, key=keys.count)!r}.")
    is_export = stated_design.COLUMN in keys
    # A file that has our own names is no other tool's, whatever further columns it has.
    possible = [one for one in layouts.RATINGS if "system_a" not in keys or "system_a" not in one.roles.values()]
    reading = start_reading(sheet, () if is_export else possible, choices)
    check_choices_were_used([reading], choices)
    if is_export:
        name_exported(reading)
    else:
        forms.open_cells(reading)
        forms.join_options(reading)
        name_columns(reading)
        (questions.find_scales if reading.having(*OF_PAIRS) else questions.find_questions)(reading)
        ask_for_missing(reading)
    reading.keep_the_rest()
    return reading


def name_exported(reading: Reading) -> None:
    """An export's further columns are its tags, whatever their names."""
    columns = {folded(column): column for column in reading.free()}
    statement = (
        next(iter(reading.sheet.filled(columns[stated_design.COLUMN])), "") if stated_design.COLUMN in columns else ""
    )
    stated = stated_design.read_stated(str(statement), reading.sheet.name) if statement else None
    answers = stated_design.answer_columns(stated) if stated else []
    for key, column in columns.items():
        if key in answers or key in OWN_NAMES or key.endswith("_range"):
            reading.roles[column] = OWN
        elif key in (*NAMES, "system_a", "system_b", "response_a", "response_b") and not reading.having(key):
            reading.roles[column] = key
        elif not stated and key.endswith(("_a", "_b")) and f"{key[:-2]}_range" in columns:
            reading.roles[column] = f"score{key[-2:]}"


def first_named(reading: Reading, names: tuple[str, ...]) -> list[str]:
    return (reading.named(names) or reading.named(names, nested=True))[:1]


def name_columns(reading: Reading) -> None:
    for role in ("system_a", "system_b", "response_a", "response_b"):
        if not reading.having(role):
            reading.roles |= dict.fromkeys(first_named(reading, (role,)), role)
    name_sides(reading)
    if reading.named(("winner",)) and not reading.having("system", *OF_PAIRS):  # such as model, opponent and winner
        reading.roles |= dict.fromkeys(reading.named(NAMES["system"])[:1], "system_a")
        reading.roles |= dict.fromkeys(reading.named(("opponent", "rival", "versus"))[:1], "system_b")
    is_of_one = not reading.having(*OF_PAIRS) and (reading.having("system") or first_named(reading, NAMES["system"]))
    for role, names in NAMES.items():
        if not reading.having(role) and role not in ("winner", *(() if is_of_one else ("system",))):
            reading.roles |= dict.fromkeys(first_named(reading, names), role)
    for column in reading.having("rater") if is_of_one else ():
        if (
            folded(column) in ("judge", "expert")
            and column not in reading.given
            and reading.kind(column) == Kind.NUMBERS
        ):
            answers = {"it numbers the raters": {column: "rater"}, "it has scores": {column: SCORE}}
            reading.ask(f"What are the numbers in {column}?", [column], answers)
    if not is_of_one and not reading.having(*VERDICTS):
        name_winner(reading)
    if not reading.having("dialogue"):
        name_dialogue(reading)
    reading.roles |= dict.fromkeys(reading.named(OWN_NAMES), OWN)


def name_winner(reading: Reading) -> None:
    answers = questions.answer_columns(reading)
    found = [column for column in reading.named(NAMES["winner"]) if column in answers][:1]
    found = found or [column for column in reading.named(NAMES["winner"], nested=True) if column in answers]
    reading.roles |= dict.fromkeys(found[:1], "winner")
    if len(found) > 1:
        reading.ask("Which column says who won?", found, one_of(found, "winner"))


def name_dialogue(reading: Reading) -> None:
    """By its text. A task's id will do only where no text is shared by several tasks."""
    items = [column for column in reading.having("item") if folded(column) == "item"]
    answers = questions.answer_columns(reading) if reading.layout and reading.layout.answers_under else []
    shown = [one for one in reading.free() if one not in answers and reading.kind(one) in (*TEXTS, Kind.NESTED)]
    # One that is the same in every row is the question put to the raters.
    shown = [column for column in shown if reading.sheet.distinct(column) > 1 or len(reading.sheet.rows) < 4]
    texts = [column for column in reading.named(TEXT_NAMES, nested=True) if column in shown]
    inputs = [column for column in texts if folded(last_name(column)) == "input"]
    reading.roles |= dict.fromkeys(items or texts[:1] + inputs[: bool(texts)], "dialogue")
    tasks = reading.named((folded(reading.layout.task_id),) if reading.layout else ("hitid",))
    if not tasks:
        return
    if reading.having("dialogue"):
        reading.roles |= {} if reading.having("item") else {tasks[0]: "item"}
        return
    if not any(reading.sheet.distinct(one) < reading.sheet.distinct(tasks[0]) for one in shown if not is_about(one)):
        reading.roles[tasks[0]] = "dialogue"


def name_sides(reading: Reading) -> None:
    """Such as model_1 and model_2."""
    for stem, both in by_sides(reading.free()).items():
        filled = [reading.sheet.filled(column) for column in both]
        if stem.removesuffix("s") in NAMES["system"] and all(map(are_names, filled)):
            roles = ("system_a", "system_b")
        elif has_word(stem, REPLY_WORDS) and not is_about(stem) and reading.kind(both[0]) in (*TEXTS, Kind.WORDS):
            roles = ("response_a", "response_b")
        else:
            continue
        if not reading.having(*roles):
            reading.roles |= dict(zip(both, roles, strict=True))
