import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from groundhog_common.errors import InputError
from tests.further.conftest import SYSTEMS, analyzed_again, better_side, worse_side, zipped
from tests.support.commands import command
from tests.support.studies import as_csv, join, make_study

TOPICS = ("chat", "=math & <b>", "")


@pytest.fixture
def study():
    """The first system wins everywhere but in maths. Contexts and replies grow with their number."""
    rows = [
        [n, f"Ann: {'why ' * n}?", f"Answer {n} {'so ' * n}zebra", f"Answer {n} horse", TOPICS[n % 3], f"ann{n % 2}"]
        for n in range(24)
    ]
    study = make_study(
        content=as_csv([["id", "context", *SYSTEMS[:2], "topic", "annotator"], *rows]), rubric="preference"
    )
    join(study).rate_all(lambda ann: (worse_side if int(ann.replies[0].split()[1]) % 3 == 1 else better_side)(ann))
    return study


def sliced(*tags):
    options = [word for tag in tags for word in ("--by", tag)]
    return json.loads(command("study", "results", "s", "--format", "json", *options)[0])["slices"]


def test_a_tag_gives_each_value_its_results_and_an_export_gives_the_same(study, tmp_path, api):
    slices = sliced("Topic")
    found = {part["value"]: (part["comparisons"][0]["wins_a"], part["comparisons"][0]["wins_b"]) for part in slices}
    assert found == {"=math & <b>": (0, 8), "chat": (8, 0), "(none)": (8, 0)}
    assert slices[0]["comparisons"][0]["preference"]["p_holm"] == pytest.approx(3 * 2 * 0.5**8)
    assert api.get("/api/studies/s/results/?by=topic").json()["slices"] == slices
    for tag in ("topic", "context_length", "reply_length"):
        assert analyzed_again(study, tmp_path, "--by", tag)["slices"] == sliced(tag)
    with pytest.raises(InputError, match=r"no tag 'colour'.*annotator, topic, context_length"):
        sliced("colour")


def test_lengths_are_cut_into_quarters(study):
    assert [(part["value"], part["ratings"]) for part in sliced("context_length")] == [
        (f"{start} to {start + 20} characters", 6) for start in (6, 30, 54, 78)
    ]


@pytest.mark.parametrize("by", ["topic", "reply_length"])
def test_each_row_of_the_forest_leads_to_its_pairs(study, admin, by):
    page = admin.get("/studies/s/slices/", {"by": by}).text
    links = [html.unescape(link) for link in re.findall(r'href="(/studies/s/pairs/\?[^"]*value=[^"]*)"', page)]
    counts = [int(re.search(r"(\d+) answers on", admin.get(link).text)[1]) for link in links]
    assert counts == [part["ratings"] for part in sliced(by)]
    assert "& <b>" not in page
    for file in ("slices.svg", "results.tex"):
        assert admin.get(f"/studies/s/results/{file}", {"by": by}).status_code == 200


def test_the_page_names_the_slice_that_differs_and_the_results_page_stays_without_it(study, admin):
    said = "is 16 to 8 in all, and 0 to 8 where topic is =math &amp; &lt;b&gt; (8 dialogues; a clear difference there)"
    assert said in admin.get("/studies/s/slices/?by=topic").text
    assert "topic" not in admin.get("/studies/s/results/").text


def test_the_zip_has_slices_but_none_by_a_tag_that_may_name_people(study):
    archive = zipped(study)
    assert {part["by"] for part in json.loads(archive.read("slices.json"))} == {
        "topic",
        "context_length",
        "reply_length",
    }
    assert "'=math" in archive.read("slices.csv").decode()
    assert "are exploratory, with Holm's correction" in archive.read("methods.txt").decode()


def test_a_running_study_has_no_p_values_in_its_slices_and_a_lone_system_has_its_means(admin):
    ann = join(make_study(6))
    ann.rate().rate()
    assert {part["comparisons"][0]["preference"]["p"] for part in sliced("reply_length")} == {None}
    join(make_study(3, SYSTEMS[:1], "one", rubric="usr")).answer()
    assert "by context_length" in admin.get("/studies/one/slices/").text


def test_the_analyze_page_slices_a_file_and_compares_a_judge(admin):
    header = ["dialogue", "rater", "system_a", "system_b", "winner"]
    ratings = as_csv([[*header, "topic"], *([n, "r", "x", "y", "xy"[n % 2], "ab"[n % 2]] for n in range(12))])
    verdicts = as_csv([header, *([n, "gpt", "y", "x", "x"] for n in range(12))])
    files = {
        name: SimpleUploadedFile("r.csv", text.encode()) for name, text in (("file", ratings), ("judge", verdicts))
    }
    address = admin.post("/analyze/", files).url
    page = admin.post(address, {"by": "topic"}, follow=True).text
    assert "6 to 0 where topic is a" in page and "gpt matches 50% of the raters" in page
