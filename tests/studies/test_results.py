import csv
import html
import io
import json
import random
import re
import subprocess
import zipfile

import pytest

from evaluation.export import reports
from evaluation.export.tags import may_name_a_person
from evaluation.importing.ratings.read import read_ratings
from evaluation.questions.rubric import read_rubric
from evaluation.raters import exclusion
from evaluation.stats.analysis import analyze
from evaluation.studies import lifecycle
from groundhog_common.files import File
from tests.support import needs
from tests.support.bulk import many_systems_csv, rate_quickly
from tests.support.studies import as_csv, exported, join, make_study, read_outputs, results_of

pytestmark = pytest.mark.django_db
AWKWARD = ("=my_model & 100%", "[b] $x^2$ <i>|#{~}\\", "'quoted")
COMMENTS = ['很好，“quoted” "twice"\nand a second line', "=1+1", "-2", "@SUM(A1)", "'=x", "a;=1+1"]


def get(admin, file):
    return admin.get(f"/studies/s/results/{file}").getvalue()


def analyzed(name, content):
    return reports.as_json(analyze(*read_ratings(File(name, content))))


def rated_at_random(study, names=("Ann Lee", "=bob", "cy"), most=1000):
    chance = random.Random(0)
    for name in names:
        rater = join(study, name)
        for _ in range(most):
            if rater.has_pair:
                rater.rate(chance.choice(["left", "equal", "right"]), comment=chance.choice(["", f"says {name}"]))
    return study


def test_agreement_is_by_system_not_by_side():
    study = make_study(20, ratings_per_pair=2)

    def by_dialogue(rater):
        odd = int(rater.replies[0].split()[1]) % 2
        return "left" if (rater.marked_side == "left") == odd else "right"

    for name in ("ann", "bob"):
        rater = join(study, name)
        # Turning the stored side makes the second rater see each pair the other way round.
        while rater.has_pair:
            held = study.assignments.get(state="held")
            study.assignments.filter(pk=held.pk).update(left=1 if name == "ann" else -1)
            rater.reload().rate(by_dialogue(rater))
    assert {(row["rater"], row["left_system"]) for row in exported(study)} == {
        ("ann", "CANARY_7"),
        ("bob", "plover-2b"),
    }
    assert {entry["alpha"] for entry in results_of(study)["agreement"].values()} == {1}


def test_two_opposite_raters_give_a_tie_with_every_rating_counted():
    study = make_study(10, ratings_per_pair=2)
    join(study).rate_all()
    join(study, "bob").rate_all(lambda rater: "left" if rater.marked_side == "right" else "right")
    found = results_of(study)
    assert (found["ratings"], found["comparisons"][0]["preference"]["estimate"]) == (20, 0)
    assert "the votes cancel out" in found["headline"]


def test_comments_are_inert_in_a_spreadsheet_and_exact_in_the_raw_exports(admin):
    study = make_study(len(COMMENTS))
    rater = join(study)
    for comment in COMMENTS:
        rater.rate(comment=comment.replace("\n", "\r\n"))

    def comments(text):
        return [row["comment"] for row in csv.DictReader(io.StringIO(text, newline=""))]

    safe = get(admin, "ratings.csv")
    assert safe.startswith(b"\xef\xbb\xbf")
    assert comments(safe.decode("utf-8-sig")) == [COMMENTS[0], "'=1+1", "'-2", "'@SUM(A1)", "''=x", "a;=1+1"]
    assert b'"a;=1+1"' in safe
    assert comments(get(admin, "ratings-raw.csv").decode()) == [row["comment"] for row in exported(study)] == COMMENTS


@pytest.mark.parametrize("state", ["running", "closed", "complete", "excluded", "sequential", "several"])
def test_an_export_analysed_again_gives_the_studys_own_results(admin, state):
    systems = AWKWARD if state == "several" else AWKWARD[:2]
    rows = [
        [n, f"-d{n // 2}", f"q{n}", "same", "same" if n < 2 else "longer", "x"][: 3 + len(systems)] for n in range(12)
    ]
    content = as_csv([["id", "dialogue", "context", *systems], *rows])
    study = make_study(content=content, ratings_per_pair=2, stop_when_decided=state == "sequential")
    rated_at_random(study, most={"running": 7, "closed": 7, "several": 30}.get(state, 9))
    if state == "closed":
        lifecycle.change_state(study.pk, "closed")
    if state == "excluded":
        exclusion.exclude(study.raters.first(), "A test", "admin")
    own = results_of(study)
    assert own["ratings"] > 10
    for file in ("ratings.csv", "ratings-raw.csv", "ratings.jsonl"):
        assert analyzed(file, get(admin, file)) == own


