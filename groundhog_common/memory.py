"""For work that makes millions of small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """The collector would walk all of them again and again, for a third of the time, and free none."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@contextmanager
def starting_process() -> Iterator[None]:
    """For the imports at a process's start. They stay for good, so no collection need walk them, even at the exit."""
    with collection_paused():
        yield
        gc.freeze()
    # A full collection stops every thread. By default, a large study's results set off dozens.
    gc.set_threshold(20_000, 20, 100)
