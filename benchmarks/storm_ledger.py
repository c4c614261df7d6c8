"""What the storm's raters were told is saved, against what the database holds."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.support.invariants import broken_rules


class Ledger(NamedTuple):
    comments: dict[int, list[str]]  # by the task's number: one for each answer, and no two alike
    skipped: set[int]


ANSWERS = """SELECT a.number, r.comment FROM evaluation_assignment a JOIN evaluation_rating r ON r.assignment_id = a.id
    WHERE a.rater_id = :rater AND a.number > :first
    UNION ALL SELECT a.number, o.comment FROM evaluation_assignment a
    JOIN evaluation_rating r ON r.assignment_id = a.id JOIN evaluation_otheranswer o ON o.rating_id = r.id
    WHERE a.rater_id = :rater AND a.number > :first"""
SKIPS = "SELECT number FROM evaluation_assignment WHERE rater_id = ? AND state = 'skipped'"


def faults_in(file: Path, ledgers: dict[int, Ledger], rated_before: int) -> list[str]:
    with closing(sqlite3.connect(file)) as database:
        faults = broken_rules(database.cursor())
        faults += [str(row) for row in database.execute("PRAGMA integrity_check") if row != ("ok",)]
        faults += [str(row) for row in database.execute("PRAGMA foreign_key_check")]
        for rater, ledger in ledgers.items():
            stored = defaultdict(list)
            for number, comment in database.execute(ANSWERS, {"rater": rater, "first": rated_before}):
                stored[number].append(comment)
            for number in stored.keys() | ledger.comments.keys():
                if sorted(stored[number]) != sorted(ledger.comments.get(number, [])):
                    faults.append(f"Rater {rater}, task {number}: {stored[number]} for {ledger.comments.get(number)}")
            if {number for (number,) in database.execute(SKIPS, [rater])} != ledger.skipped:
                faults.append(f"Rater {rater} has other skips.")
        return faults
