"""Gives every column of a study's files its role, or a question about it."""

from collections.abc import Sequence

from evaluation.importing import layouts
from evaluation.importing.choices import Choices, Setting
from evaluation.importing.doubts import Answer, Doubt
from evaluation.importing.layout_rows import layout_of
from evaluation.importing.outputs import context_columns, identities
from evaluation.importing.outputs.advice import ask_about_shape
from evaluation.importing.outputs.aligned import read_aligned
from evaluation.importing.outputs.cells import ask_about_lists
from evaluation.importing.outputs.named import name_columns
from evaluation.importing.outputs.replies import find_response, is_one_systems
from evaluation.importing.outputs.roles import CONTEXTS, KNOWN, OUTPUTS, REPLY, ROLES, Purpose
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


def summary_note(sheet: Sheet) -> str:
    """For a file that a tool writes beside its outputs."""
    layout = layout_of(sheet, layouts.SUMMARIES)
    return f"{sheet.name} is left out: it has {layout.name}, and no outputs." if layout else ""


def understand(sheets: Sequence[Sheet], choices: Choices, purpose: Purpose) -> list[Reading]:
    for setting in choices.settings:
        if setting.option == "column" and setting.value not in ROLES:
            raise InputError(f"{setting.value!r} is not a column role. Use one of {', '.join(ROLES)}.")
    readings = [start_reading(sheet, layouts.OUTPUTS, choices, whole=purpose.whole) for sheet in sheets]
    check_choices_were_used(readings, choices)
    tables = [reading for reading in readings if not reading.sheet.is_lines]
    only_named = not choices.from_preview and names_all_replies(tables, purpose)

    for reading in tables:
        name_columns(reading)
        identities.find_ids(reading)
    read_aligned(readings, purpose)
    context_columns.find_questions_file(tables)
    for reading in tables:
        if not reading.doubts and not reading.layout:
            ask_about_shape(reading, readings, purpose)
        context_columns.drop_copies(reading, tables)
    # Each is judged by its columns as they stand now, whichever file comes first.
    of_one_system = [bool(reading.having("system")) or is_one_systems(reading, tables) for reading in tables]
    for reading, is_one in zip(tables, of_one_system, strict=True):
        if set(reading.roles.values()) & set(OUTPUTS) - {REPLY} or (
            reading.having(REPLY) and (only_named or reading.layout)
        ):
            continue
        if is_one:
            find_response(reading, tables)
        else:
            find_systems(reading, readings, purpose)
    find_talks(tables, purpose)
    context_columns.find_questions_by_turn(tables)

    identities.take_reference_files(tables)
    identities.join_by_context(readings, purpose)
    for reading in tables:
        identities.take_index_as_id(reading, readings)
        context_columns.ask_about_rivals(reading)
        ask_about_lists(reading)
    for reading in tables:
        identities.ask_how_to_join(reading, readings, purpose)
        ask_if_needed(reading, readings)
        reading.keep_the_rest()
    identities.name_systems(readings)
    identities.separate_tasks(readings)
    return readings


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
