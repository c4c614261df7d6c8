"""The preview, the Analyze page, the API and a dry run read a file alike, and its tags reach the export."""

import csv
import html
import io
import json
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.export import ratings, reports
from evaluation.export.publication import publication_zip
from evaluation.importing.ratings.read import read_ratings
from evaluation.models import Study
from evaluation.results.loading import study_results
from evaluation.stats.analysis import analyze
from groundhog_common.files import File
from tests.files.test_any_input import zipped
from tests.files.test_cases import CASES, path_of
from tests.support.commands import command
from tests.support.forms import FormPage
from tests.support.studies import as_csv, exported, join, make_study

pytestmark = pytest.mark.django_db


def case_file(case):
    return SimpleUploadedFile(path_of(case).name, path_of(case).read_bytes())


def opened(admin, address, **files):
    return FormPage(admin, admin.post(address, files).url)


def answer(page, label):
    buttons = re.findall(r'name="answer" value="([^"]*)">([^<]*)<', page.text)
    page.press(answer=next(html.unescape(value) for value, said in buttons if label in said))
    page.address = page.response.request["PATH_INFO"]
    return page


def test_the_preview_asks_with_samples_and_opens_nothing_until_it_is_answered(admin):
    page = opened(admin, "/new-study/", uploads=case_file("01"))
    assert "Is tern-7b_review a system" in page.text and "“A fair answer. Mark: 1”" in page.text
    assert "Answer the questions" in page.press(create=1).text and not Study.objects.exists()
    assert "3 systems" in answer(page, "It is a system").text
    assert "Is tern-7b_review a system" in answer(page, "Undo my choices").text
    answer(page, "It is no system")
    FormPage(admin, page.address).press(create=1)  # opened again, it still has the answer
    assert Study.objects.get().systems.count() == 2


def test_the_preview_offers_the_encoding_and_the_header(admin):
    page = opened(admin, "/new-study/", uploads=case_file("53"))
    assert "Teþekkürler" in page.text and "Teşekkürler" in page.press(**{"read:encoding:0:": "cp1254"}).text
    page = opened(admin, "/new-study/", uploads=SimpleUploadedFile("o.csv", b"a,a,a\nx,y,z\nWhy?,So,No\n"))
    page.press(**{"read:header:0:": "2"}).press(**{"read:column:0:x": "context"})
    assert "2 systems: y, z." in page.text


def test_a_folder_can_be_zipped_for_the_api_and_a_dry_run_stores_nothing(api):
    folder = path_of("19")
    files = zipped({str(file.relative_to(CASES)): file.read_bytes() for file in folder.rglob("*.jsonl")})
    found = api.post(
        "/api/studies/", {"name": "s", "files": SimpleUploadedFile("o.zip", files), "dry_run": True}
    ).json()
    assert (found["systems"], found["pair_count"]) == (["tern-7b", "wren-2b"], 4)
    assert found["files"][0]["roles"] == {"id": "id", "prompt": "context", "response": "response"}
    printed, _ = command("study", "create", "s", "--from", folder, "--dry-run")
    assert "tern-7b/predictions.jsonl: 4 rows, the system tern-7b" in printed and found["first_task"] in printed
    assert not Study.objects.exists()


def test_the_api_answers_a_doubt_with_the_options_that_settle_it(api):
    refused = api.post("/api/studies/", {"name": "s", "files": case_file("01")})
    assert refused.status_code == 400 and "tern-7b_review=tag" in refused.text
    fields = {"name": "s", "files": case_file("01"), "columns": "tern-7b_review=tag"}
    assert api.post("/api/studies/", fields).status_code == 201
    assert api.post("/api/analyze/", {"file": case_file("39c"), "rater_case": "ignore"}).json()["raters"] == 2


def test_the_analyze_page_asks_and_an_older_tab_keeps_its_own_downloads(admin):
    page = opened(admin, "/analyze/", file=case_file("39c"))
    assert "Kim and kim" in page.text and "Download" not in page.text
    merged = answer(page, "They are one rater").address
    page.press(**{"read:column:0:rater": "ignore"})
    addresses = (merged, page.response.request["PATH_INFO"])
    assert [json.loads(admin.get(f"{address}results.json").getvalue())["raters"] for address in addresses] == [2, None]


TAGS = ["category", "=sum", "rater", "winner", "fluency_a", "fluency_b", "fluency_range", "model_a", "bleu"]


@pytest.mark.parametrize("rubric", ["groundhog", "graded", "usr"])
def test_tags_reach_every_export_and_never_change_its_analysis(rubric):
    rows = [[n, f"Why {n}?", s, f"Reply {s}", "maths", *[n] * 7, f"{s}-score"] for n in range(3) for s in "yx"]
    study = make_study(content=as_csv([["id", "context", "system", "response", *TAGS], *rows]), rubric=rubric)
    rater = join(study, "ann")
    assert "maths" not in rater.html
    for _ in range(study.task_count):
        rater.answer()
    row = exported(study)[0]
    assert (row["category"], row["rater"], row["tag_rater"]) == ("maths", "ann", row["item"])
    wanted = {"bleu": f"{row['system']}-score"} if rubric == "usr" else {"bleu_a": "x-score", "bleu_b": "y-score"}
    assert wanted.items() <= row.items()

    own = reports.as_json(study_results(Study.objects.get()))
    for form in ratings.FORMATS:
        file = File(ratings.FORMATS[form], "".join(ratings.export_ratings(Study.objects.get(), form)).encode())
        assert reports.as_json(analyze(*read_ratings(file))) == own
    with publication_zip(study) as file, zipfile.ZipFile(file) as archive:
        published = next(csv.reader(io.StringIO(archive.read("ratings.csv").decode())))
    assert {"category", "'=sum"} <= set(published) and "tag_rater" not in published
