"""Keeps waitress quick for raters, whatever admins ask of it and however many have come."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from waitress.task import ThreadedTaskDispatcher

from groundhog_web import oversize

# Raters' requests take milliseconds, and one lock. Several threads would spend their time handing over Python's.
THREADS = {"raters": 1, "spare": 3, "admins": 6}
SLOW_SECONDS = 0.1  # while one request takes longer, as a very long reply's may, other raters get the spare threads
LONGEST_GIVING_WAY = 0.5  # seconds
RATERS_PATHS = ("/rate/", "/join/", "/invite/", "/static/", "/health/")
MOST_KEPT_OPEN = 10  # connections; waitress looks at each of them several times for every request
# A save gives up Python's lock for each query. By default it then waits 5 ms for a thread that works out results.
SWITCH_SECONDS = 0.0002


class Task(NamedTuple):
    """As waitress's pools take it."""

    service: Callable[[], None]
    cancel: Callable[[], None]


class Lanes:
    """Stands in for waitress's pool of threads. Raters have their own, which no results page or export can fill."""

    def __init__(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self.busy_since: float | None = None  # of the raters' thread
        self.pools = {lane: ThreadedTaskDispatcher() for lane in THREADS}
        for lane, pool in self.pools.items():
            pool.set_thread_count(THREADS[lane])

    def add_task(self, channel: "Channel") -> None:
        path = getattr(channel.requests[0], "path", "")  # a malformed request has none
        if not path.removeprefix(settings.PATH_PREFIX).startswith(RATERS_PATHS):
            self.pools["admins"].add_task(Task(partial(self.serve_admin, channel), channel.cancel))
        elif (since := self.busy_since) and time.monotonic() - since > SLOW_SECONDS:
            self.pools["spare"].add_task(channel)
        else:
            self.pools["raters"].add_task(Task(partial(self.serve_rater, channel), channel.cancel))

    def serve_rater(self, channel: "Channel") -> None:
        self.busy_since = time.monotonic()
        try:
            channel.service()
        finally:
            self.busy_since = None

    def serve_admin(self, channel: "Channel") -> None:
        with connection.execute_wrapper(self.after_the_raters):
            channel.service()

    def after_the_raters(self, execute: Callable[..., Any], statement: str, *more: Any) -> Any:
        """Before each query, an admin's request lets the waiting raters go first; but never while it has a lock."""
        if not (connection.in_atomic_block or statement.startswith("BEGIN")):
            give_up_at = time.monotonic() + LONGEST_GIVING_WAY
            while self.pools["raters"].queue and time.monotonic() < give_up_at:
                time.sleep(0.005)
        return execute(statement, *more)

    def shutdown(self) -> None:
        for pool in self.pools.values():
            pool.shutdown()


class Channel(oversize.Channel):
    def service(self) -> None:
        if len(self._map) > MOST_KEPT_OPEN:
            self.requests[0].headers["CONNECTION"] = "close"
        super().service()
