"""A limit on how often something may happen, counted in this process's memory."""

import threading
import time
from collections import deque


class Throttle:
    """Allows each key `limit` times in any span of `seconds`."""

    def __init__(self, limit: int, seconds: float) -> None:
        self.limit = limit
        self.seconds = seconds
        self.times: dict[str, deque[float]] = {}
        self.swept_at = time.monotonic()
        self.lock = threading.Lock()

    def allows(self, key: str) -> bool:
        """Checks and counts in one step, so that parallel requests cannot pass together. A refusal is not counted."""
        with self.lock:
            now = time.monotonic()
            self.sweep(now)
            times = self.times.setdefault(key, deque())
            while times and now - times[0] >= self.seconds:
                times.popleft()
            if len(times) >= self.limit:
                return False
            times.append(now)
            return True

    def forget(self, key: str) -> None:
        with self.lock:
            self.times.pop(key, None)

    def sweep(self, now: float) -> None:
        """Anyone can make up keys, so idle ones must not pile up."""
        if now - self.swept_at >= self.seconds:
            self.times = {key: times for key, times in self.times.items() if times and now - times[-1] < self.seconds}
            self.swept_at = now
