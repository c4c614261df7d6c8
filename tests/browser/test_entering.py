"""That the page stores what the rater meant, and that what it says about it is true."""

import sqlite3
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.rating import KEYS, at_pair, enter
from tests.support.browsing import follow
from tests.support.services import wait_for
from tests.support.studies import FormRater, as_csv, outputs_csv

LONG_REPLIES = as_csv([["id", "context", "a", "b"], *([n, "Go on.", "A line.\n" * 200, "Short."] for n in range(3))])


def status(page):
    return page.locator("#status")


@pytest.mark.parametrize(("choice", "comment"), [("Keep the saved answer", "newer"), ("Replace it with", "older")])
def test_an_answer_left_offline_asks_before_it_replaces_a_newer_one(begin, page, intercept, context, choice, comment):
    begin()
    intercept(lambda route: route.abort())  # closing an offline page can bring it online for a moment
    page.keyboard.type(f"{KEYS}colder")
    page.click("#save")
    expect(status(page)).to_contain_text("Not saved:")
    page.close()
    FormRater(begin.link).rate("equal", comment="newer")

    enter(page := context.new_page(), begin.link)
    expect(page.locator("#conflict")).to_contain_text("newer")
    page.reload()
    expect(page.locator("#conflict")).to_contain_text("older")
    assert [row["comment"] for row in begin.ratings()] == ["newer"]
    if comment == "newer":
        assert Axe().run(page).violations_count == 0
    page.get_by_role("button", name=choice).click()
    at_pair(page, 2)
    assert [row["comment"] for row in begin.ratings()] == [comment]
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("reply_lost", [False, True])
def test_a_retry_does_not_take_the_pair_away_from_a_rater_who_is_typing(begin, page, intercept, reply_lost):
    begin()
    intercept(lambda route: (reply_lost and route.fetch(), route.abort()), times=1)
    page.keyboard.type(KEYS + "\n")
    expect(status(page)).to_contain_text("Not saved:")
    page.keyboard.type("cThe first ")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(status(page)).to_have_text("Saved so far")
    page.keyboard.type("says 2010, not 2012")
    page.keyboard.press("Control+Enter")
    at_pair(page, 2)
    assert [row["comment"] for row in begin.ratings()] == ["The first says 2010, not 2012"]


def test_an_answer_left_behind_is_sent_without_disturbing_the_pair_on_the_screen(begin, page, intercept):
    begin()
    page.keyboard.type(KEYS + "\n")
    at_pair(page, 2)
    follow(page.get_by_role("link", name="Previous pair"))
    intercept(lambda route: route.abort(), times=1)
    page.get_by_label("Comment (optional)").fill("corrected")
    page.click("#save")
    expect(status(page)).to_contain_text("Not saved:")
    page.on("dialog", lambda dialog: dialog.accept())
    held = []
    intercept(lambda route: held.append(route) if route.request.post_data else route.continue_())
    with page.expect_request(lambda request: request.method == "POST"):
        follow(page.get_by_role("link", name="Back to rating"))
    expect(status(page)).to_have_text("Saving…")
    page.keyboard.type("cso far")
    held[0].continue_()
    expect(status(page)).to_have_text("Saved")
    expect(page.get_by_label("Comment (optional)")).to_be_focused()
    assert [row["comment"] for row in begin.ratings()] == ["corrected"]


def test_keys_that_scroll_enter_nothing(begin, page):
    begin(LONG_REPLIES)

    def ticks():
        return page.locator("input:checked").evaluate_all("all => all.map(input => input.name + input.value)")

    def scroll_about():
        before = ticks()
        for key in ("ArrowUp", "ArrowDown", "ArrowDown", "Space"):
            page.keyboard.press(key)
            assert ticks() == before

    page.locator("[name=left-coherence]").first.focus()
    top = page.evaluate("scrollY")
    page.keyboard.press("ArrowUp")
    assert (page.evaluate("scrollY") < top, ticks()) == (True, [])
    page.keyboard.type(KEYS[0])
    scroll_about()
    page.keyboard.type(KEYS[1:])
    scroll_about()
    assert begin.ratings() == []
    page.locator("[name=left-coherence]").first.click()
    scroll_about()


def test_enter_in_the_comment_starts_a_line(begin, page):
    begin()
    page.keyboard.type(f"{KEYS}cFirst.\n2 more words.")
    page.keyboard.press("Control+Enter")
    at_pair(page, 2)
    assert [row["comment"] for row in begin.ratings()] == ["First.\n2 more words."]
    assert page.locator("input:checked").count() == 0


