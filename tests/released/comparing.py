"""Finds what a release's answer has and today's lacks. Today's may have more keys, columns and rows."""

import csv
import io
import json
import math


def differences(address, released, today):
    """Each is (where, released value, today's value)."""
    if address.endswith("results.csv"):
        return missing_rows(address, read_cells(released), read_cells(today), has_cells)
    if address.endswith(".csv"):
        return missing_rows(address, read_rows(released), read_rows(today), has_values)
    if address.endswith("ratings.jsonl"):
        return missing_rows(address, read_lines(released), read_lines(today), has_values)
    if address.endswith((".jsonl", "/export/")):
        return changed_values(address, read_lines(released), read_lines(today))
    return changed_values(address, json.loads(released), json.loads(today))


def read_cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def read_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def changed_values(where, released, today):
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            yield from changed_values(f"{where} {key}", value, today.get(key, "(no such key)"))
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for number, both in enumerate(zip(released, today, strict=True)):
            yield from changed_values(f"{where} {number}", *both)
    elif not same(released, today):
        yield where, released, today


def same(released, today):
    """The last digits of a computed number vary between machines."""
    try:
        return released == today or math.isclose(float(released), float(today), rel_tol=1e-6, abs_tol=1e-9)
    except (TypeError, ValueError):
        return False


def missing_rows(where, released, today, matches):
    for number, row in enumerate(released):
        if not any(matches(row, other) for other in today):
            yield f"{where} {number}", row, "(no such row)"


def has_values(released, today):
    return not any(changed_values("", released, today))


def has_cells(released, today):
    remaining = iter(today)  # shared, so the cells must come in the same order
    return all(any(same(cell, other) for other in remaining) for cell in released)
