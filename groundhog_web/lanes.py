"""Keeps waitress quick for raters, whatever admins ask of it and however many have come."""

import sys

from django.conf import settings
from waitress.task import ThreadedTaskDispatcher

from groundhog_web import oversize

THREADS = {"raters": 4, "admins": 6}
RATERS_PATHS = ("/rate/", "/join/", "/invite/", "/static/", "/health/")
MOST_KEPT_OPEN = 100  # connections; waitress looks at each of them several times for every request
# A save gives up Python's lock for each query. By default it then waits 5 ms for a thread that works out results.
SWITCH_SECONDS = 0.0002


class Lanes:
    """Stands in for waitress's pool of threads. Raters have their own, which no results page or export can fill."""

    def __init__(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self.pools = {lane: ThreadedTaskDispatcher() for lane in THREADS}
        for lane, pool in self.pools.items():
            pool.set_thread_count(THREADS[lane])

    def add_task(self, channel: "Channel") -> None:
        path = getattr(channel.requests[0], "path", "")  # a malformed request has none
        is_a_raters = path.removeprefix(settings.PATH_PREFIX).startswith(RATERS_PATHS)
        self.pools["raters" if is_a_raters else "admins"].add_task(channel)

    def shutdown(self) -> None:
        for pool in self.pools.values():
            pool.shutdown()


class Channel(oversize.Channel):
    def service(self) -> None:
        if len(self._map) > MOST_KEPT_OPEN:
            self.requests[0].headers["CONNECTION"] = "close"
        super().service()
