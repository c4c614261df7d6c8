"""Counts in the database, so that all processes share one limit.

A key is a credential or a link, never an address: a proxy hides addresses, and a class shares one.
"""

import threading
import time
from collections import Counter
from typing import NamedTuple

from groundhog_common import limits
from groundhog_common.text import digest
from groundhog_common.web import sql
from groundhog_common.web.throttle.models import Window
from groundhog_common.web.urgent import urgent_transaction

# One statement, so two processes cannot both take the last use. It returns no row where the limit is reached.
TAKE = """
    INSERT INTO throttle_window AS old ("key", used, ends) VALUES (%s, %s, %s)
    ON CONFLICT ("key") DO UPDATE SET
        used = excluded.used + CASE WHEN old.ends > %s THEN old.used ELSE 0 END,
        ends = CASE WHEN old.ends > %s THEN old.ends ELSE excluded.ends END
    WHERE old.ends <= %s OR old.used + excluded.used <= %s
    RETURNING used"""
MOST_KEYS_IN_HAND = 10_000

in_hand: Counter[str] = Counter()  # uses that this process has taken from the database, and not yet spent
hand_lock = threading.Lock()


class Limit(NamedTuple):
    uses: int
    seconds: float

    @property
    def batch(self) -> int:
        """A process takes a hundredth of a large limit at a time, so that few requests have to write."""
        return max(self.uses // 100, 1)


def too_fast(key: str) -> bool:
    """The limit on requests, against a script that has run away."""
    return not allow(key, Limit(limits.REQUESTS_A_MINUTE, 60))


def allow(key: str, limit: Limit) -> bool:
    """Counts one use, unless the limit has been reached."""
    with hand_lock:
        if in_hand[key]:
            in_hand[key] -= 1
            return True
    if not take_batch(key, limit):
        return False
    with hand_lock:
        if len(in_hand) > MOST_KEYS_IN_HAND:
            in_hand.clear()
        in_hand[key] += limit.batch - 1
    return True


def take_batch(key: str, limit: Limit) -> bool:
    now = time.time()
    with urgent_transaction():
        return bool(sql.fetch(TAKE, digest(key), limit.batch, now + limit.seconds, now, now, now, limit.uses))


def forget(key: str) -> None:
    Window.objects.filter(key=digest(key)).delete()


def drop_ended_windows() -> None:
    """The server calls it now and then."""
    ended = Window.objects.filter(ends__lte=time.time())
    if ended.exists():  # which, unlike deleting, waits for no lock
        ended.delete()
