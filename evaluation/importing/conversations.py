"""A cell that holds a whole conversation, and whose turns in it are judged."""

from typing import Any

from evaluation.importing.content import Conversation
from evaluation.importing.contexts import LABEL, read_context, turns_of
from evaluation.importing.sheets import Sheet
from groundhog_common.errors import InputError
from groundhog_common.text import listed

MACHINES = {"assistant", "bot", "chatbot", "model", "gpt", "ai", "agent"}
PEOPLE = {"user", "human"}
SAMPLE = 100  # cells


def read_conversation(cell: object, system: str, speaker: str, where: str) -> Conversation:
    """`speaker` is the one that the file names as judged, if it names one."""
    thread = read_context([cell], where)
    if thread is None or not all(turn.speaker for turn in thread.turns):
        raise InputError(
            f"{where}: the conversation of {system} has no turns. Give a list of turns or messages, or two or more "
            "lines of `Name: text`."
        )
    speakers = [turn.speaker for turn in thread.turns]
    judged = judged_speaker(speakers, system, speaker, where)
    user = next((other for other in speakers if other != judged and other.casefold() in PEOPLE), None)
    if user and is_transcript(cell):
        # A user's chat has no third speaker, but its turns have lines such as "Subject:" and "Step 1:".
        return Conversation(tuple(turns_of(str(cell), {speakers[0], user, judged})), judged)
    return Conversation(thread.turns, judged)


def is_transcript(cell: object) -> bool:
    return isinstance(cell, str) and bool(LABEL.match(cell.lstrip()))


def judged_speaker(speakers: list[str], system: str, named: str, where: str) -> str:
    distinct = list(dict.fromkeys(speakers))
    # A first turn by "system" is a prompt. A "System" that speaks later is the machine, as in FED.
    talking_system = {"system"} & {speaker.casefold() for speaker in speakers[1:]}
    if named in distinct:
        return named
    # A system called "human" wrote the assistant's turns, where there are any, and not those of the one who asks.
    own_name = {system.casefold()}
    for wanted in [{named.casefold()}] if named else [own_name - PEOPLE, MACHINES, talking_system, own_name]:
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


def filled_rows(sheet: Sheet, column: str) -> list[dict[str, Any]]:
    return [row for _, row in sheet.rows if row.get(column) not in (None, "")]


def mostly_conversations(sheet: Sheet, column: str) -> bool:
    """Reading the column then names the line of a cell that is none."""
    rows = filled_rows(sheet, column)[:SAMPLE]
    return sum(len(speakers_in(row[column])) > 1 for row in rows) > len(rows) / 2


def are_conversations(sheet: Sheet, column: str) -> bool:
    """Of a column that would otherwise hold replies, which may have headings such as "Thought:" and "Answer:"."""
    if not mostly_conversations(sheet, column):
        return False
    for row in filled_rows(sheet, column)[:SAMPLE]:
        names = {column.casefold(), *(str(cell).casefold() for other, cell in row.items() if other != column)}
        speakers = {speaker.casefold() for speaker in speakers_in(row[column])}
        if len(speakers) > 1 and (not is_transcript(row[column]) or speakers & {*MACHINES, *PEOPLE, *names}):
            return True
    return False


def speakers_in(cell: object) -> set[str]:
    if isinstance(cell, list) and not all(isinstance(turn, dict) for turn in cell):
        return set()
    try:
        thread = read_context([cell], "")
    except InputError:
        return set()
    return {turn.speaker for turn in thread.turns} if thread else set()
