"""What the server does by itself."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import DatabaseError, InterfaceError, connection

from evaluation.collecting import changes
from evaluation.collecting.assign import expire_holds
from evaluation.studies.deleting import discard_abandoned
from groundhog_common.web.throttle.limiting import drop_ended_windows
from modelzoo.workflows.artifacts import clear_discarded

logger = logging.getLogger(__name__)


@contextmanager
def running() -> Iterator[None]:
    stopping = threading.Event()
    # A long change has a thread of its own, so that idle raters' tasks are given out meanwhile.
    for seconds, chores in (
        (20, [expire_holds, drop_ended_windows, discard_abandoned]),
        (0.5, [partial(changes.work_on_unattended, seconds=5)]),
        (5, [clear_discarded]),
    ):
        threading.Thread(target=repeat, args=(chores, seconds, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def repeat(chores: list[Callable[[], None]], seconds: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        pause = seconds
        for chore in chores:
            try:
                chore()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("The server's upkeep will go on later: %s", error)
                connection.close()
                pause = max(seconds, 5)
            except Exception:
                logger.exception("The server's upkeep failed, and will be tried again.")
                pause = 60
        stopping.wait(pause)
