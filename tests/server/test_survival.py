"""Real processes, broken on purpose."""

import json
import signal
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest
import requests
from celery import Celery

from tests.support.bulk import add_large_study
from tests.support.invariants import broken_rules
from tests.support.mock_server import completion, mock_server
from tests.support.services import wait_for
from tests.support.site import all_gone, family
from tests.support.studies import FormRater
from tests.support.tiny import SAMPLE


@pytest.fixture
def endpoint(new_site):
    """Gives three replies, then holds each until `go` is set, so that a job can be caught in the middle."""
    go = threading.Event()

    def answer(request):
        if len(server.requests) > 3:
            go.wait(120)
        return completion("Hello.")

    with mock_server(answer) as server:
        new_site.env["GROUNDHOG_ENDPOINT_URL"], server.go = server.url, go
        yield server
        go.set()


def start_job(site):
    site.run("corpus", "import", SAMPLE, "--name", "films")
    site.serve().api(
        "POST", "runs/", json={"name": "r", "kind": "endpoint", "model": "m", "corpus": "films", "limit": 8}
    )


def caught_in_the_middle(endpoint):
    wait_for(lambda: len(endpoint.requests) == 4)


def finishes_once(site, endpoint, requests_made):
    endpoint.go.set()
    wait_for(lambda: site.job(1)["status"] == "done")
    assert site.api("GET", "runs/r/export/").text.count("\n") == 8
    assert len(endpoint.requests) == requests_made


def member(process, word):
    return next(p for p in family(process) if word in p.cmdline())


def keep_rating(link, stop):
    """Sends each form until it is acknowledged, as the page does. Returns how many were."""
    rater, acknowledged = FormRater(link), 0
    form = rater.form()
    for _ in range(2000):
        with suppress(requests.RequestException):
            if rater.send(form).status == 200:
                acknowledged, form = acknowledged + 1, rater.form()
                if stop.is_set():
                    break
        time.sleep(0.05)
    return acknowledged


def rate_through(site, trouble, raters=4):
    links, stop = site.study(3000, [f"r{n}" for n in range(raters)]), threading.Event()
    with ThreadPoolExecutor(raters) as pool:
        counts = [pool.submit(keep_rating, link, stop) for link in links]
        try:
            wait_for(lambda: len({row["rater"] for row in site.ratings()}) == raters)
            trouble()
            stored = len(site.ratings())
            wait_for(lambda: len(site.ratings()) > stored + raters)
        finally:
            stop.set()
    assert len(site.ratings()) == sum(count.result() for count in counts)


def test_killing_the_web_server_loses_no_rating_and_leaves_no_process(site, endpoint):
    start_job(site)
    caught_in_the_middle(endpoint)
    processes = family(site.server)
    assert len(processes) == 3

    def kill():
        site.crash()
        wait_for(lambda: all_gone(processes), 20)
        endpoint.go.set()
        site.serve()

    rate_through(site, kill)
    finishes_once(site, endpoint, 9)


def test_a_killed_worker_takes_its_child_along_and_the_job_goes_on(site, endpoint):
    start_job(site)
    caught_in_the_middle(endpoint)
    child = member(site.server, "modelzoo.runners")
    member(site.server, "worker").kill()
    wait_for(lambda: all_gone([child]), 10)
    with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database, database:
        database.execute("UPDATE modelzoo_job SET lease_until = '2000-01-01'")  # spares the test 45 seconds
    finishes_once(site, endpoint, 9)


def test_a_killed_child_fails_its_job_and_lists_no_model(site, tiny_bart):
    site.env["GROUNDHOG_BASE_MODEL"] = tiny_bart
    site.run("corpus", "import", SAMPLE, "--name", "films")
    site.serve().api("POST", "models/", json={"name": "m", "corpus": "films", "setting": "B", "steps": 100_000})
    wait_for(lambda: site.job(1)["done"])
    member(site.server, "modelzoo.runners").kill()
    wait_for(lambda: site.job(1)["status"] == "failed")
    assert "was killed" in site.job(1)["error"]
    assert (site.api("GET", "models/").json()["count"], list(site.home.glob("models/*"))) == (0, [])
    assert "torch" not in " ".join(mapped.path for mapped in psutil.Process(site.server.pid).memory_maps())


def test_ctrl_c_cancels_a_commands_job_and_stops_a_server_cleanly(site, endpoint):
    site.run("corpus", "import", SAMPLE, "--name", "films")
    command = site.start("generate", "endpoint:m", "--corpus", "films", "--name", "r", "--limit", 8)
    caught_in_the_middle(endpoint)

    def interrupt(process):
        processes = family(process)
        process.send_signal(signal.SIGINT)
        process.wait(20)
        assert all_gone(processes)

    interrupt(command)
    assert site.serve().job(1)["status"] == "cancelled"
    site.api("POST", "jobs/1/retry/")
    wait_for(lambda: len(endpoint.requests) == 5)
    interrupt(site.server)
    assert "Traceback" not in site.log.read_text()
    finishes_once(site.serve(), endpoint, 10)