def test_an_export_with_no_ratings_can_be_analysed(admin):
    make_study()
    assert "There are no ratings yet." in admin.get("/studies/s/results/").text
    assert [analyzed(file, get(admin, file))["ratings"] for file in ("ratings.csv", "ratings.jsonl")] == [0, 0]
    assert "methods.txt" in zipfile.ZipFile(io.BytesIO(get(admin, "publication.zip"))).namelist()


@pytest.mark.parametrize("systems", [AWKWARD[:2], AWKWARD])
def test_every_count_leads_to_its_pairs(admin, systems):
    rated_at_random(make_study(6, systems, ratings_per_pair=2), most=14)
    links = re.findall(r'<a href="(/studies/s/pairs/\?[^"]*)">([\d |]+)', admin.get("/studies/s/results/").text)
    assert len(links) > 8
    for address, text in links:
        if "repeated" not in address:
            assert admin.get(html.unescape(address)).context["matches"] == sum(map(int, text.split("|")))


def test_pairs_by_disagreement_and_by_comment(admin):
    study = make_study(3, ratings_per_pair=2)
    join(study).rate_all()
    bob = join(study, "bob")
    bob.rate("equal").rate(bob.marked_side, comment="Odd one").rate(bob.marked_side)
    positions = [
        [pair.position for pair in admin.get("/studies/s/pairs/", {"show": show}).context["page"]]
        for show in ("disagreement", "comment")
    ]
    assert positions == [[0], [1]]


def test_awkward_names_compile_in_latex_and_stay_text_elsewhere(admin, tmp_path):
    rated_at_random(make_study(6, AWKWARD))
    body = get(admin, "results.tex").decode()
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    compiled = subprocess.run(
        [needs.program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True
    )
    assert compiled.returncode == 0, compiled.stdout.decode()[-2000:]
    assert r"=my\_model \& 100\%" in body
    assert "\n'=my_model & 100%," in get(admin, "results.csv").decode()
    assert r"| \[b\] \$x^2\$ \<i\>\|\#{\~}\\ |" in get(admin, "results.md").decode()
    assert "<i>" not in admin.get("/studies/s/results/").text
    assert get(admin, "scores.pdf").startswith(b"%PDF")


def test_the_zip_to_publish_is_whole_and_names_no_rater(admin):
    study = rated_at_random(make_study(12, ratings_per_pair=2, seed=7), ("Ann Lee", "Bob Ross", "Cy Young"), 9)
    exclusion.exclude(study.raters.get(name="Bob Ross"), "bob ross copied from Ann Lee", "admin")
    archive = zipfile.ZipFile(io.BytesIO(get(admin, "publication.zip")))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert {"figures/preference.svg", "figures/differences.pdf", "results.tex", "README.md"} <= files.keys()
    assert not re.search(rb"Ann Lee|Bob Ross|Cy Young", b"".join(files.values()), re.I)
    assert read_rubric(json.loads(files["rubric.json"])) == study.rubric
    assert json.loads(files["study.json"])["seed"] == 7
    assert analyzed("ratings.csv", files["ratings.csv"]) == json.loads(files["results.json"])
    assert json.loads(files["results.json"])["comparisons"] == results_of(study)["comparisons"]
    assert len(read_outputs(files["items.jsonl"], "items.jsonl").usable()) == 12
    assert all(
        fact in files["methods.txt"].decode() for fact in ("12 pairs", "seed 7", "excluded 1 rater", "still running")
    )


def test_many_systems_get_a_short_page_and_their_long_tables_on_request(admin):
    study = make_study(content=many_systems_csv(2, 32), rubric="preference", size=496)
    rate_quickly(study, "ann", 496, lambda task: task.position % 3 - 1)
    page = admin.get("/studies/s/results/").text
    assert len(page) < 40_000 and 'id="ranking"' in page and 'id="head-to-head"' not in page
    for table in ("head-to-head", "differences"):
        assert f'href="?table={table}"' in page
        assert f'id="{table}"' in admin.get(f"/studies/s/results/?table={table}").text
    assert "Head to head" in b"".join(admin.get("/studies/s/results/results.md")).decode()


def test_tags_that_may_name_a_person_are_told_from_others():
    assert all(map(may_name_a_person, ["name", "Full name", "last_name", "phone", "ip_address", "WorkerId"]))
    assert not any(map(may_name_a_person, ["task_name", "difficulty", "language"]))
