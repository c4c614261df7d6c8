"""Gives every column of a study's files its role, or a question about it."""

from collections.abc import Sequence

from evaluation.importing import layouts
from evaluation.importing.choices import Choices, Setting
from evaluation.importing.doubts import Answer, Doubt
from evaluation.importing.layout_rows import layout_of
from evaluation.importing.outputs import context_columns, ids, systems
from evaluation.importing.outputs.advice import ask_about_shape
from evaluation.importing.outputs.aligned import read_aligned
from evaluation.importing.outputs.cells import ask_about_lists
from evaluation.importing.outputs.named import name_columns
from evaluation.importing.outputs.questions_file import settle_questions_file
from evaluation.importing.outputs.replies import find_response, is_one_systems
from evaluation.importing.outputs.roles import (
    CONTEXTS,
    KNOWN,
    OUTPUTS,
    REPLY,
    ROLES,
    WITH_A_CONTEXT,
    Purpose,
)
from evaluation.importing.outputs.talks import find_talks
from evaluation.importing.outputs.wide import find_systems
from evaluation.importing.reading import Reading, check_choices_were_used, start_reading
from evaluation.importing.tables.read import read_sheet
from evaluation.importing.tables.sheet import Sheet
from evaluation.importing.words import is_gold
from groundhog_common.errors import InputError
from groundhog_common.files import File


def read_outputs_sheet(file: File, choices: Choices) -> Sheet:
    sheet = read_sheet(file, KNOWN.__contains__, choices)
    if not sheet.rows:
        raise InputError(f"{file.name} has no rows of data.")
    return sheet


def summary_notes(sheets: Sequence[Sheet]) -> dict[str, str]:
    """By file, for those that a tool writes beside its outputs."""
    found = {sheet.name: layout_of(sheet, layouts.SUMMARIES) for sheet in sheets}
    kinds = {name: layout.name for name, layout in found.items() if layout}
    if any(len(sheet.rows) > 3 for sheet in sheets):
        kinds = {sheet.name: "one object, like a run's settings" for sheet in sheets if sheet.is_one_object} | kinds
    return {name: f"{name} is left out: it has {kind}, and no outputs." for name, kind in kinds.items()}


def understand(sheets: Sequence[Sheet], choices: Choices, purpose: Purpose) -> list[Reading]:
    for setting in choices.settings:
        if setting.option == "column" and setting.value not in ROLES:
            raise InputError(f"{setting.value!r} is not a column role. Use one of {', '.join(ROLES)}.")
    readings = [start_reading(sheet, layouts.OUTPUTS, choices, whole=purpose.whole) for sheet in sheets]
    check_choices_were_used(readings, choices)
    tables = [reading for reading in readings if not reading.sheet.is_lines]
    only_named = not choices.from_preview and names_all_replies(tables, purpose)
    by_names(tables)
    read_aligned(readings, purpose)
    find_contexts(tables, readings, purpose)
    find_outputs(tables, readings, purpose, only_named)
    find_how_rows_meet(tables, readings, purpose)
    for reading in tables:
        context_columns.ask_about_rivals(reading)
        ask_about_lists(reading)
        ask_if_needed(reading, readings)
        reading.keep_the_rest()
    systems.name_after_files(readings)
    return readings


def by_names(tables: Sequence[Reading]) -> None:
    for reading in tables:
        name_columns(reading)
    ids.share_one_id(tables)
    for reading in tables:
        ids.find_ids(reading)


def find_contexts(tables: Sequence[Reading], readings: Sequence[Reading], purpose: Purpose) -> None:
    context_columns.find_questions_file(tables)
    has_context = purpose.has_runs or any(one.having(*WITH_A_CONTEXT) for one in readings)
    for reading in tables:
        if not reading.doubts and not reading.layout:
            ask_about_shape(reading, purpose, has_context)
        context_columns.drop_copies(reading, tables)
        context_columns.take_retrieved_as_grounding(reading, tables)


def find_outputs(tables: Sequence[Reading], readings: Sequence[Reading], purpose: Purpose, only_named: bool) -> None:
    for reading in tables:
        if reading.having(*(role for role in OUTPUTS if role != REPLY)):
            continue
        if reading.having(REPLY) and (only_named or reading.layout):
            continue
        if settle_questions_file(reading, readings):
            continue
        if reading.having("system") or is_one_systems(reading, tables):
            find_response(reading, tables)
        else:
            find_systems(reading, readings, purpose)
    for reading in tables:
        context_columns.drop_question_in_history(reading)
    find_talks(tables, purpose)
    context_columns.find_questions_by_turn(tables)
    systems.take_reference_files(tables)


def find_how_rows_meet(tables: Sequence[Reading], readings: Sequence[Reading], purpose: Purpose) -> None:
    ids.join_by_context(readings, purpose)
    ids.take_index_as_id(readings)
    ids.ask_how_to_join(readings, purpose)
    ids.separate_tasks(readings)
    for reading in tables:
        ids.ask_about_conditions(reading)


def names_all_replies(readings: Sequence[Reading], purpose: Purpose) -> bool:
    """Columns that are named as replies are the only ones, if they are enough. One gold answer only joins the rest."""
    named = {column for reading in readings for column in reading.having(REPLY) if column in reading.chosen}
    return len(named) >= 2 or (purpose.per_task == 1 and not all(map(is_gold, named)))


def ask_if_needed(reading: Reading, readings: Sequence[Reading]) -> None:
    """A file with no reply, context or reference may be a stray one, or one whose columns were all missed."""
    if len(readings) == 1 or reading.doubts or reading.having("questions", "reference", *OUTPUTS, *CONTEXTS):
        return
    if reading.having("id") and reading.chosen:
        return
    name, texts = reading.sheet.name, reading.free()[:4]
    answers = [Answer("it is not needed", (Setting("skip", file=name),))]
    answers += [Answer(f"{column} has its replies", (Setting("column", "response", column, name),)) for column in texts]
    reading.doubts.append(Doubt(name, "No reply and no context was found in it.", answers))
