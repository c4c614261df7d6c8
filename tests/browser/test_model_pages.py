"""The server here has no worker, so its jobs stay as they are."""

import json

import pytest
from playwright.sync_api import expect

from groundhog_common.web.folders import MOST_FILES, TOO_MANY
from modelzoo.jobs import queue
from modelzoo.models import Corpus, TrainedModel
from tests.support.jobs import run_queued, sample_corpus


@pytest.fixture
def visit(live_server, page, admin, settings):
    url = live_server.url
    session = admin.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": url}])
    return lambda path, page=page: page.goto(url + path)


@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_a_press_on_cancel_outlasts_a_refresh(visit, page, device):
    visit(f"/jobs/{queue.enqueue('train', 'A job').pk}/")
    cancel = page.get_by_role("button", name="Cancel")
    cancel.hover()
    cancel.focus()
    page.mouse.down() if device == "mouse" else page.keyboard.down("Space")
    page.evaluate("new Promise(done => document.addEventListener('htmx:afterOnLoad', () => done()))")
    page.mouse.up() if device == "mouse" else page.keyboard.up("Space")
    expect(page.locator("h1 .badge")).to_have_text("cancelled")


def test_ticked_inputs_are_what_is_trained(visit, page):
    sample_corpus()
    visit("/train/")
    page.get_by_label("Name").fill("m")
    page.get_by_label("title", exact=True).check()
    page.get_by_label("Setting").select_option("G2")
    page.get_by_label("history", exact=True).check()
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_contain_text("Train m")
    assert TrainedModel.objects.get().spec["setting"]["supplementary"] == ["history"]


def test_saving_a_label_in_an_older_tab_keeps_the_newer_tabs_label(visit, page):
    row = sample_corpus().dialogues.first()
    tabs = {"Sentiment": page, "Act": page.context.new_page()}
    for tab in tabs.values():
        visit(f"/corpora/films/dialogues/{row.pk}/", tab)
    sentiment = "Negative" if row.turns[0]["sentiment"] != "Negative" else "Positive"
    for (field, tab), label in zip(tabs.items(), (sentiment, "humor"), strict=True):
        turn = tab.locator("#turn-0")
        turn.get_by_text("Correct or try").click()
        turn.get_by_label(field).select_option(label)
        turn.get_by_role("button", name="Save").click()
        expect(turn.locator(".badge", has_text=label)).to_be_visible()
    expect(turn.locator(".badge")).to_have_text(["humor", sentiment])


def test_a_refused_form_shows_why_on_the_screen(visit, page):
    row = sample_corpus().dialogues.first()
    TrainedModel.objects.create(name="m", ready=True, spec={})
    page.set_viewport_size({"width": 390, "height": 700})
    visit(f"/playground/?dialogue={row.pk}&turn=3")
    page.get_by_role("button", name="Get replies").click()
    expect(page.get_by_text("Models: This field is required")).to_be_in_viewport()
    page.get_by_label("m", exact=True).check()
    page.get_by_label("To which turn").fill("99")
    page.get_by_role("button", name="Get replies").click()
    expect(page.get_by_text("not the id of an earlier turn")).to_be_in_viewport()

    visit("/train/")
    page.get_by_label("Name").fill("other")
    page.get_by_label("Base model").fill(" ")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("This field is required")).to_be_in_viewport()


def test_a_folder_is_imported_with_its_subfolders(visit, page, tmp_path):
    for split in ("train", "test"):
        (tmp_path / "chosen" / split).mkdir(parents=True)
        rows = [{"id": key, "root": split, "reply_to": to, "text": split} for key, to in ("a ", "ba", "cb")]
        (tmp_path / "chosen" / split / "utterances.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (tmp_path / "chosen" / split / "corpus.json").touch()
    (tmp_path / "chosen" / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "large").mkdir()
    for number in range(MOST_FILES + 1):
        (tmp_path / "large" / str(number)).touch()
    visit("/import/")
    page.get_by_label("Name").fill("c")
    folder = page.get_by_label("Folder")
    folder.set_input_files(tmp_path / "large")
    expect(folder).to_have_js_property("validationMessage", TOO_MANY)
    folder.set_input_files(tmp_path / "chosen")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_contain_text("Import c")
    run_queued()
    assert [counts["dialogues"] for _, counts in Corpus.objects.get().splits] == [1, 0, 1]
