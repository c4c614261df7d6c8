"""Questions about the roles that a ratings file needs, where no column's name gives them."""

from evaluation.importing.profiles import TEXTS, Kind, are_names
from evaluation.importing.ratings.questions import NOT_QUESTIONS, answer_columns
from evaluation.importing.ratings.roles import NAMES, OF_PAIRS, SCORE, VERDICTS
from evaluation.importing.reading import TAG, Reading, one_of
from evaluation.importing.tables.sheet import ROW_NUMBER
from evaluation.importing.words import has_word, is_about, last_name
from groundhog_common.files import folded
from groundhog_common.text import listed

MOST_OFFERED = 6


def ask_for_missing(reading: Reading) -> None:
    if not reading.sheet.rows or reading.doubts:
        return
    is_first_guessed = not reading.given.issuperset(reading.having("system_a"))
    if is_first_guessed and not reading.having("system_b"):
        ask_for_opponent(reading)
    elif reading.having(*OF_PAIRS) and not reading.having(*VERDICTS):
        ask_for_winner(reading)
    elif not reading.having(*OF_PAIRS, "system") and (names := naming_columns(reading)):
        reading.ask("Which column names the system?", names, one_of(names, "system"))
    if not reading.having("dialogue") and reading.having(*OF_PAIRS, "system", SCORE):
        ask_for_dialogue(reading)


def ask_for_opponent(reading: Reading) -> None:
    column, others = reading.having("system_a")[0], naming_columns(reading)
    answers = {"each row rates one output": {column: "system"}}
    answers |= {f"{other} names its opponent": {column: "system_a", other: "system_b"} for other in others}
    reading.ask(f"{column} names one system. Is there a second in each row?", [column, *others], answers)


def ask_for_winner(reading: Reading) -> None:
    answers_in = answer_columns(reading)
    named = [column for column in answers_in if is_a_verdict(column)]
    few = [column for column in answers_in if 0 < reading.sheet.distinct_filled(column) <= 5]
    offered = (named or few)[:MOST_OFFERED]
    answers = one_of(offered, "winner")
    if len(by_rater := [column for column in named if has_word(column, NAMES["rater"])]) > 1:
        answers = {f"each of {listed(by_rater, 3)} has one rater's": dict.fromkeys(by_rater, "winner"), **answers}
    if offered:
        reading.ask("Which column says who won?", offered, answers)


def ask_for_dialogue(reading: Reading) -> None:
    ids = [column for column in reading.free() if has_word(last_name(column), ("id", "idx", "index", "qid"))]
    texts = [column for column in reading.free() if reading.kind(column) in TEXTS]
    names = [one for one in naming_columns(reading) if not is_about(one) and folded(one) not in NOT_QUESTIONS]
    possible = [c for c in (*texts, *ids, *names) if reading.sheet.distinct(c) > 1 or len(reading.sheet.rows) == 1]
    offered = possible[:MOST_OFFERED]
    answers = one_of(offered, "dialogue")
    answers["each row is about another dialogue"] = {ROW_NUMBER: "dialogue"}
    reading.ask("Which column says what was rated? Ratings of one dialogue count as one.", offered, answers)


def is_a_verdict(column: str) -> bool:
    return has_word(column, (*NAMES["winner"], "label", "better", "best", "selected", "answer", "annotator"))


def naming_columns(reading: Reading) -> list[str]:
    columns = [column for column in reading.sheet.paths if reading.roles.get(column, TAG) in (TAG, SCORE)]
    names = [c for c in columns if reading.kind(c) in (Kind.LABELS, Kind.WORDS) and are_names(reading.sheet.filled(c))]
    return sorted(names, key=lambda column: not has_word(column, NAMES["system"]))[:MOST_OFFERED]