def test_a_job_waits_for_a_worker_and_outlives_a_double_message_redis_and_postgres(
    team_site, endpoint, redis, postgres
):
    site = team_site
    start_job(site)
    assert "No worker is running" in site.job(1)["waiting"]
    redis.stop()
    redis.start()  # empty, so the job's message is lost
    for _ in range(2):
        site.start("worker")
    caught_in_the_middle(endpoint)
    with Celery(broker=site.env["GROUNDHOG_BROKER_URL"], set_as_current=False) as sender:
        sender.send_task("groundhog.run_job", [1])

    def restart_both():
        for service in (postgres, redis):
            service.stop()
            if service is postgres:
                assert requests.get(f"{site.url}/health/").status_code == 503
            service.start()

    rate_through(site, restart_both)
    finishes_once(site, endpoint, 8)
    run = {"name": "next", "kind": "endpoint", "model": "m", "corpus": "films", "limit": 1}
    job = site.api("POST", "runs/", json=run).json()["id"]
    wait_for(lambda: site.job(job)["status"] == "done")


@pytest.fixture
def small_disk(new_site):
    site = new_site
    site.home.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", site.home], capture_output=True).returncode:
        pytest.skip("Filling a disk needs the right to mount a small one")
    yield
    subprocess.run(["umount", "--lazy", site.home], check=True)


def test_a_full_disk_acknowledges_nothing_that_it_lost(new_site, small_disk, tiny_bart):
    site = new_site
    site.env["GROUNDHOG_BASE_MODEL"] = tiny_bart
    site.run("corpus", "import", SAMPLE, "--name", "films")
    rater, filler = FormRater(*site.serve().study(400)), site.home / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(24 * 2**20))
    acknowledged = 0
    while rater.send(form := rater.form()).status == 200:
        acknowledged += 1
    assert rater.status == 500

    # Room for the database, but not for a model.
    with filler.open("r+b") as file:
        file.truncate(filler.stat().st_size - 2**20)
    with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(RESTART)")
    site.api("POST", "models/", json={"name": "m", "corpus": "films", "setting": "G5", "steps": 1})
    wait_for(lambda: site.job(1)["status"] not in ("queued", "running"))
    assert "The disk is full" in site.job(1)["error"]
    assert site.api("GET", "models/").json()["count"] == 0

    filler.unlink()
    assert rater.send(form).status == 200
    assert len(site.ratings()) == acknowledged + 1


def test_fifty_raters_during_a_30_mb_import_and_a_running_job(any_site, endpoint):
    site = any_site
    with (site.folder / "big.jsonl").open("w") as file:
        for n in range(10_000):
            print(json.dumps({"id": n, "turns": [{"text": f"{n} {'word ' * 120}"}] * 5}), file=file)
    endpoint.go.set()
    start_job(site)
    site.start("worker")
    raters = [FormRater(link) for link in site.study(3000, [f"r{n}" for n in range(50)])]
    importing = site.start("corpus", "import", "big.jsonl", "--name", "big")
    site.api("POST", "runs/", json={"name": "all", "kind": "endpoint", "model": "m", "corpus": "films"})

    def work(rater):
        count = 0
        while importing.poll() is None or not count:
            rater.rate()
            count += 1
            time.sleep(1)
        return count

    with ThreadPoolExecutor(50) as pool:
        acknowledged = sum(pool.map(work, raters))
    assert (importing.returncode, len(site.ratings())) == (0, acknowledged)
    wait_for(lambda: site.job(2)["status"] == "done")


def test_100_000_ratings_stream_in_flat_memory_while_people_rate(site):
    add_large_study(site, pairs=2000, raters=50)
    server = psutil.Process(site.without_a_worker().serve().server.pid)
    site.api("POST", "studies/large/raters/1/exclude/", json={"reason": "Frees places"})
    rater = FormRater(site.api("POST", "studies/large/raters/invite/", json={"names": ["new"]}).json()[0]["link"])
    memory, rows = [server.memory_info().rss], []
    response = site.api("GET", "studies/large/exports/ratings-raw.csv", stream=True)
    for line in response.iter_lines(2**16):
        if line.startswith(b"d"):
            rows.append(tuple(line.split(b",", 3)[:3]))
            if len(rows) % 10_000 == 5:
                rater.rate()
                memory.append(server.memory_info().rss)
    assert response.elapsed.total_seconds() < 2
    assert len(rows) == len(set(rows)) == 100_001
    assert max(memory) - memory[0] < 30 * 2**20


def test_the_server_completes_a_change_that_a_kill_left_half_made(site):
    add_large_study(site, pairs=4000, raters=1)
    rater = site.without_a_worker().serve().api("GET", "studies/large/raters/").json()["results"][0]["id"]

    def exclude():
        with suppress(requests.RequestException):
            site.api("POST", f"studies/large/raters/{rater}/exclude/", json={"reason": "A trial."})

    with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database, ThreadPoolExecutor(1) as pool:

        def standing():
            return database.execute("SELECT changing, places_filled FROM evaluation_study").fetchall()[0]

        pool.submit(exclude)
        while standing()[1] == 4000:
            time.sleep(0.005)
        site.crash()
        assert standing()[0] and standing()[1] > 0
        site.serve()
        wait_for(lambda: standing() == (0, 0))
        assert broken_rules(database.cursor()) == []


def test_figures_are_drawn_by_a_child_that_is_replaced_and_ends_with_the_server(site):
    FormRater(site.without_a_worker().serve().study(3)[0]).rate_all()
    for end in (psutil.Process.kill, lambda child: site.crash()):
        assert b"<svg" in site.api("GET", "studies/s/exports/preference.svg").content
        child = member(site.server, "evaluation.export.figure_process")
        end(child)
        wait_for(partial(all_gone, [child]), 10)
