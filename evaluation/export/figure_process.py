"""Draws figures in a process of its own, at low priority. In the server's, each would slow every rater for a second."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from evaluation.export import figures
from evaluation.stats.analysis import Results
from groundhog_common.lifeline import start_child

Files = dict[str, bytes]  # by form


class Drawer:
    """It draws in this process until it is told otherwise. The child starts with the first figure."""

    def __init__(self) -> None:
        self.apart, self.one_at_a_time = False, threading.Lock()  # matplotlib's settings are global
        self.child: subprocess.Popen | None = None

    def draw(self, results: Results, name: str, forms: Sequence[str]) -> Files:
        with self.one_at_a_time:
            if not self.apart:
                return figures.in_forms(results, name, forms)
            if self.child is None or self.child.poll() is not None:
                # Linux shares the CPU between sessions first, so in one of its own its priority would not count.
                self.child = start_child(__name__, stdout=subprocess.PIPE, start_new_session=False)
            assert self.child.stdin and self.child.stdout
            try:
                pickle.dump((results, name, forms), self.child.stdin)
                self.child.stdin.flush()
                return pickle.load(self.child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self.child.kill()
                self.child.wait()
                raise RuntimeError(f"The figure {name} was not drawn. The lines above say why.") from error


drawer = Drawer()


def render(results: Results, name: str, form: str) -> bytes:
    return drawer.draw(results, name, [form])[form]


def main() -> None:
    """It ends when the server does, since its input then closes."""
    os.nice(19)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            pickle.dump(figures.in_forms(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    main()
