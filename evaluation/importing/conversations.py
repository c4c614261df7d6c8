"""A cell that holds a whole conversation, and whose turns in it are judged."""

from collections.abc import Sequence

from evaluation.importing.content import Conversation
from evaluation.importing.contexts import read_context
from evaluation.importing.labels import LABEL, cut_at, speaker_labels
from evaluation.importing.speakers import MACHINES, PEOPLE, PROMPT, chat_speakers, machines_among, system_talks
from evaluation.importing.tables.records import is_talk
from evaluation.importing.tables.sheet import Sheet
from groundhog_common.errors import InputError
from groundhog_common.text import listed, storable
from groundhog_common.turns import Turn

SAMPLE = 50  # cells
SURE_SPEAKERS = PEOPLE | (MACHINES - {"model"})  # "Model:" is a common heading too


def read_conversation(cell: object, system: str, speaker: str, where: str) -> Conversation:
    """`speaker` is the one that the file names as judged, if it names one."""
    turns = all_turns(cell, where)
    if not turns:
        raise InputError(
            f"{where}: the conversation of {system} has no turns. Give a list of turns or messages, or two or more "
            "lines of `Name: text`."
        )
    if conversation := judged_conversation(cell, turns, system, speaker):
        return conversation
    problem = f"has no speaker {speaker!r}" if speaker else "does not show whose turns are judged"
    raise InputError(
        f"{where}: the conversation of {system} {problem}. Its speakers are {speakers_listed(turns)}. "
        "Name one of them in a `speaker` column."
    )


def all_turns(cell: object, where: str) -> Sequence[Turn]:
    """With every label of a text as a speaker. Empty if the cell is no conversation."""
    thread = read_context([cell], where)
    if thread is None or not all(turn.speaker for turn in thread.turns):
        return ()
    text = transcript_in(cell)
    return cut_at(text, speaker_labels(text)) if text else thread.turns


def speakers_listed(turns: Sequence[Turn]) -> str:
    return listed(list(dict.fromkeys(turn.speaker for turn in turns)))


def judged_conversation(cell: object, turns: Sequence[Turn], system: str, named: str) -> Conversation | None:
    """`turns` are all of the cell's. None where it does not show who is judged."""
    labels, text = [turn.speaker for turn in turns], transcript_in(cell)
    is_chat = text and chat_speakers(labels)
    machines = machines_among(labels)
    judged = judged_speaker(labels, system, named, machines[:1] if is_chat else machines)
    if judged is None:
        return None
    if text and (speakers := chat_speakers(labels, judged)):
        turns = cut_at(text, [label for label in speaker_labels(text) if label[1] in speakers])
    return Conversation(tuple(turns), judged)


def transcript_in(cell: object) -> str:
    """Its text, if that is lines of `Name: text`."""
    text = storable(cell) if isinstance(cell, str) else ""
    return text if LABEL.match(text) else ""


def judged_speaker(speakers: list[str], system: str, named: str, machines: list[str]) -> str | None:
    def called(name: str) -> list[str]:
        return [speaker for speaker in dict.fromkeys(speakers) if speaker.casefold() == name.casefold()]

    if named:
        choices = [[named] if named in speakers else called(named)]
    else:
        # A system called "human" wrote the assistant's turns, where there are any, and not those of the one who asks.
        by_name = [] if system.casefold() in PEOPLE else called(system)
        choices = [by_name, machines, called("system") if system_talks(speakers) else [], called(system)]
    found = next(filter(None, choices), [])
    return found[0] if len(found) == 1 else None


def mostly_conversations(cells: Sequence[object]) -> bool:
    """Reading the column then names the line of a cell that is none."""
    return sum(len(speakers_in(cell)) > 1 for cell in cells[:SAMPLE]) > len(cells[:SAMPLE]) / 2


def are_conversations(sheet: Sheet, column: str, system: str) -> bool:
    """Of a column that would otherwise hold replies, which may have headings such as "Thought:" and "Answer:".

    `system` is the one that the column names, if it names one.
    """
    if not mostly_conversations(sheet.filled(column)):
        return False
    others = [sheet.sample(other) for other in sheet.columns if other != column]
    for cell, *beside in zip(sheet.sample(column), *others, strict=True):
        names = {system.casefold(), *(str(one).casefold() for one in beside)}
        speakers = {speaker.casefold() for speaker in speakers_in(cell)}
        if len(speakers) > 1 and (not transcript_in(cell) or speakers & (SURE_SPEAKERS | names)):
            return True
    return False


def speakers_in(cell: object) -> set[str]:
    if isinstance(cell, list) and not is_talk(cell):
        return set()
    try:
        thread = read_context([cell], "")
    except InputError:
        return set()
    return {turn.speaker for turn in thread.turns} - {PROMPT} if thread else set()
