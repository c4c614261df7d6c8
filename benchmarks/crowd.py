"""1,000 raters come by the open link in a minute, and send a task every 10 seconds, while an admin reads results."""

import argparse
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import numpy as np
import psutil
import requests

from benchmarks.served import new_site, open_study, submit
from tests.support.crowd import Visitor
from tests.support.services import Postgres, free_port, listening, wait_for

ARRIVAL_SECONDS, PACE, SHARE = 60, 10, 20
MODULES = ("activity", "controls", "drafts", "keys")  # that the page's script imports


def browser() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # looking for a proxy would take longer than the request
    return session


def take_part(link: str, arrives: float, ends: float) -> tuple[float, list[float]]:
    """How long joining took, with the page's files; and each save, from when it was due."""
    time.sleep(max(arrives - time.perf_counter(), 0))
    visitor = Visitor(link, browser()).agree()
    files = [*re.findall(r'="(/static/[^"]+)"', visitor.html), *(f"/static/rate/{name}.js" for name in MODULES)]
    for file in files:
        visitor.client.get(link.partition("/join/")[0] + file, timeout=60).raise_for_status()
    joined, saves = time.perf_counter() - arrives, []
    for due in np.arange(arrives + PACE, ends, PACE):
        time.sleep(max(due - time.perf_counter(), 0))
        submit(visitor)
        saves.append(time.perf_counter() - due)
    return joined, saves


def read_results(site: Any, admin: requests.Session, stop: threading.Event) -> int:
    """The results with their figures, and the raters' table, again after each second. Returns how often."""
    visits, study = 0, f"{site.url}/studies/s/"
    while not stop.wait(1):
        page = admin.get(f"{study}results/", timeout=120)
        page.raise_for_status()
        for address in [*(f"results/{file}" for file in re.findall(r'src="(\w+\.svg)"', page.text)), ""]:
            admin.get(study + address, timeout=120).raise_for_status()
        visits += 1
    return visits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=120, help="from the first arrival; up to 200")
    parser.add_argument("--postgresql", action="store_true", help="with two web processes")
    options = parser.parse_args()
    with ExitStack() as stack:
        database = stack.enter_context(Postgres()).new_database() if options.postgresql else ""
        site = stack.enter_context(new_site()).without_a_worker()
        ports = [free_port(), site.port] if database else [site.port]
        if database:
            site.env["DATABASE_URL"] = database
            site.start("serve", "--port", ports[0])
            wait_for(lambda: listening(ports[0]))
        site.serve()
        open_study(site, "s", SHARE * options.raters)
        link = site.api("POST", "studies/s/link/", json={"share": SHARE}).json()["link"]
        links = [
            f"{link.replace(str(site.port), str(ports[n % len(ports)]), 1)}?PROLIFIC_PID=p{n}"
            for n in range(options.raters)
        ]
        admin, stop = browser(), threading.Event()
        admin.post(site.run("admin-link").strip())
        start = time.perf_counter() + 2
        arrivals = [start + random.uniform(0, ARRIVAL_SECONDS) for _ in links]
        with ThreadPoolExecutor(options.raters + 1) as pool:
            visits = pool.submit(read_results, site, admin, stop)
            try:
                found = list(pool.map(take_part, links, arrivals, [start + options.seconds] * len(links)))
            finally:
                stop.set()
        saves, joins = 1000 * np.concatenate([saves for _, saves in found]), [1000 * joined for joined, _ in found]
        memory = sum(psutil.Process(server.pid).memory_info().rss for server in site.processes)
        print(
            f"{len(saves):,} saves with no error, {len(site.ratings()):,} stored; {visits.result()} visits to results"
        )
        for name, times in (("Saves", saves), ("Joining", joins)):
            figures = np.percentile(times, [50, 95, 99, 100])
            print(name + ": median {:.0f} ms, 95% under {:.0f}, 99% under {:.0f}, slowest {:.0f}".format(*figures))
        print(f"The web processes hold {memory / 2**20:.0f} MB")
