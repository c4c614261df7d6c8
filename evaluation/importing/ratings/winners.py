"""Who won a pair, from a cell that gives a system's name or its side."""

from collections import Counter
from collections.abc import Mapping, Sequence

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.ratings.cells import Row
from evaluation.importing.words import words_of
from evaluation.stats.records import EQUAL, A, B
from groundhog_common.errors import InputError
from groundhog_common.text import counted, quoted

BLANK = "(blank)"  # how --winner names an empty cell
MEANINGS = {"a": A, "b": B, "equal": EQUAL, "skip": None}
SIDES = {"a": "a", "left": "a", "first": "a", "1": "a", "b": "b", "right": "b", "second": "b", "2": "b"}
TIES = {"equal", "tie", "tie bothbad", "tie both bad", "both bad", "bothbad", "both good", "draw", "same", "neither"}
TIES |= {"both", "no preference", "about the same"}
AROUND_A_SIDE = {
    "model",
    "system",
    "response",
    "reply",
    "answer",
    "output",
    "text",
    "assistant",
    "option",
    "is",
    "better",
}
CODINGS = ({"1": "a", "2": "b", "0": "equal"}, {"0": "a", "1": "b", "2": "equal"}, {"1": "a", "0": "b", "0.5": "equal"})
SIGNS = ({"1": "a", "-1": "b", "0": "equal"}, {"-1": "a", "1": "b", "0": "equal"})
MOST_ASKED = 8


def plain(value: str) -> str:
    """pandas writes 1.0 where a column has a gap."""
    return value.casefold().removesuffix(".0") or BLANK


def meaning_of(value: str) -> str | None:
    words = words_of(value) if not value.startswith("-") else ()
    if " ".join(words) in TIES:
        return "equal"
    return SIDES.get(" ".join(word for word in words if word not in AROUND_A_SIDE))


def settle_winners(name: str, rows: Sequence[Row], told: Mapping[str, str]) -> tuple[list[Row], list[str]]:
    """The rows that count, each with its `outcome`, and notes. `told` says what values mean."""
    if unknown := [meaning for meaning in told.values() if meaning not in MEANINGS]:
        raise InputError(f"A winner's value can mean {', '.join(MEANINGS)}, not {unknown[0]!r}.")
    told = {plain(value): meaning for value, meaning in told.items()}
    values = [plain(row.name("winner")) for row in rows]
    named = [row.side("winner", row.name("system_a"), row.name("system_b")) for row in rows]
    others = Counter(value for value, side in zip(values, named, strict=True) if side is None)
    meanings = {value: meaning_of(value) for value in dict.fromkeys(values)} | told
    by_side = any(meanings[value] in ("a", "b") for value in others)
    check_understood(name, rows, named, others, meanings, told)
    # Systems may be called A and B, or 1 and 2. Then the sides hold only if no name is needed.
    sides_first = by_side and all(meanings.values())
    kept = []
    for row, value, side in zip(rows, values, named, strict=True):
        if side is None or sides_first or value in told:
            side = MEANINGS[meanings[value] or "skip"]
            if side and value not in told and {"left", "right"} & set(words_of(value)):
                side *= row.side("left_system", row.name("system_a"), row.name("system_b")) or A
        if side is not None:
            row.outcome = side
            kept.append(row)
    notes = (
        [f"{name}: left out {counted(len(rows) - len(kept), 'row')} with no winner."] if len(kept) < len(rows) else []
    )
    if by_side:
        sides = [
            f"{quoted(value)} is the {'first' if meanings[value] == 'a' else 'second'}"
            for value in others
            if meanings[value] in ("a", "b") and not rows[0].cells.get("left_system")
        ]
        notes += [f"Winners are read by side: {', '.join(sorted(sides)[:4])} system of its row."] if sides else []
    return kept, notes


def check_understood(
    name: str,
    rows: Sequence[Row],
    named: Sequence[int | None],
    others: Mapping[str, int],
    meanings: Mapping[str, str | None],
    told: Mapping[str, str],
) -> None:
    """`others` count the values that name no system of their row."""
    numbers = {value for value in meanings if value.lstrip("-").replace(".", "").isdecimal()}
    # Without both 1 and 2, or beside a 0, a number may be counted from either end.
    if numbers & others.keys() and numbers != {"1", "2"} and numbers.isdisjoint(told):
        codings = [coding for coding in (*CODINGS, *SIGNS) if numbers <= coding.keys()]
        distinct = {tuple((value, coding[value]) for value in sorted(numbers)) for coding in codings}
        if distinct:
            raise Unsure(
                [Doubt(name, "Its winners are numbers. What do they mean?", list(map(coded, sorted(distinct))))]
            )
    unclear = [value for value in others if not meanings[value]]
    is_by_name = sum(side is not None for side in named) > sum(n for v, n in others.items() if meanings[v] != "equal")
    for row, side in zip(rows, named, strict=True):
        value = plain(row.name("winner"))
        # Among names, an unknown one is a slip, and no side's. Its row is named.
        if side is None and value in unclear and value != BLANK and (is_by_name or len(unclear) > MOST_ASKED):
            a, b = row.name("system_a"), row.name("system_b")
            raise InputError(
                f"{row.where}: `winner` is {quoted(row.name('winner'), 60)}; it must be {a!r}, {b!r} or 'equal', or "
                f"a side such as A or B. --winner VALUE={'|'.join(MEANINGS)} says what another value means."
            )
    if unclear:
        raise Unsure(doubt_about(name, value, others[value], rows) for value in unclear)


def coded(coding: Sequence[tuple[str, str]]) -> Answer:
    words = {"a": "the first system", "b": "the second", "equal": "a tie"}
    said = ", ".join(f"{value} is {words[meaning]}" for value, meaning in coding)
    return Answer(said, tuple(Setting("winner", meaning, value) for value, meaning in coding))


def doubt_about(name: str, value: str, count: int, rows: Sequence[Row]) -> Doubt:
    first = next(row for row in rows if plain(row.name("winner")) == value)
    statements = {"equal": "it is a tie", "skip": "such rows are to be left out"}
    if value != BLANK:
        statements = {"a": "the first system won", "b": "the second won", **statements}
    answers = [Answer(statement, (Setting("winner", meaning, value),)) for meaning, statement in statements.items()]
    what = "missing" if value == BLANK else quoted(first.name("winner"), 60)
    return Doubt(first.where, f"`winner` is {what}, in {counted(count, 'row')} in all. What does that mean?", answers)
