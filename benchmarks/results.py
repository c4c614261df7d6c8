"""The results of 100,000 simulated ratings and of 200 systems, their export, and the zip of 59 systems."""

import time
from typing import Any

import psutil
import requests

from benchmarks.served import new_site
from tests.support.bulk import add_large_study, many_systems_csv


def fetch(admin: requests.Session, site: Any, page: str) -> None:
    started = time.perf_counter()
    response = admin.get(f"{site.url}/studies/{page}")
    response.raise_for_status()
    print(f"{page}: {time.perf_counter() - started:.2f} s, {len(response.content) / 1000:,.0f} KB", flush=True)


def main() -> None:
    with new_site() as site:
        add_large_study(site, pairs=50_000, raters=2)
        add_large_study(site, 20_000, 1, "systems-200", many_systems_csv(250, 200))
        add_large_study(site, 20_000, 1, "systems-59", many_systems_csv(500, 59))
        server, admin = psutil.Process(site.without_a_worker().serve().server.pid), requests.Session()
        admin.post(site.run("admin-link").strip())
        started, memory = time.perf_counter(), [server.memory_info().rss]
        with admin.get(f"{site.url}/studies/large/results/ratings.csv", stream=True) as response:
            first = time.perf_counter() - started
            memory += [server.memory_info().rss for _ in response.iter_content(2**20)]
        print(
            f"Export: first byte in {first * 1000:.0f} ms, all in {time.perf_counter() - started:.1f} s, "
            f"{(max(memory) - memory[0]) / 2**20:.0f} MB more memory"
        )
        for page in ("results/", "results/preference.svg", "", "pairs/", "pairs/?show=disagreement"):
            fetch(admin, site, f"large/{page}")
        for page in ("results/", "results/?table=head-to-head", "results/ranking.svg"):
            fetch(admin, site, f"systems-200/{page}")
        fetch(admin, site, "systems-59/results/publication.zip")
