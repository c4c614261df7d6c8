"""Runs the demo in a new home until its study opens, and reports what that took."""

import json
import os
import time
from collections import Counter
from pathlib import Path

from benchmarks.memory import SAMPLE_SECONDS
from benchmarks.served import new_site
from groundhog_common.free_memory import held_by
from modelzoo.nn.fast.tuning import PROCESS_VARIABLES

RUNS = ("sample-B", "sample-G5")


def disk_bytes(folder: Path) -> int:
    return sum(os.lstat(Path(root, name)).st_size for root, _, names in os.walk(folder) for name in names)


def main() -> None:
    with new_site() as site:
        site.env = {name: value for name, value in site.env.items() if name not in PROCESS_VARIABLES}
        started, memory = time.monotonic(), 0
        site.serve("demo")
        while "Rate the study demo" not in (log := site.log.read_text()):
            if "Run the demo again" in log:
                raise SystemExit(log)
            memory = max(memory, held_by(site.server.pid))
            time.sleep(SAMPLE_SECONDS)
        seconds, disk = time.monotonic() - started, disk_bytes(site.home)
        print(f"{seconds:.0f} s, {memory / 1e9:.2f} GB of memory at most, a home of {disk / 1e9:.2f} GB")
        exports = (site.api("GET", f"runs/{name}/export/").text for name in RUNS)
        replies = [json.loads(line)["response"] for export in exports for line in export.splitlines()]
        opening, times = Counter(" ".join(reply.lower().split()[:2]) for reply in replies).most_common(1)[0]
        print(f"The commonest opening, {opening!r}, begins {times} of {len(replies)} replies.")
