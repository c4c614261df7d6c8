"""200 raters, each sending a pair every 10 seconds, while a model trains on the same machine."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.served import new_site, open_study, submit
from tests.support.services import wait_for
from tests.support.studies import FormRater
from tests.support.tiny import SAMPLE

PACE = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with new_site() as site:
        site.run("corpus", "import", SAMPLE, "--name", "films")
        job = (
            site.serve()
            .api("POST", "models/", json={"name": "m", "corpus": "films", "setting": "B", "steps": 500})
            .json()["id"]
        )
        raters = [
            FormRater(link) for link in open_study(site, "s", 2 * options.raters * options.rounds, options.raters)
        ]
        first_step = wait_for(lambda: site.job(job)["stage"] == "Training" and site.job(job)["done"], 300)
        start = time.perf_counter()

        def work(rater: FormRater) -> list[float]:
            times, offset = [], random.uniform(0, PACE)
            for turn in range(options.rounds):
                due = start + offset + turn * PACE
                time.sleep(max(due - time.perf_counter(), 0))
                submit(rater)
                times.append(time.perf_counter() - due)
            return times

        with ThreadPoolExecutor(options.raters) as pool:
            times = 1000 * np.concatenate(list(pool.map(work, raters)))
        print(
            f"{len(times):,} submits with no error, {len(site.ratings()):,} stored, "
            f"during {site.job(job)['done'] - first_step} training steps"
        )
        print("Median {:.0f} ms, 95% under {:.0f} ms, slowest {:.0f} ms".format(*np.percentile(times, [50, 95, 100])))
