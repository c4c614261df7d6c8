import csv
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsing import follow
from tests.support.tiny import SAMPLE


def start(page, address, **fields):
    page.goto(address)
    for name, value in fields.items():
        field = page.locator(f"[name={name}]")
        if field.evaluate("e => e.tagName") == "SELECT":
            field.select_option(value)
        elif name == "uploads":
            field.set_input_files(value)
        else:
            field.fill(value)
    follow(page.get_by_role("button", name="Start"))


def reaches(page, status):
    expect(page.locator("h1 .badge")).to_have_text(status, timeout=120_000)


def accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_from_dialogues_to_the_table_and_the_csv(site, page, tiny_bart):
    site.env["GROUNDHOG_BASE_MODEL"] = tiny_bart
    site.serve().sign_in(page)
    page.get_by_text("No studies yet").wait_for()
    start(page, f"{site.url}/import/", name="films", uploads=SAMPLE)
    reaches(page, "done")

    start(page, f"{site.url}/train/", name="endless", steps="1000000")
    expect(page.get_by_text(re.compile(r"about .* left"))).to_be_visible(timeout=120_000)
    expect(page.locator(".log")).to_contain_text("Training on")
    page.get_by_role("button", name="Cancel").click()
    reaches(page, "cancelled")

    for setting in ("B", "G2"):
        start(page, f"{site.url}/train/", name=setting, setting=setting, steps="6")
        reaches(page, "done")
        expect(page.locator(".chart polyline")).to_be_visible()
        accessible(page)
        start(page, f"{site.url}/generate/", name=f"run-{setting}", model=setting, limit="4", max_tokens="10")
        reaches(page, "done")

    page.goto(f"{site.url}/new-study/")
    for run in ("run-B", "run-G2"):
        page.get_by_label(run).check()
    follow(page.get_by_role("button", name="Preview"))
    page.get_by_label("Tasks", exact=True).fill("3")
    page.get_by_label("Name of the study").fill("first")
    expect(page.locator("#summary")).to_contain_text("3 pairs of 4 possible")
    accessible(page)
    follow(page.get_by_role("button", name="Open the study"))
    page.get_by_label("Names").fill("ann")
    follow(page.get_by_role("button", name="Make links"))

    rater = page.context.new_page()
    rater.goto(page.get_by_label("Link for ann").input_value())
    follow(rater.get_by_role("button"))
    for number in (1, 2, 3):
        expect(rater.locator("[name=number]")).to_have_value(str(number))
        rater.keyboard.type("2222220\n")
    rater.get_by_role("heading", name="All done").wait_for()
    page.get_by_role("heading", name="3 of 3 ratings").wait_for()
    accessible(page)

    page.get_by_role("link", name="Results").click()
    expect(page.locator("#systems tbody tr").first.locator("td")).to_have_text(
        ["run-B", "0", "3", "2.00", "2.00", "2.00"]
    )
    accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV for spreadsheets").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [(row["system_b"], row["winner"]) for row in csv.DictReader(file)] == [("run-G2", "equal")] * 3

    page.goto(f"{site.url}/api/docs/")
    page.get_by_text("/api/studies/{name}/results/").wait_for()


def test_a_failure_shows_its_cause_and_can_be_retried(site, page, tiny_bart):
    folder = site.home / "pretrained" / "later"
    folder.mkdir(parents=True)
    site.run("corpus", "import", SAMPLE, "--name", "films")
    site.serve().sign_in(page)
    start(page, f"{site.url}/train/", name="m", base_model="later", steps="2")
    reaches(page, "failed")
    expect(page.locator(".notice.bad:visible")).to_contain_text("Could not load the model")
    folder.rmdir()
    folder.symlink_to(tiny_bart)
    page.get_by_role("button", name="Retry").click()
    reaches(page, "done")
