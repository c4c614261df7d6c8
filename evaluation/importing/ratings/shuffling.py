"""Where winners are sides, a further column may say that raters saw the systems in another order."""

from evaluation.importing.doubts import Unsure
from evaluation.importing.reading import TAG, Reading, merged_doubts
from evaluation.importing.words import SWAP_WORDS, has_word

SIDE_WORDS = {"left": ("left", "first"), "right": ("right", "second")}
QUESTION = "Winners are given by side. Does {} change which system was on which side?"
UNCHANGED = "the sides are those of the systems' columns"


def ask_about_shuffling(reading: Reading) -> None:
    if reading.having("left_system", "right_system") or not (reading.having("system_a") and reading.having("system_b")):
        return
    for column in (one for one in reading.having(TAG) if one not in reading.chosen):
        if may_name_another_side(reading, column):
            sides = [side for side, words in SIDE_WORDS.items() if has_word(column, words)] or list(SIDE_WORDS)
            answers = {f"it names the system on the {side}": {column: f"{side}_system"} for side in sides}
            reading.ask(QUESTION.format(column), [column], answers | {UNCHANGED: {column: TAG}})
        elif may_mark_a_swap(reading, column):
            question = f"{QUESTION.format(column)} If so, add a column left_system."
            reading.ask(question, [column], {UNCHANGED: {column: TAG}})
        if reading.doubts:
            raise Unsure(merged_doubts([reading]))


def may_name_another_side(reading: Reading, column: str) -> bool:
    """Whether it has one of each row's systems, and does not just repeat a side."""
    names = (column, reading.having("system_a")[0], reading.having("system_b")[0])
    cells, first, second = (reading.sheet.caseless(name) for name in names)
    if not all(cell in both for cell, *both in zip(cells, first, second, strict=True)):
        return False
    if cells == first:
        return has_word(column, SIDE_WORDS["right"])
    if cells == second:
        return has_word(column, SIDE_WORDS["left"])
    return not has_word(column, ("winner", "preferred", "gold"))


def may_mark_a_swap(reading: Reading, column: str) -> bool:
    if not has_word(column, SWAP_WORDS):
        return False
    marks = set(reading.sheet.caseless(column))
    return len(marks) == 2 or marks <= {"true", "yes", "1", "ba"}
