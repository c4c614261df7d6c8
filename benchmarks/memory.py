"""Runs a command, and prints for each minute the most memory that all its processes held together."""

import subprocess
import sys
import time

from groundhog_common.free_memory import held_by

SAMPLE_SECONDS = 1


def main() -> None:
    started, minute, most = time.monotonic(), 1, 0
    with subprocess.Popen([sys.executable, "-m", "groundhog_web", *sys.argv[1:]]) as command:
        while command.poll() is None:
            most = max(most, held_by(command.pid))
            time.sleep(SAMPLE_SECONDS)
            if time.monotonic() - started > 60 * minute or command.poll() is not None:
                print(f"Minute {minute}: {most / 1e9:.2f} GB", file=sys.stderr, flush=True)
                minute, most = minute + 1, 0
    sys.exit(command.returncode)
