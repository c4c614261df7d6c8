"""Who won a pair, from a cell that gives a system's name or its side."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from evaluation.importing.ratings.cells import Row
from evaluation.importing.words import words_of
from evaluation.stats.records import EQUAL, A, B
from groundhog_common.errors import InputError
from groundhog_common.text import counted, quoted

BLANK = "(blank)"  # how --winner names an empty cell
MEANINGS = {"a": "the first system", "b": "the second system", "left": "the left one", "right": "the right one"}
MEANINGS |= {"equal": "a tie", "skip": "no rating"}
SIDES = {"a": "a", "first": "a", "1": "a", "b": "b", "second": "b", "2": "b", "left": "left", "right": "right"}
TIES = {
    "equal",
    "draw",
    "same",
    "neither",
    "both",
    "both bad",
    "bothbad",
    "both good",
    "no preference",
    "about the same",
}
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
CODINGS = (
    {"1": "a", "2": "b", "0": "equal"},
    {"0": "a", "1": "b", "2": "equal"},
    {"1": "a", "0": "b", "0.5": "equal"},
    {"1": "a", "-1": "b", "0": "equal"},
    {"-1": "a", "1": "b", "0": "equal"},
    {"1": "a", "2": "b", "3": "equal"},
    {"1": "a", "2": "b", "3": "equal", "4": "equal"},
    {"1": "a", "2": "a", "3": "b", "4": "b"},
    {"1": "a", "2": "a", "3": "equal", "4": "b", "5": "b"},
)
MOST_ASKED = 8


def plain(value: str) -> str:
    """pandas writes 1.0 where a column has a gap."""
    return value.casefold().removesuffix(".0") or BLANK


def meaning_of(value: str) -> str | None:
    words = words_of(value) if not value.startswith("-") else ()
    if " ".join(words) in TIES or words[:1] == ("tie",):
        return "equal"
    return SIDES.get(" ".join(word for word in words if word not in AROUND_A_SIDE))


class Winners:
    """Those of one file. What a value means may depend on the others."""

    def __init__(self, name: str, rows: Sequence[Row], told: Mapping[str, str], columns: Mapping[str, str]) -> None:
        """`told` says what values mean, and `columns` which side each column of systems or replies is."""
        if unknown := [meaning for meaning in told.values() if meaning not in MEANINGS]:
            raise InputError(f"A winner's value can mean {', '.join(MEANINGS)}, not {unknown[0]!r}.")
        self.name, self.rows = name, rows
        self.told = {plain(value): meaning for value, meaning in told.items()}
        self.values = [plain(row.name("winner")) for row in rows]
        self.by_name = [side_of(row, "winner") for row in rows]
        unnamed = (value for value, side in zip(self.values, self.by_name, strict=True) if side is None)
        self.others = Counter(unnamed)  # the values that name no system of their row
        self.numbers = {value for value in self.values if value.lstrip("-").replace(".", "").isdecimal()}
        self.columns = {plain(column): side for column, side in columns.items()}
        self.is_shuffled = any(side_of(row, "left_system") == B for row in rows if row.cells.get("left_system"))
        self.meanings = {value: self.meaning(value) for value in dict.fromkeys(self.values)}

    def meaning(self, value: str) -> str | None:
        if given := self.told.get(value) or self.columns.get(value):
            return given
        meaning, words = meaning_of(value), words_of(value)
        if meaning not in ("a", "b"):
            return meaning
        # Beside a 0 or a 3, or alone, a 1 may be either side.
        counts_from_zero = any("0" in words_of(column) for column in self.columns)
        if (value in self.numbers and self.numbers != {"1", "2"}) or (counts_from_zero and words[-1].isdecimal()):
            return None
        return None if self.is_shuffled and "system" not in words else meaning

    def settle(self) -> tuple[list[Row], list[str]]:
        """The rows that count, each with its `outcome`, and notes."""
        self.check_understood()
        kept = []
        for row, value, side in zip(self.rows, self.values, self.by_name, strict=True):
            if side is None or value in self.told:
                side = outcome(row, self.meanings[value])
            if side is not None:
                row.outcome = side
                kept.append(row)
        notes = []
        if skipped := len(self.rows) - len(kept):
            notes.append(f"{self.name}: left out {counted(skipped, 'row')} with no winner.")
        if self.sides:
            notes.append(f"Winners are read by side: {spelled(list(self.sides.items())[:6])}.")
        return kept, notes

    @property
    def sides(self) -> dict[str, str]:
        """The values that are read as one."""
        return {value: meaning for value in sorted(self.others) if (meaning := self.meanings[value] or "") in SIDES}

    def check_understood(self) -> None:
        unclear = [value for value in self.others if not self.meanings[value]]
        if self.numbers.intersection(unclear) and self.numbers.isdisjoint(self.told):
            fitting = [coding for coding in CODINGS if self.numbers <= coding.keys()]
            if codings := sorted({tuple((value, one[value]) for value in sorted(self.numbers)) for one in fitting}):
                answers = [Answer(spelled(coding), settings_for(coding)) for coding in codings]
                raise Unsure([Doubt(self.name, "Its winners are numbers. What do they mean?", answers)])
        named = sum(side is not None for side in self.by_name)
        are_names = named > sum(count for value, count in self.others.items() if self.meanings[value] != "equal")
        # Among names, an unknown one is a slip. So may "B" be, where some system is called B.
        slips = {value for value in unclear if value != BLANK and (are_names or len(unclear) > MOST_ASKED)}
        rows = list(zip(self.rows, self.values, self.by_name, strict=True))
        if any(side and self.meanings[value] in SIDES and value not in self.told for _, value, side in rows):
            slips |= {value for value in self.others if self.meanings[value] in SIDES and value not in self.told}
        for row, value, side in rows:
            if side is None and value in slips:
                raise InputError(
                    f"{row.where}: `winner` is {quoted(row.name('winner'), 60)}; it must be {row.name('system_a')!r}, "
                    f"{row.name('system_b')!r} or 'equal'. If winners are sides, or this one means something else, "
                    "say what each means, as in --winner A=a --winner B=b --winner unsure=equal."
                )
        if unclear:
            raise Unsure(map(self.doubt_about, unclear))

    def doubt_about(self, value: str) -> Doubt:
        first = self.rows[self.values.index(value)]
        sides = () if value == BLANK else ("a", "b", "left", "right") if self.is_shuffled else ("a", "b")
        answers = [Answer(f"it is {MEANINGS[one]}", settings_for([(value, one)])) for one in (*sides, "equal")]
        answers.append(Answer("such rows are to be left out", settings_for([(value, "skip")])))
        what = "missing" if value == BLANK else quoted(first.name("winner"), 60)
        question = f"`winner` is {what}, in {counted(self.others[value], 'row')} in all. What does that mean?"
        return Doubt(first.where, question, answers)


def side_of(row: Row, column: str) -> int | None:
    return row.side(column, row.name("system_a"), row.name("system_b"))


def outcome(row: Row, meaning: str | None) -> int | None:
    if meaning in ("left", "right"):
        left = side_of(row, "left_system") or A
        return left if meaning == "left" else -left
    return {"a": A, "b": B, "equal": EQUAL}.get(meaning or "")


def spelled(meanings: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{value} is {MEANINGS[meaning]}" for value, meaning in meanings)


def settings_for(meanings: Iterable[tuple[str, str]]) -> tuple[Setting, ...]:
    return tuple(Setting("winner", meaning, value) for value, meaning in meanings)
