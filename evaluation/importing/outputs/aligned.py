"""Plain text files whose lines belong together: a source, each system's replies, and perhaps a reference."""

from collections.abc import Sequence

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt
from evaluation.importing.outputs.roles import CONTEXTS, QUESTION_FILES, RESPONSE, Purpose
from evaluation.importing.profiles import samples_of
from evaluation.importing.reading import Reading
from evaluation.importing.tables.read import LINE
from evaluation.importing.tables.sheet import ROW_NUMBER
from evaluation.importing.words import GOLD_WORDS, REPLY_WORDS, has_word, is_gold, words_of
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import counted, listed

MOST_OFFERED = 8
SPLITS = ("test", "dev", "valid", "val", "eval")


def read_aligned(readings: Sequence[Reading], purpose: Purpose) -> None:
    texts = [reading for reading in readings if reading.sheet.is_lines]
    if not texts:
        return
    check_lengths(texts)
    tables = [reading for reading in readings if reading not in texts]
    has_context = bool(tables) or any(reading.having(*CONTEXTS) for reading in texts)
    for reading in texts:
        reading.sheet.add_column(ROW_NUMBER)
        reading.roles.setdefault(ROW_NUMBER, "id")
        role = role_by_name(reading.path.name)
        reading.roles.setdefault(LINE, RESPONSE if role == "context" and has_context else role)
    sources = [reading for reading in texts if reading.having(*CONTEXTS)]
    for table in tables:
        check_table(table, texts[0])
    for reading in texts if len(sources) == 1 else ():
        if reading.having(RESPONSE) and LINE not in reading.chosen:
            ask_if_gold(reading, sources[0])
    if not tables and len(texts) > 1 and len(sources) != 1:
        ask_for_source(sources or [r for r in texts if LINE not in r.chosen], texts, purpose)


def role_by_name(name: str) -> str:
    """The ending says most: `source.hyp` has replies."""
    for part in reversed(name.split(".")):
        if is_gold(" ".join(word for word in words_of(part) if word not in SPLITS)):
            return "reference"
        if has_word(part, {*REPLY_WORDS, "out", "hypo"}):
            return RESPONSE
        if has_word(part, QUESTION_FILES):
            return "context"
    return RESPONSE


def ask_if_gold(reading: Reading, source: Reading) -> None:
    """Of `answers.txt`, or of `test.en` beside the source `test.de` and `ours.en`."""
    path = reading.path
    is_other_language = path.stem == source.path.stem and len(path.suffix) == 3
    if is_other_language or folded(path.stem) in ("answers", "labels") or has_word(path.name, GOLD_WORDS):
        answers = {"it is a system": {LINE: RESPONSE}, "it has the gold answers": {LINE: "reference"}}
        reading.ask("Is it a system, whose replies are to be rated?", [LINE], answers)


def check_lengths(texts: Sequence[Reading]) -> None:
    """Blank lines at the end count only as far as another file has lines."""
    lines = max(max(n for n, (line,) in enumerate(r.sheet.rows, 1) if line.strip()) for r in texts)
    if any(len(reading.sheet.rows) < lines for reading in texts):
        lengths = [f"{reading.sheet.name} has {counted(len(reading.sheet.rows), 'line')}" for reading in texts]
        raise InputError(
            f"Plain text files are joined line by line, but {listed(lengths, 10)}. Give each reply one line, "
            "or leave out a file with --skip."
        )
    for reading in texts:
        reading.sheet.rows = reading.sheet.rows[:lines]


def check_table(table: Reading, text: Reading) -> None:
    """Its own ids could be the lines' numbers, or one less."""
    if table.column("id") == ROW_NUMBER and len(table.sheet.rows) == len(text.sheet.rows):
        return
    rows, lines = counted(len(table.sheet.rows), "row"), counted(len(text.sheet.rows), "line")
    if len(table.sheet.rows) != len(text.sheet.rows):
        raise InputError(
            f"{text.sheet.name} is plain text of {lines}, which cannot be joined to the {rows} of {table.sheet.name}."
        )
    table.ask(f"Are its rows in the order of the lines of {text.sheet.name}?", [], {"they are": {ROW_NUMBER: "id"}})


def ask_for_source(candidates: Sequence[Reading], texts: Sequence[Reading], purpose: Purpose) -> None:
    candidates = candidates[:MOST_OFFERED]
    answers = [
        Answer(f"it is {one.sheet.name}", (Setting("column", "context", LINE, one.sheet.name),)) for one in candidates
    ]
    if purpose.per_task == 1:
        replies = [one for one in texts if not one.having("reference")]
        answers.append(Answer("none has", tuple(Setting("column", RESPONSE, LINE, one.sheet.name) for one in replies)))
    samples = [samples_of(one.sheet, LINE)[0].replace(LINE, one.sheet.name, 1) for one in candidates]
    if any(not one.having("reference") and LINE not in one.chosen for one in candidates):
        texts[0].doubts.append(Doubt("", "Which file has the contexts that the others answer?", answers, samples))
