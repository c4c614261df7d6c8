"""How long each admin action on a large study holds SQLite's write lock, and how long a rater of another waits."""

import argparse
import os
import resource
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.importing import write_dump
from benchmarks.served import new_site, submit
from tests.support.bulk import ratings_sql
from tests.support.studies import SYSTEMS, FormRater, as_csv, outputs_csv

PROBE_SECONDS, RATING_SECONDS = 0.002, 0.25


def longest_hold(file: Path, done: Callable[[], bool]) -> float:
    """Asks for the lock again and again, and lets it go at once. Holds with no gap between them count as one."""
    longest, was_free = 0.0, time.perf_counter()
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as database:
        while not done():
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                was_free = time.perf_counter()
            except sqlite3.OperationalError:
                longest = max(longest, time.perf_counter() - was_free)
            time.sleep(PROBE_SECONDS)
    return longest


def slowest_save(rater: FormRater, done: Callable[[], bool]) -> float:
    slowest = 0.0
    while not done():
        started = time.perf_counter()
        submit(rater)
        slowest = max(slowest, time.perf_counter() - started)
        time.sleep(RATING_SECONDS)
    return slowest


def watch(site: Any, rater: FormRater, name: str, action: Callable[[], object]) -> None:
    file = site.home / "groundhog.sqlite3"

    def to_its_end() -> float:
        started = time.perf_counter()
        action()
        pending = "SELECT 1 FROM evaluation_change UNION SELECT 1 FROM modelzoo_corpus WHERE NOT ready"
        with closing(sqlite3.connect(file)) as database:
            while database.execute(pending).fetchall():
                time.sleep(0.1)
        return time.perf_counter() - started

    with ThreadPoolExecutor(3) as pool:
        seconds = pool.submit(to_its_end)
        held, waited = pool.submit(longest_hold, file, seconds.done), pool.submit(slowest_save, rater, seconds.done)
        print(
            f"{name:<36}{seconds.result():6.1f} s; longest hold {1000 * held.result():3.0f} ms, "
            f"slowest save {1000 * waited.result():3.0f} ms",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=250_000, help="one rater rates them all")
    parser.add_argument("--round", type=int, default=50_000, help="pairs of a second study, and of its added round")
    options = parser.parse_args()
    with new_site() as site:
        site.without_a_worker().serve()
        timed = partial(watch, site, FormRater(site.study(5000, name="other")[0]))

        def api(method: str, path: str = "", name: str = "large", **fields: Any) -> Callable[[], object]:
            return partial(site.api, method, f"studies/{name}/{path}", json=fields or None)

        def rate_all(name: str) -> int:
            (rater,) = site.api("POST", f"studies/{name}/raters/invite/", json={"names": ["ann"]}).json()
            with closing(sqlite3.connect(site.home / "groundhog.sqlite3", timeout=30)) as database:
                database.executescript(f"{ratings_sql(name)} PRAGMA wal_checkpoint(TRUNCATE)")
            os.sync()  # or the disk would be busy with that during the next action
            return int(rater["id"])

        (site.folder / "large.csv").write_text(outputs_csv(options.pairs))
        timed(f"Create {options.pairs:,} pairs", partial(site.run, "study", "create", "large", "--from", "large.csv"))
        print(f"  It took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6:.0f} MB at the most.")
        timed("Change the ratings per pair", api("PATCH", ratings_per_pair=2))
        timed("Change them back", api("PATCH", ratings_per_pair=1))
        rubric = site.api("GET", "studies/large/rubric/").json()
        timed("Change the rubric", api("PUT", "rubric/", instructions="Read both.", questions=rubric["questions"]))
        rater = rate_all("large")
        timed("Invite 1,000 raters", api("POST", "raters/invite/", names=[f"r{n}" for n in range(1000)]))
        timed("Exclude the rater of every pair", api("POST", f"raters/{rater}/exclude/", reason="A trial."))
        timed("Include them again", api("POST", f"raters/{rater}/restore/"))
        timed("Close", api("PATCH", state="closed"))
        timed("Open again, with a cap", api("PATCH", state="open", rater_cap=10))
        timed("Delete", api("DELETE", "?confirm=large"))

        size = options.round
        (site.folder / "twice.csv").write_text(outputs_csv(2 * size))
        site.run("study", "create", "second", "--from", "twice.csv", "--size", size)
        rater = rate_all("second")
        timed(f"Add a round of {size:,}", partial(site.run, "study", "add", "second", "--size", size))
        verdicts = ([f"d{n}", *SYSTEMS, SYSTEMS[n % 2]] for n in range(2 * size))
        (site.folder / "judge.csv").write_text(as_csv([["id", "system_a", "system_b", "winner"], *verdicts]))
        timed(f"Upload {2 * size:,} verdicts", partial(site.run, "study", "judge", "second", "--from", "judge.csv"))
        timed(f"Erase the rater of {size:,}", api("POST", f"raters/{rater}/erase/", "second"))

        write_dump(site.folder / "dump.zst", 20_000)
        timed("Import 20,000 dialogues", partial(site.run, "corpus", "import", "dump.zst", "--name", "dump"))
        timed("Delete them", partial(site.api, "DELETE", "corpora/dump/"))
