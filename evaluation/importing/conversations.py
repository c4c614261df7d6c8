"""A cell that holds a whole conversation, and whose turns in it are judged."""

from evaluation.importing.content import Conversation
from evaluation.importing.contexts import read_context
from evaluation.importing.sheets import Sheet
from groundhog_common.errors import InputError
from groundhog_common.text import listed

MACHINES = {"assistant", "bot", "chatbot", "model", "gpt", "ai", "agent"}
SAMPLE = 100  # cells


def read_conversation(cell: object, system: str, speaker: str, where: str) -> Conversation:
    """`speaker` is the one that the file names as judged, if it names one."""
    thread = read_context([cell], where)
    if thread is None or not all(turn.speaker for turn in thread.turns):
        raise InputError(
            f"{where}: the conversation of {system} has no turns. Give a list of turns or messages, or two or more "
            "lines of `Name: text`."
        )
    return Conversation(thread.turns, judged_speaker([turn.speaker for turn in thread.turns], system, speaker, where))


def judged_speaker(speakers: list[str], system: str, named: str, where: str) -> str:
    distinct = list(dict.fromkeys(speakers))
    # A first turn by "system" is a prompt. A "System" that speaks later is the machine, as in FED.
    talking_system = {"system"} & {speaker.casefold() for speaker in speakers[1:]}
    if named in distinct:
        return named
    for wanted in [{named.casefold()}] if named else [{system.casefold()}, MACHINES, talking_system]:
        found = [speaker for speaker in distinct if speaker.casefold() in wanted]
        if len(found) == 1:
            return found[0]
        if found:
            break
    problem = f"has no speaker {named!r}" if named else "does not show whose turns are judged"
    raise InputError(
        f"{where}: the conversation of {system} {problem}. Its speakers are {listed(distinct)}. "
        "Name one of them in a `speaker` column."
    )


def filled_cells(sheet: Sheet, column: str) -> list[object]:
    return [row[column] for _, row in sheet.rows if row.get(column) not in (None, "")]


def only_conversations(sheet: Sheet, column: str) -> bool:
    cells = filled_cells(sheet, column)
    return bool(cells) and all(map(has_two_speakers, cells))


def mostly_conversations(sheet: Sheet, column: str) -> bool:
    """Reading the column then names the line of a cell that is none."""
    cells = filled_cells(sheet, column)[:SAMPLE]
    return sum(map(has_two_speakers, cells)) > len(cells) / 2


def has_two_speakers(cell: object) -> bool:
    if isinstance(cell, list) and not all(isinstance(turn, dict) for turn in cell):
        return False
    try:
        thread = read_context([cell], "")
    except InputError:
        return False
    return thread is not None and len({turn.speaker for turn in thread.turns}) > 1
