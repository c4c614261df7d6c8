"""Kills the web server again and again, while raters rate, correct and skip, and an admin changes the studies."""

import argparse
import multiprocessing
import os
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

import requests

from benchmarks.served import new_site
from benchmarks.storm_ledger import Ledger, faults_in
from tests.support.bulk import ratings_sql
from tests.support.services import listening
from tests.support.studies import FormRater

RATERS, RATED_BEFORE = 4, 1500  # so many that an exclusion takes several transactions
MEAN_LIFE_SECONDS = 0.25


def acknowledged(rater: FormRater, form: dict[str, Any] | None, number: int | None = None) -> requests.Response:
    """Asks until there is an answer, as the page does."""
    address = f"{rater.base}{number}/" if number else rater.base
    while True:
        try:
            response = rater.client.request("POST" if form else "GET", address, data=form, headers={"X-Fragment": "1"})
        except requests.RequestException:
            time.sleep(0.02)
            continue
        assert response.status_code in (200, 422), response.text
        rater.html = response.text
        return response


def keep_rating(rater: FormRater, stop: threading.Event) -> Ledger:
    ledger, generator = Ledger({}, set()), random.Random()
    while not stop.wait(0.02):
        corrects = bool(ledger.comments) and generator.random() < 0.2
        acknowledged(rater, None, generator.choice(list(ledger.comments)) if corrects else None)
        if not rater.has_pair:
            continue
        number, skips = int(rater.hidden["number"]), not corrects and generator.random() < 0.1
        comment = f"{generator.getrandbits(64):x}"
        form = rater.form(generator.choice(["left", "right", "equal"]), comment=comment)
        saved = acknowledged(rater, form | ({"skip": "1", "skip_reason": "A storm."} if skips else {}))
        if saved.headers["X-Saved"] == "yes" and skips:
            ledger.skipped.add(number)
        elif saved.headers["X-Saved"] == "yes":
            ledger.comments.setdefault(number, []).append(comment)
    return ledger


def keep_managing(site: Any, raters: list[int], stop: threading.Event) -> Counter[str]:
    """Returns how many requests were answered, and how many were cut off."""
    outcomes, generator = Counter[str](), random.Random()
    while not stop.wait(0.1):
        rater = f"s/raters/{generator.choice(raters)}"
        method, path, fields = generator.choice(
            [
                ("POST", f"{rater}/exclude/", {"reason": "A storm."}),
                *[("POST", f"{rater}/restore/", {})] * 3,
                ("PATCH", "s/", {"state": generator.choice(["paused", "closed"])}),
                *[("PATCH", "s/", {"state": "open"})] * 3,
                ("PATCH", "unrated/", {"ratings_per_pair": generator.randint(1, 9)}),
            ]
        )
        if listening(site.port):
            try:
                site.api(method, f"studies/{path}", json=fields)
                outcomes["answered"] += 1
            except requests.RequestException:
                outcomes["cut off"] += 1
    return outcomes


def serve(port: int) -> None:
    from benchmarks import storm_server

    storm_server.serve(port)


def storm(site: Any, kills: int) -> int:
    """Returns how many of them left a change half made. Servers are forked, which spares each its imports."""
    os.environ |= site.env
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["benchmarks.storm", "benchmarks.storm_server"])
    half_made = 0
    for _ in range(kills):
        server = forks.Process(target=serve, args=(site.port,), daemon=True)
        server.start()
        while not listening(site.port):
            assert server.is_alive()
            time.sleep(0.01)
        time.sleep(random.expovariate(1 / MEAN_LIFE_SECONDS))
        server.kill()
        server.join()
        # Read only, so that the next server finds the log as the kill left it.
        with closing(sqlite3.connect(f"file:{site.home}/groundhog.sqlite3?mode=ro", uri=True)) as database:
            half_made += database.execute("SELECT max(changing) FROM evaluation_study").fetchone()[0]
    return half_made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    kills = parser.parse_args().kills
    with new_site() as site, ThreadPoolExecutor(RATERS + 1) as pool:
        site.without_a_worker().serve()
        site.study(4000, name="unrated")
        links = site.study(RATED_BEFORE + 1000 + 10 * kills, list(map(str, range(RATERS))), ratings_per_pair=RATERS)
        with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database:
            database.executescript(ratings_sql("s", RATED_BEFORE))
        raters, stop = list(map(FormRater, links)), threading.Event()
        ids = {row["name"]: row["id"] for row in site.api("GET", "studies/s/raters/").json()["results"]}
        site.crash()
        ledgers = {ids[str(name)]: pool.submit(keep_rating, rater, stop) for name, rater in enumerate(raters)}
        outcomes = pool.submit(keep_managing, site, list(ids.values()), stop)
        try:
            half_made = storm(site, kills)
        finally:
            stop.set()
            site.serve()
        kept = {rater: ledger.result() for rater, ledger in ledgers.items()}
        print(
            f"{kills:,} kills, {half_made:,} with a change half made. The admin's requests: {dict(outcomes.result())}"
        )
        for name in ("s", "unrated"):
            with suppress(requests.RequestException):
                site.api("GET", f"studies/{name}/")  # completes any change
        ratings = [len(comments) for ledger in kept.values() for comments in ledger.comments.values()]
        skips = sum(len(ledger.skipped) for ledger in kept.values())
        print(f"Acknowledged: {len(ratings):,} ratings, {sum(ratings) - len(ratings):,} corrections, {skips:,} skips")
        if faults := faults_in(site.home / "groundhog.sqlite3", kept, RATED_BEFORE):
            raise SystemExit("\n".join(faults))
        print("Nothing is lost or doubled, and every counter agrees with the rows.")
