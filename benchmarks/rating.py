"""Server CPU for "submit and get the next pair", by the size of the study."""

import argparse
import time

import psutil

from benchmarks.served import new_site, open_study, submit
from tests.support.studies import FormRater

ROUNDS, RATINGS = 4, 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[250, 25_000, 250_000])
    sizes = parser.parse_args().pairs
    with new_site() as site:
        server = psutil.Process(site.without_a_worker().serve().server.pid)
        links = {size: open_study(site, f"s{size}", size)[0] for size in sizes}
        raters = {size: FormRater(link) for size, link in links.items()}
        cpu, wall = dict.fromkeys(sizes, 0.0), dict.fromkeys(sizes, 0.0)
        for rater in raters.values():
            for _ in range(10):
                submit(rater)
        # In turns, so that a busy moment falls on every size alike.
        for size, rater in list(raters.items()) * ROUNDS:
            before, started = sum(server.cpu_times()[:2]), time.perf_counter()
            for _ in range(RATINGS):
                submit(rater)
            cpu[size] += sum(server.cpu_times()[:2]) - before
            wall[size] += time.perf_counter() - started
        site.crash()
        for size in sizes:
            stored = site.run("study", "export", f"s{size}", "--format", "jsonl").count("\n")
            each = 1000 / (ROUNDS * RATINGS)
            print(
                f"{size:>7,} pairs: {cpu[size] * each:.1f} ms of CPU and {wall[size] * each:.1f} ms in all; "
                f"{stored} of {ROUNDS * RATINGS + 10} ratings stored after kill -9"
            )
