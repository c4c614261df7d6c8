"""A transaction that someone is waiting for."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import OperationalError, connections, transaction

# Left to itself, SQLite asks for its lock ever more seldom, and misses the rests of long work. See pacing.py.
ASKS_FOR_MS = 8  # at 1, 3 and 8 ms
first_in_line = threading.Lock()  # this process's other threads sleep until it is their turn


@contextmanager
def urgent_transaction() -> Iterator[None]:
    connection = connections["default"]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    with ExitStack() as line, ExitStack() as transactions:
        line.enter_context(first_in_line)
        begin(connection, transactions)
        transaction.on_commit(line.close)  # before any other such callback, which may be slow
        yield


def begin(connection: Any, transactions: ExitStack) -> None:
    connection.ensure_connection()
    seconds = connection.settings_dict["OPTIONS"]["timeout"]
    give_up_at = time.monotonic() + seconds
    connection.connection.execute(f"PRAGMA busy_timeout = {ASKS_FOR_MS}")
    try:
        while True:
            try:
                return transactions.enter_context(transaction.atomic())
            except OperationalError as error:
                is_busy = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if not is_busy or time.monotonic() > give_up_at:
                    raise
    finally:
        connection.connection.execute(f"PRAGMA busy_timeout = {1000 * seconds}")
