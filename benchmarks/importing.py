"""Imports 62,500 dialogues from a Reddit dump, then times the server's start and the admin's pages."""

import json
import os
import random
import time
from pathlib import Path

import requests

from benchmarks.served import new_site, sentence
from groundhog_common.packing import zstd

THREADS = 62_500


def write_dump(file: Path, threads: int) -> None:
    generator = random.Random(0)
    # Five turns a thread, as in the paper's corpus, and threads mixed up as they are in a dump.
    with zstd.open(file, "wt") as dump:
        for turn in range(5):
            for thread in range(threads):
                post = {"subreddit": "movies", "author": f"user{generator.randrange(10**5)}", "created_utc": turn}
                text = " ".join(sentence(generator, 14) for _ in range(3))
                parent = f"t1_{thread}x{generator.randrange(1, turn)}" if turn > 1 else f"t3_{thread}"
                comment = {"id": f"{thread}x{turn}", "link_id": f"t3_{thread}", "parent_id": parent, "body": text}
                post |= comment if turn else {"id": str(thread), "title": sentence(generator, 12), "selftext": text}
                dump.write(json.dumps(post) + "\n")


def main() -> None:
    with new_site() as site:
        write_dump(site.folder / "dump.zst", THREADS)
        site.run("corpus", "list")
        started = time.perf_counter()
        _, status, usage = os.wait4(site.start("corpus", "import", "dump.zst", "--name", "big").pid, 0)
        assert status == 0 and f"Kept {THREADS:,}" in site.log.read_text()
        print(f"Import: {time.perf_counter() - started:.0f} s, {usage.ru_maxrss / 1024:.0f} MB at most")

        started = time.perf_counter()
        site.serve()
        print(f"First answer {time.perf_counter() - started:.1f} s after `serve`")
        admin = requests.Session()
        admin.post(site.run("admin-link").strip())
        corpus = ["", "?page=2500", "?q=strange+ending", "?q=nowhere", "?split=test", f"dialogues/{THREADS}/"]
        for page in [
            "corpora/",
            "models/",
            "train/",
            "annotate/",
            "jobs/",
            *(f"corpora/big/{rest}" for rest in corpus),
        ]:
            response = admin.get(f"{site.url}/{page}")
            response.raise_for_status()
            print(f"  /{page}: {response.elapsed.total_seconds() * 1000:.0f} ms")
