"""Keeps waitress quick for raters, whatever admins ask of it and however many have come."""

import sys
import time
from typing import NamedTuple

from django.conf import settings
from waitress.task import ThreadedTaskDispatcher

from groundhog_web import oversize

# Raters' requests take milliseconds, and one lock. Several threads would spend their time handing over Python's.
THREADS = {"raters": 1, "spare": 3, "admins": 6}
SLOW_SECONDS = 0.1  # while one request takes longer, as a very long reply's may, other raters get the spare threads
RATERS_PATHS = ("/rate/", "/join/", "/invite/", "/static/", "/health/")
MOST_KEPT_OPEN = 100  # connections; waitress looks at each of them several times for every request
# A save gives up Python's lock for each query. By default it then waits 5 ms for a thread that works out results.
SWITCH_SECONDS = 0.0002


class Lanes:
    """Stands in for waitress's pool of threads. Raters have their own, which no results page or export can fill."""

    def __init__(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self.serving: dict[Channel, float] = {}  # in the raters' thread, and since when
        self.pools = {lane: ThreadedTaskDispatcher() for lane in THREADS}
        for lane, pool in self.pools.items():
            pool.set_thread_count(THREADS[lane])

    def add_task(self, channel: "Channel") -> None:
        path = getattr(channel.requests[0], "path", "")  # a malformed request has none
        if not path.removeprefix(settings.PATH_PREFIX).startswith(RATERS_PATHS):
            self.pools["admins"].add_task(channel)
        elif any(time.monotonic() - since > SLOW_SECONDS for since in list(self.serving.values())):
            self.pools["spare"].add_task(channel)
        else:
            self.pools["raters"].add_task(Timed(channel, self.serving))

    def shutdown(self) -> None:
        for pool in self.pools.values():
            pool.shutdown()


class Timed(NamedTuple):
    channel: "Channel"
    serving: "dict[Channel, float]"

    def service(self) -> None:
        self.serving[self.channel] = time.monotonic()
        try:
            self.channel.service()
        finally:
            del self.serving[self.channel]

    def cancel(self) -> None:
        self.channel.cancel()


class Channel(oversize.Channel):
    def service(self) -> None:
        if len(self._map) > MOST_KEPT_OPEN:
            self.requests[0].headers["CONNECTION"] = "close"
        super().service()
