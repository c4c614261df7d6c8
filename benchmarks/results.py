"""The results and the export of 100,000 simulated ratings."""

import time

import psutil
import requests

from benchmarks.served import new_site
from tests.support.bulk import add_large_study


def main() -> None:
    with new_site() as site:
        add_large_study(site, pairs=50_000, raters=2)
        server, admin = psutil.Process(site.serve().server.pid), requests.Session()
        admin.post(site.run("admin-link").strip())
        started, memory = time.perf_counter(), [server.memory_info().rss]
        with admin.get(f"{site.url}/studies/large/results/ratings.csv", stream=True) as response:
            first = time.perf_counter() - started
            memory += [server.memory_info().rss for _ in response.iter_content(2**20)]
        print(
            f"Export: first byte in {first * 1000:.0f} ms, all in {time.perf_counter() - started:.1f} s, "
            f"{(max(memory) - memory[0]) / 2**20:.0f} MB more memory"
        )
        for page in ("results/", "", "pairs/", "pairs/?show=disagreement"):
            response = admin.get(f"{site.url}/studies/large/{page}")
            response.raise_for_status()
            print(f"/studies/large/{page}: {response.elapsed.total_seconds():.2f} s")
