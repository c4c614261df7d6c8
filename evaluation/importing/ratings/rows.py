"""A ratings file's rows, a rating in each, under the names that GroundHog's own export has."""

from collections.abc import Iterator
from typing import Any

from evaluation.importing.choices import Choices
from evaluation.importing.profiles import both_names
from evaluation.importing.ratings.cells import Row
from evaluation.importing.ratings.implied_systems import implied_systems
from evaluation.importing.ratings.measures import PARTS
from evaluation.importing.ratings.questions import question_keys, raters_columns, score_lists
from evaluation.importing.ratings.roles import FOR_SEVERAL_COLUMNS, OF_PAIRS, OWN, ROLES, SCORE, VERDICTS
from evaluation.importing.reading import IGNORE, TAG, Reading, check_one_column_each
from evaluation.importing.tables.records import alone
from evaluation.importing.tables.sheet import value_at
from evaluation.stats.design import BETWEEN_TICKS
from evaluation.stats.records import A
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.sampling import drawn_id
from groundhog_common.text import listed

SHORT_ID = 100  # characters


def check_roles(reading: Reading, implied: list[str]) -> None:
    name = reading.sheet.name
    wanted = ["dialogue"]
    if not reading.having("system") or reading.having(*OF_PAIRS):
        wanted += [] if implied or reading.having("systems") else ["system_a", "system_b"]
        wanted += (
            ["won_a", "won_b"] if reading.having("won_a", "won_b") else [] if reading.having(*VERDICTS) else ["winner"]
        )
    if reading.sheet.columns and (missing := [role for role in wanted if not reading.having(role)]):
        raise InputError(
            f"{name} has no column {listed(missing)}. Its columns are {listed(reading.sheet.columns, 12)}. "
            + ("Ratings of one output need dialogue and system. " if not reading.having(*OF_PAIRS) else "")
            + "Give a column its role in the preview, or with --column NAME=ROLE."
        )


def rows_of(reading: Reading, choices: Choices, further: dict[str, list[Any]]) -> list[Row]:
    """`further` are cells to keep beside those that have a role."""
    check_one_column_each(reading, ROLES, but=FOR_SEVERAL_COLUMNS)
    implied = implied_systems(reading, choices)
    check_roles(reading, implied)
    sheet, cells = reading.sheet, {key: list(map(flat, values)) for key, values in further.items()}
    keys = question_keys(reading)
    for column, role in reading.listed_roles().items():
        key = keys.get(column) or (folded(column) if role in (OWN, TAG) else role)
        if role not in (IGNORE, "dialogue", "item", "winner") and (role != TAG or key in PARTS):
            cells[key] = [flat(cell) for cell in sheet.values(column)]
    for role in ("dialogue", "item"):
        if columns := reading.having(role):
            cells[role] = list(map(joined_id, *map(sheet.values, columns)))
    constant = {"system_a": implied[0], "system_b": implied[1]} if implied else {}
    rows = [
        Row(sheet.where(position), constant | dict(zip(cells, values, strict=True)))
        for position, values in enumerate(zip(*cells.values(), strict=True))
    ]
    for row in rows:
        spell_out(row)
    return list(by_rater(reading, rows, keys))


def flat(cell: Any) -> Any:
    """Label Studio gives even one choice as a list."""
    if isinstance(cell, list) and all(isinstance(entry, str) for entry in cell):
        return BETWEEN_TICKS.join(cell)
    return cell if isinstance(cell, str) else alone(cell)


def joined_id(*cells: Any) -> Any:
    """A dialogue may be named by its text, which can be longer than an id, or in several columns."""
    if len(cells) == 1 and (cells[0] is None or (isinstance(cells[0], str) and len(cells[0]) <= SHORT_ID)):
        return cells[0]
    return drawn_id(*(str(cell or "").split() for cell in cells)) if any(cells) else ""


def spell_out(row: Row) -> None:
    """Fills in the systems and the winner, where the file gives them in another way."""
    if "systems" in row.cells:
        row.cells["system_a"], row.cells["system_b"] = both_names(row.name("systems"), row.where)
    if "right_system" in row.cells and "left_system" not in row.cells:
        a, b = row.name("system_a"), row.name("system_b")
        row.cells["left_system"] = b if row.stated_side("right_system", a, b) == A else a
    if "won_a" in row.cells:
        lead = row.flag("won_a") - row.flag("won_b")
    elif "leaning" in row.cells:
        leaning = row.number("leaning")
        if not 1 <= leaning <= 2:
            row.cells["winner"] = "tie" if leaning == 0 else row.name("leaning")  # AlpacaEval's older draws are 0
            return
        lead = (leaning < 1.5) - (leaning > 1.5)
    else:
        return
    row.cells["winner"] = {1: row.cells.get("system_a"), 0: "equal", -1: row.cells.get("system_b")}[lead]


def by_rater(reading: Reading, rows: list[Row], keys: dict[str, str]) -> Iterator[Row]:
    """A row may hold several raters' answers: a column for each, or a list of scores."""
    sheet, winners = reading.sheet, reading.having("winner")
    key, columns = ("winner", winners) if winners else (SCORE, raters_columns(reading))
    answers = {column: list(map(flat, sheet.values(column))) for column in columns}
    lists = {keys[column]: found for column in reading.having(SCORE) if (found := score_lists(reading, column))}
    is_one_raters = len(answers) == 1 or reading.having("rater")
    if is_one_raters and len(answers) > 1:
        sheet.notes.append(f"A winner counts only where {' and '.join(answers)} agree; otherwise it is a tie.")
    for position, row in enumerate(rows):
        given = {column: cells[position] for column, cells in answers.items()}
        if given and is_one_raters:
            first, *others = given.values()
            row.cells[key] = first if all(other == first for other in others) else "tie"
            yield row
        elif given:
            filled = {name: cell for name, cell in given.items() if cell not in (None, "")}
            yield from (Row(row.where, row.cells | {"rater": name, key: cell}) for name, cell in filled.items())
        elif lists:
            for place in range(max(len(cells[position]) for cells in lists.values())):
                scores = {name: value_at(cells[position], (place,)) for name, cells in lists.items()}
                yield Row(row.where, row.cells | scores)
        else:
            yield row
