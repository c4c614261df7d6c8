import gzip

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.rating import KEYS, at_pair, enter
from tests.support.browsing import follow, violations
from tests.support.studies import as_csv


@pytest.mark.parametrize("opened_in", ["page", "firefox_page"])
def test_a_usual_pair_fits_takes_eight_keys_and_one_request(begin, request, opened_in):
    page = request.getfixturevalue(opened_in)
    begin(page=page)
    # What a browser's own bars leave of a 1366x768 screen.
    page.set_viewport_size({"width": 1366, "height": 650})
    sent = []
    page.on("request", lambda asked: asked.url.endswith("icon.svg") or sent.append(asked.method))
    for number in range(1, 31):
        at_pair(page, number)
        assert page.evaluate("document.documentElement.scrollHeight") <= 650
        page.keyboard.type(KEYS)
        page.keyboard.press("Enter")
    at_pair(page, 31)
    expect(page.locator(".answered")).to_be_in_viewport(ratio=1)
    expect(page.locator(".turn").first).not_to_be_in_viewport()
    expect(page.locator("#status")).to_have_text("Saved")
    assert sent == ["POST"] * 30
    for row in begin.ratings():
        assert row["winner"] == row["left_system"]
        assert [row[f"{scale}_{side}"] for side in "ab" for scale in ("coherence", "consistency")] == ["2", "0"] * 2


def test_the_first_page_is_small(begin, page):
    sizes = []
    page.on("requestfinished", lambda request: sizes.append(request.sizes()["responseBodySize"]))
    begin()
    assert 0 < sum(sizes) < 50_000
    assert len(gzip.compress(requests.get(begin.link).content)) < 2000


def test_a_double_click_and_a_held_enter_save_once(begin, page):
    begin()
    page.keyboard.type(KEYS)
    page.dblclick("#save", delay=30)
    at_pair(page, 2)
    page.keyboard.type(KEYS)
    for _ in range(30):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    at_pair(page, 3)
    assert (page.locator("input:checked").count(), len(begin.ratings())) == (0, 2)


def test_answers_survive_an_expired_sign_in_another_tab_a_reload_and_a_restart(begin, server, page, context):
    begin()

    def restart():
        server.crash()
        server.serve()

    for number, disturb in enumerate(
        [context.clear_cookies, lambda: enter(context.new_page(), begin.link), page.reload, restart], 1
    ):
        page.keyboard.type(f"{KEYS}cnote {number}")
        expect(page.locator("#status")).to_have_text("Not saved yet")
        disturb()
        page.keyboard.press("Control+Enter")
        at_pair(page, number + 1)
    assert [row["comment"] for row in begin.ratings()] == [f"note {number}" for number in (1, 2, 3, 4)]


def test_offline_or_with_the_reply_lost_a_retry_leaves_one_row(begin, page, intercept, context):
    begin()
    context.set_offline(True)
    page.keyboard.type(KEYS + "\n")
    expect(page.locator("#status")).to_contain_text("Not saved: the server is not answering")
    assert begin.ratings() == []
    context.set_offline(False)
    at_pair(page, 2)

    intercept(lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.type(KEYS + "\n")
    expect(page.locator("#status")).to_contain_text("Not saved:")
    assert len(begin.ratings()) == 2
    page.keyboard.press("Enter")
    at_pair(page, 3)

    intercept(lambda route: route.fulfill(body="Sign in to the hotel's network"), times=1)
    page.keyboard.type(KEYS + "\n")
    expect(page.locator("#status")).to_contain_text("Not saved:")
    page.close()
    enter(reopened := context.new_page(), begin.link)
    at_pair(reopened, 4)
    assert len(begin.ratings()) == 3


@pytest.mark.parametrize("markdown", [False, True])
def test_odd_replies_neither_vanish_nor_run(begin, page, markdown):
    url = "https://example.org/" + "x" * 2000
    odd = "    def f():\n        return 1\n\n<b>x</b> <eos> <script>document.title=1</script>\n"
    odd += f"![i](https://example.org/i.png) **bold** {url}"
    begin(
        as_csv([["id", "context", "a", "b"], [1, "<img src=x onerror=alert(1)>", odd, "مرحبا بالعالم"]]),
        markdown=markdown,
    )
    replies = page.locator(".words > [dir=auto]")
    shown = next(text for text in replies.all_inner_texts() if "def f" in text)
    for part in ("    return 1", "<b>x</b> <eos> <script>", "![i](https://example.org/i.png)", url):
        assert part in shown
    assert page.locator("#screen :is(img, script, .words b)").count() == 0
    assert page.locator(".words strong").count() == markdown
    assert set(replies.evaluate_all("all => all.map(e => getComputedStyle(e).direction)")) == {"ltr", "rtl"}
    left, right = (reply.bounding_box()["width"] for reply in page.locator(".reply").all())
    assert left == pytest.approx(right, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1366


def test_practice_going_back_and_skipping(begin, server, page):
    begin()
    pair = {"context": "Hello?", "reply_a": "Hi.", "reply_b": "Hello.", "expected": "equal", "feedback": "Both greet."}
    server.api("POST", f"studies/{begin.name}/practice/", json=pair)
    enter(page, server.api("POST", f"studies/{begin.name}/raters/invite/", json={"names": ["new"]}).json()[0]["link"])
    page.keyboard.type("2222220\n")
    expect(page.locator(".feedback")).to_contain_text("We agree: the replies are equal. Both greet.")
    assert not violations(page)
    page.keyboard.press("Enter")
    at_pair(page, 2)
    page.wait_for_load_state()
    page.keyboard.type("210\n")
    expect(page.locator("#status")).to_have_text("Not all answered")
    page.keyboard.press("Backspace")
    page.keyboard.type("12101\n")
    at_pair(page, 3)
    follow(page.get_by_role("link", name="Previous pair"))
    page.get_by_role("radio", name="Equal").check()
    page.get_by_role("button", name="Save correction").click()
    at_pair(page, 3)
    page.get_by_text("Skip this pair").click()
    page.get_by_label("Reason for skipping").fill("I wrote it")
    page.keyboard.press("Enter")
    at_pair(page, 4)
    (row,) = begin.ratings()
    assert (row["winner"], row[f"consistency_{row['left_system']}"]) == ("equal", "1")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_violation(begin, page, scheme):
    page.emulate_media(color_scheme=scheme)
    begin()
    page.keyboard.type("210")
    page.get_by_text("Background").click()
    for step in (lambda: None, page.locator(".help summary").click, lambda: page.goto(begin.link)):
        step()
        assert not violations(page)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_phone_with_and_without_scripts(begin, browser, scripts):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with browser.new_context(java_script_enabled=scripts, **phone) as context:
        page = context.new_page()
        begin(page=page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for question in page.locator(".question").all():
            question.get_by_role("radio").first.tap()
        page.locator("#save").tap()
        at_pair(page, 2)
        expect(page.locator("#status")).to_have_text("Saved")
    assert len(begin.ratings()) == 1