def test_an_answer_takes_back_a_skip_that_was_not_sent(begin, page, context):
    begin()
    context.set_offline(True)
    page.get_by_text("Skip this pair").click()
    page.get_by_label("Reason for skipping").fill("Too hard")
    page.keyboard.press("Enter")
    expect(status(page)).to_contain_text("Not saved:")
    for question in page.locator(".question").all():
        question.get_by_role("radio").first.click()
    context.set_offline(False)
    expect(status(page)).to_have_text("Not saved yet")
    page.click("#save")
    at_pair(page, 2)
    assert len(begin.ratings()) == 1


def test_a_rater_at_work_keeps_the_last_pair(begin, server, page):
    page.clock.install()
    begin(outputs_csv(1))

    def sql(statement):
        mine = "study_id = (SELECT id FROM evaluation_study WHERE name = ?)"
        with closing(sqlite3.connect(server.home / "groundhog.sqlite3")) as database, database:
            return database.execute(f"{statement} {mine}", [begin.name]).fetchall()

    sql("UPDATE evaluation_assignment SET seen_at = datetime('now', '-3 minutes') WHERE")
    page.clock.fast_forward("03:00")
    page.keyboard.type("21")
    wait_for(lambda: sql("SELECT 1 FROM evaluation_assignment WHERE seen_at > datetime('now', '-1 minute') AND"), 10)
    (bob,) = server.api("POST", f"studies/{begin.name}/raters/invite/", json={"names": ["bob"]}).json()
    assert not FormRater(bob["link"]).has_pair

    server.api("PATCH", f"studies/{begin.name}/", json={"state": "closed"})
    page.keyboard.type("02101")
    page.clock.fast_forward("00:30")
    expect(page.locator("#warning")).to_contain_text("The study is closed")
    page.keyboard.press("Enter")
    expect(status(page)).to_have_text("Kept, not counted")


def test_a_changed_rubric_keeps_what_was_written(begin, server, page):
    questions = [{"type": "preference", "name": "Better"}, {"type": "text", "name": "Why", "about": "both"}]
    begin()
    server.api("PUT", f"studies/{begin.name}/rubric/", json={"questions": questions})
    page.reload()
    page.get_by_role("textbox", name="Why").fill("A long reason")
    page.get_by_role("radio", name="Equal").check()
    questions[0]["options"] = "both-bad"
    server.api("PUT", f"studies/{begin.name}/rubric/", json={"questions": questions})
    page.click("#save")
    expect(page.get_by_role("alert")).to_contain_text("The questions were changed")
    for _ in range(2):
        expect(page.get_by_role("textbox", name="Why")).to_have_value("A long reason")
        assert page.locator("input:checked").count() == 0
        page.reload()


def test_a_changed_rubric_clears_the_ticks_and_brings_its_instructions(begin, server, page):
    begin()
    page.keyboard.type(f"{KEYS}cmy words")
    reversed_scale = {"name": "Coherence", "labels": ["Good", "Fair", "Poor"]}
    server.api("PUT", f"studies/{begin.name}/rubric/", json={"instructions": "Anew.", "criteria": [reversed_scale]})
    page.click("#save")
    expect(page.get_by_role("alert")).to_contain_text("The questions were changed")
    expect(page.locator(".help")).to_contain_text("Anew.")
    for _ in range(2):
        expect(page.get_by_label("Comment (optional)")).to_have_value("my words")
        assert page.locator("input:checked").count() == 0
        page.reload()


def test_a_rater_who_is_revoked_while_the_study_is_paused_is_told(begin, server, page):
    page.clock.install()
    begin()
    server.api("PATCH", f"studies/{begin.name}/", json={"state": "paused"})
    page.reload()
    (rater,) = server.api("GET", f"studies/{begin.name}/raters/").json()["results"]
    server.api("POST", f"studies/{begin.name}/raters/{rater['id']}/revoke/")
    page.clock.fast_forward("00:11")
    expect(page.get_by_role("heading")).to_have_text("This link does not work")


def test_a_saved_correction_says_so_although_the_next_pair_has_a_draft(begin, page):
    begin()
    page.keyboard.type(KEYS + "\n")
    at_pair(page, 2)
    page.keyboard.type("21")
    follow(page.get_by_role("link", name="Previous pair"))
    page.get_by_role("radio", name="Equal").check()
    page.get_by_role("button", name="Save correction").click()
    at_pair(page, 2)
    assert (status(page).inner_text(), page.locator("input:checked").count()) == ("Saved", 2)


def test_a_proxys_refusal_is_tried_again_and_is_not_called_a_dead_link(begin, page, intercept):
    page.clock.install()
    begin()
    intercept(lambda route: route.fulfill(status=403, body="Blocked by policy"), times=1)
    page.keyboard.type(KEYS + "\n")
    expect(status(page)).to_contain_text("a proxy refused the request")
    page.clock.fast_forward("00:05")
    at_pair(page, 2)
