"""Writes the files in 0.1.0/. It runs against a checkout of that release, whose helpers it imports; see README.md."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from tests.support import tiny
from tests.support.mock_server import completion, mock_server
from tests.support.services import Postgres, wait_for
from tests.support.site import Site, all_gone, family
from tests.support.studies import FormRater, as_csv, outputs_csv

ADDRESS = "http://127.0.0.1:8000"
PASSWORD = "scripted password 1"
STUDY_FILES = ("ratings.csv", "ratings-raw.csv", "ratings.jsonl", "results.csv", "publication.zip")
ENDPOINT_REPLIES = ("I liked it too. 😀\nSee it again!", "<think>Be kind.</think>**Good** point.", "", "Assistant: No.")
UNRATED = [
    ["id", "context", "claude-2", "plover-2b"],
    ["u1", "Who are you?", "I am Claude, an assistant made by Anthropic.", "A language model.</s>"],
    ["u2", "What is 2*3*4?", "<think>Multiply in turn.</think>\nIt is 24.", "Assistant: 24<eos>"],
    ["u3", "Who built you?", "<think>\nBe brief.\n</think>I was made by Anthropic.", "Some researchers. 😀"],
]


def sql(site, statement, *values):
    with closing(sqlite3.connect(site.home / "groundhog.sqlite3", timeout=30)) as database, database:
        return database.execute(statement, values).fetchall()


def join(site, study, name):
    (row,) = site.api("POST", f"studies/{study}/raters/invite/", json={"names": [name]}).json()
    rater = FormRater(row["link"].replace(ADDRESS, site.url))
    rater.pk, rater.api = row["id"], f"studies/{study}/raters/{row['id']}"
    return rater


def rate(rater, count, lots):
    """Mostly for the marked system, so that no table is all ties or all wins."""
    for _ in range(count):
        rater.rate(lots.choice([rater.marked_side] * 4 + ["left", "right", "equal"]))
        rater.reload()  # past a practice pair's feedback


def correct(rater, number, comment):
    rater.reload(number)
    rater.rate("right" if rater.marked_side == "left" else "left", comment=comment)
    rater.reload()


def walk_away(site, rater):
    an_hour_ago = "UPDATE evaluation_assignment SET seen_at = datetime(seen_at, '-1 hour')"
    sql(site, f"{an_hour_ago} WHERE rater_id = ? AND state = 'held'", rater.pk)


def open_study(site, lots):
    """Returns what the rater who is left holding a pair sees."""
    content = outputs_csv(12) + as_csv(
        [
            ["same", "Ann: Ready?", "Yes.", "Yes."],
            ["odd", "Zoë: 你好?", "=1+1 zebra, says CANARY_7</s>", '<think>Hm.</think>"Two"\nlines 😀'],
        ]
    )
    site.study(name="open", content=content, ratings_per_pair=2, check_every=4)
    practice = {"context": "Ann: Tea?", "reply_a": "Yes, zebra.", "reply_b": "Tuesday.", "expected": "a"}
    site.api("POST", "studies/open/practice/", json=practice | {"feedback": "Only one answers."})
    ann, bob, carl, dee, eve = (join(site, "open", name) for name in ("ann", "bob", "Carl", "dee", "Zoë 李"))
    rate(ann, 17, lots)
    correct(ann, 3, "=Changed my mind,\nafter a second look")
    rate(carl, 5, lots)
    site.api("POST", f"{carl.api}/exclude/", json={"reason": "A mistake"})
    site.api("POST", f"{carl.api}/restore/")
    site.api("POST", f"{carl.api}/exclude/", json={"reason": "Carl always clicked left"})
    rate(dee, 3, lots)
    site.api("POST", f"{dee.api}/revoke/")
    rate(bob, 5, lots)
    bob.send(bob.form(skip="1", skip_reason="Ann told me the answer", comment="See my mail"))
    rate(eve, 3, lots)
    site.api("POST", "studies/open/raters/invite/", json={"names": ["never came"]})
    return {"study": "open", "rater": "Zoë 李", "replies": eve.reload().replies}


def closed_study(site, lots):
    site.study(8, name="closed", rater_cap=20)
    ann, bob, cy, dee = (join(site, "closed", name) for name in ("ann", "bob", "cy", "dee"))
    walk_away(site, bob)
    rate(ann, 3, lots)  # takes bob's place
    bob.rate(comment="late, and the place was taken")
    walk_away(site, cy)
    site.api("GET", "studies/closed/results/")
    cy.rate(comment="late, and the place was free")
    correct(ann, 1, "corrected while open")
    site.api("PATCH", "studies/closed/", json={"state": "closed"})
    dee.rate(comment="rated after closing")
    correct(ann, 2, "corrected after closing")


def study_of_three(site, lots):
    site.study(6, name="three", content=outputs_csv(6, ("CANARY_7", "plover-2b", "模型")), percent_twice=25)
    scale = {"name": "Fluency", "definition": "Reads well.", "labels": ["Poor", "Fair", "Good"], "first": 1}
    site.api("PUT", "studies/three/rubric/", json={"instructions": "Pick one.", "criteria": [scale]})
    ann, bob = join(site, "three", "ann"), join(site, "three", "bob")
    while ann.has_pair or bob.has_pair:
        for rater in (ann, bob):
            if rater.reload().has_pair:
                rate(rater, 1, lots)


def finish_jobs(site):
    def statuses():
        return {job["status"] for job in site.api("GET", "jobs/").json()["results"]}

    wait_for(lambda: not statuses() & {"queued", "running"}, 300)
    assert statuses() == {"done"}, site.api("GET", "jobs/").text


def models_and_runs(site):
    tiny.make_bart(site.home / "pretrained" / "tiny-bart")
    tiny.make_roberta(site.home / "pretrained" / "tiny-encoder")
    records = [json.loads(line) for line in tiny.SAMPLE.read_text().splitlines()]
    few = [r for split in ("train", "valid", "test") for r in [r for r in records if r["split"] == split][:3]]
    (site.folder / "films.jsonl").write_text("".join(json.dumps(record) + "\n" for record in few))
    site.run("corpus", "import", "films.jsonl", "--name", "films")
    site.api("POST", "parsers/", json={"name": "acts", "corpus": "films", "encoder": "tiny-encoder"})
    chat = {"name": "chat", "kind": "endpoint", "model": "scripted", "corpus": "films", "limit": 6}
    site.api("POST", "runs/", json=chat)
    finish_jobs(site)
    experiment = {"corpus": "films", "settings": ["B"], "runs": ["chat"], "steps": 2, "limit": 6, "parser": "acts"}
    site.api("POST", "experiments/", json=experiment | {"base_model": "tiny-bart", "precision": "fp32"})
    finish_jobs(site)
    site.api("POST", "studies/", json={"name": "from-runs", "runs": ["chat", "films-1-B"], "true_reply": True})
    join(site, "from-runs", "ann").rate().rate("equal")
    site.api("PATCH", "studies/from-runs/", json={"state": "paused"})


def leave_weights_out(site):
    for folder in ("pretrained", "jobs"):
        shutil.rmtree(site.home / folder, ignore_errors=True)
    for file in [*site.home.glob("models/*/*"), *site.home.glob("parsers/*/*")]:
        if file.name in ("groundhog.json", "parser.json"):
            file.write_text(file.read_text().replace(str(site.home), "/data"))
        else:
            file.unlink()
    sql(site, "UPDATE modelzoo_logline SET text = replace(text, ?, '/data')", str(site.home))


def answers(site):
    """By address under /api/."""
    paths = ["studies/", "corpora/", "models/", "runs/", "parsers/", "experiments/", "jobs/", "corpora/films/export/"]
    paths += ["runs/chat/export/", "runs/films-1-B/export/", "experiments/films-1/exports/results.json"]
    for study in site.api("GET", "studies/").json()["results"]:
        ends = ["results/", "raters/", *(f"exports/{file}" for file in STUDY_FILES)]
        paths += [f"studies/{study['name']}/{end}" for end in ends]
    found = {}
    for path in paths:
        response = site.api("GET", path)
        if path.endswith(".zip"):
            (site.folder / "publication.zip").write_bytes(response.content)
            with zipfile.ZipFile(site.folder / "publication.zip") as archive:
                for name in ("items.jsonl", "rubric.json", "study.json", "exclusions.json", "skips.json"):
                    found[f"{path}#{name}"] = archive.read(name).decode()
        else:
            found[path] = response.content.decode()
    return found


def postgres_dump(folder, backup):
    with Postgres() as server, Site(folder) as team:
        team.env["DATABASE_URL"] = server.new_database()
        team.run("restore", backup)
        command = [server.bin / "pg_dump", "--inserts", "--no-owner", team.env["DATABASE_URL"]]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\n")
    return "\n".join(line for line in lines if not line.startswith(("\\restrict", "\\unrestrict")))


def make(target, scratch):
    lots = random.Random(0)

    def scripted_reply(request):
        return completion(ENDPOINT_REPLIES[len(endpoint.requests) % len(ENDPOINT_REPLIES)])

    with mock_server(scripted_reply) as endpoint, Site(scratch / "site") as site:
        site.env |= {"GROUNDHOG_URL": ADDRESS, "GROUNDHOG_ENDPOINT_URL": endpoint.url}
        site.serve()
        models_and_runs(site)
        closed_study(site, lots)
        study_of_three(site, lots)
        site.study(name="unrated", content=as_csv(UNRATED), markdown=True)
        site.api("POST", "studies/unrated/raters/invite/", json={"names": ["ann"]})
        held = open_study(site, lots)
        site.run("shell", "-c", f"u = User.objects.get(); u.set_password({PASSWORD!r}); u.save()")
        leave_weights_out(site)
        expected = {"token": site.token, "password": PASSWORD, "held": held, "answers": answers(site)}
        processes = family(site.server)
        site.server.terminate()
        wait_for(lambda: all_gone(processes))
        sql(site, "DELETE FROM modelzoo_worker")
        sql(site, "VACUUM")
        (target / "backup.zip").unlink(missing_ok=True)
        site.run("backup", target / "backup.zip")
    with zipfile.ZipFile(target / "home.zip", "w", zipfile.ZIP_DEFLATED) as home:
        for pattern in ("groundhog.sqlite3", "secret-key", "models/*/*", "parsers/*/*"):
            for file in site.home.glob(pattern):
                home.write(file, file.relative_to(site.home))
        home.writestr("postgres.sql", postgres_dump(scratch / "team", target / "backup.zip"))
    with zipfile.ZipFile(target / "expected.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("expected.json", json.dumps(expected, indent=2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]).resolve(), Path(folder))
