"""Child processes that end when their parent does, even after kill -9."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]


def start_child(module: str, *arguments: str, env: dict[str, str] | None = None, **options: Any) -> subprocess.Popen:
    """The child's standard input is a pipe that closes when this process ends."""
    variables = {**os.environ, **(env or {})}
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [variables.get("PYTHONPATH"), str(PROJECT)]))
    # In a session of its own, Ctrl-C reaches only the parent, which then stops the child in order.
    options.setdefault("start_new_session", True)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        env=variables,
        **options,
    )


def when_parent_ends(action: Callable[[], object]) -> None:
    def watch() -> None:
        while os.read(0, 1024):
            pass
        action()

    threading.Thread(target=watch, daemon=True).start()
