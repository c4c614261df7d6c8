"""Suggests roles for columns whose names say nothing. A suggestion is shown, and never applied."""

import shlex
from collections.abc import Mapping

from evaluation.importing.sheets import Sheet

HOW = "Choose each column's role in the preview, or with --column NAME=ROLE (`columns` in the API)."


def column_options(roles: Mapping[str, str]) -> str:
    options = " ".join(f"--column {shlex.quote(f'{column}={role}')}" for column, role in roles.items())
    return f"{HOW} If this guess is right, add: {options}"


def suggested_roles(sheet: Sheet, roles: Mapping[str, str]) -> dict[str, str]:
    """For the columns that have no single role yet. Empty where their values give no better idea."""
    values = {column: [str(row.get(column) or "") for _, row in sheet.rows] for column in sheet.columns}
    column_for = {role: column for column, role in roles.items()}
    unsettled = ("reply", "ignore") if "system" in column_for else ("reply",)
    free = [column for column, role in roles.items() if role in unsettled]
    prose = [column for column in free if is_prose(values[column])]
    context = column_for.get("context") or (prose.pop(0) if prose else None)
    if context is None or not prose:
        return {}

    def distinct(*columns: str) -> int:
        return len(set(zip(*(values[column] for column in columns), strict=True)))

    found = {context: "context"}
    labels = [column for column in free if column != context and column not in prose]
    ids = [c for c in labels if distinct(c) == distinct(context) == distinct(c, context)]
    # A system has several rows, and no two of them answer the same context.
    systems = [c for c in labels if distinct(c) < distinct(c, context) == len(sheet.rows) > distinct(context)]
    if "system" in column_for or systems:
        found |= {column_for.get("system") or systems[0]: "system", column_for.get("response") or prose[-1]: "response"}
    elif "context" in column_for:
        return {}
    else:
        before = sheet.columns[: sheet.columns.index(context)]
        ids = [column for column in ids if column in before]
        found |= {column: "ignore" for column in labels if column in before}
    changes = {column: role for column, role in found.items() if roles[column] != role}
    if changes and ids and "id" not in column_for:
        changes[ids[0]] = "id"
    return changes


def is_prose(values: list[str]) -> bool:
    """Unlike ids and names, most of them have a space, or are in a script that may need none."""
    return sum(" " in value.strip() or not value.isascii() for value in values) > len(values) / 2
