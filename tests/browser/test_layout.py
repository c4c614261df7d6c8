"""That what a rater needs can be read and reached, on a laptop and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.rating import enter
from tests.support.studies import as_csv

TABLE = "| " + " | ".join(["Characteristics"] * 7) + " |\n" + "|:-:" * 7 + "|\n| " + " | ".join(["Photosynthesis"] * 7)


@pytest.fixture(params=["page", "phone"])
def screen(request):
    return request.getfixturevalue(request.param)


def answer_all(page):
    for question in page.locator(".question").all():
        question.get_by_role("radio").first.click()


def overlap(first, second):
    a, b = first.bounding_box(), second.bounding_box()
    sides = (("x", "width"), ("y", "height"))
    return all(a[start] < b[start] + b[size] and b[start] < a[start] + a[size] for start, size in sides)


def test_a_wide_table_and_a_long_formula_scroll_and_no_word_is_broken(begin, screen):
    formula = "\\[" + " + ".join(f"x_{n}" for n in range(9)) * 9 + "\\]"
    begin(as_csv([["id", "context", "a", "b"], [1, "Compare.", f"{TABLE}\n\n{formula}", "No."]]), screen, markdown=True)
    heights = screen.locator(".words :is(td, th)").evaluate_all("all => all.map(cell => cell.offsetHeight)")
    assert len(heights) == 14 and max(heights) < 40
    assert screen.evaluate("document.documentElement.scrollWidth") <= screen.viewport_size["width"]


def test_background_leaves_the_thread_its_room_on_a_phone(begin, phone):
    thread = "\n".join(f"{('Ann', 'Bob')[n % 2]}: This is turn {n} of a long conversation." for n in range(60))
    row = [1, "A long title. " * 12, "Some facts. " * 300, thread, "Yes.", "No."]
    begin(as_csv([["id", "title", "grounding", "context", "a", "b"], row]), phone)
    phone.get_by_text("Background").tap()
    assert phone.locator(".thread").bounding_box()["height"] > 250
    assert not overlap(phone.locator(".thread"), phone.locator(".reply").first)


def test_the_word_that_an_answer_is_not_saved_is_in_view_and_covers_no_button(begin, screen):
    begin(page=screen)
    screen.set_viewport_size(screen.viewport_size | {"height": 620})
    answer_all(screen)
    screen.context.set_offline(True)
    screen.click("#save")
    expect(screen.locator("#status")).to_contain_text("Not saved:")
    expect(screen.locator("#status")).to_be_in_viewport(ratio=1)
    screen.evaluate("document.getElementById('save').scrollIntoView({block: 'end'})")
    assert not overlap(screen.locator("#status"), screen.locator("#save"))


def test_practice_feedback_is_in_view_on_a_phone(begin, server, phone):
    begin(page=phone)
    pair = {"context": "Hi?", "reply_a": "Hi.", "reply_b": "Yo.", "expected": "equal", "feedback": "Both greet. " * 30}
    server.api("POST", f"studies/{begin.name}/practice/", json=pair)
    enter(phone, server.api("POST", f"studies/{begin.name}/raters/invite/", json={"names": ["new"]}).json()[0]["link"])
    answer_all(phone)
    phone.locator("#save").tap()
    expect(phone.locator(".feedback")).to_be_in_viewport(ratio=1)


def test_long_instructions_open_at_their_start(begin, server, screen):
    begin(page=screen)
    rubric = {"instructions": "Read this with care.\n" * 200, "criteria": []}
    server.api("PUT", f"studies/{begin.name}/rubric/", json=rubric)
    screen.goto(begin.link)
    expect(screen.get_by_role("button")).to_be_focused()
    expect(screen.get_by_role("heading")).to_be_in_viewport()
