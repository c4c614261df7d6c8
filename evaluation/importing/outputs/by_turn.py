"""A question of several turns, as in MT-Bench. Each turn is an item, after the system's own earlier replies."""

from collections.abc import Mapping
from dataclasses import replace

from evaluation.importing.content import Context
from evaluation.importing.contexts import ASSISTANT, MOST_TURNS, USER
from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from evaluation.importing.outputs.cells import one_text
from groundhog_common.errors import InputError
from groundhog_common.text import counted
from groundhog_common.turns import Turn

MOST_QUESTIONS = MOST_TURNS // 20  # each item repeats the turns before it


def entries_by_turn(
    outputs: Outputs, row: Entry, asked: object, replies: Mapping[str, object], reference: object, *, is_pair: bool
) -> list[Entry]:
    """`asked` is None where an earlier file gave the questions for this id."""
    where = row.where
    questions = outputs.questions[row.key] if asked is None else texts_in(asked, f"{where}: a question")
    if not 0 < len(questions) <= MOST_QUESTIONS:
        raise InputError(f"{where}: a question needs from 1 to {MOST_QUESTIONS} turns.")
    if not replies and outputs.questions.setdefault(row.key, questions) != questions:
        raise InputError(f"{where}: the id {row.key!r} has other questions in an earlier row or file.")
    answers = {system: texts_in(cell, f"{where}: the reply of {system}") for system, cell in replies.items()}
    for system, texts in answers.items():
        if len(texts) > len(questions) or (len(questions) > 1 and isinstance(replies[system], str)):
            given, wanted = counted(len(texts), "reply", "replies"), counted(len(questions), "turn")
            raise InputError(f"{where}: {system} has {given} for a question of {wanted}. Give a list, one for each.")
    references = texts_in(reference, f"{where}: the reference")
    if is_pair:
        outputs.set_apart(row, {system: tuple(texts) for system, texts in answers.items()})

    entries = []
    for number in range(len(questions)):
        item = replace(row, reference=references[number] if number < len(references) else "")
        if len(questions) > 1:
            item.key, item.dialogue = f"{row.key}-{number + 1}", row.thread
            item.tags = {"turn": str(number + 1), **row.tags}
        if not replies:
            entries.append(replace(item, replies={}, context=history(questions, [], 0) if number == 0 else None))
        for system, texts in answers.items():
            if number < len(texts):
                context = history(questions, texts, number)
                entries.append(replace(item, context=context, replies={system: texts[number]}))
    return entries


def texts_in(cell: object, where: str) -> list[str]:
    """Up to the first that is missing."""
    cells = [*cell, None] if isinstance(cell, list) else [cell, None]
    return [one_text(one, where) for one in cells[: cells.index(None)]]


def history(questions: list[str], answers: list[str], number: int) -> Context:
    exchanges = zip(questions[:number], answers, strict=False)
    turns = [turn for question, answer in exchanges for turn in (Turn(USER, question), Turn(ASSISTANT, answer))]
    return Context((*turns, Turn(USER, questions[number])), len(turns))
