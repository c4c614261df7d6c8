"""Steps on the rating page."""

from playwright.sync_api import expect

from tests.support.browsing import follow
from tests.support.studies import as_csv

KEYS = "2102101"
LONG_THREAD = "\n".join(f"{('Ann', 'Bob', 'Cy')[n % 3]}: This is turn {n} of a long conversation." for n in range(60))
USUAL = as_csv(
    [["id", "title", "grounding", "context", "a", "b"]]
    + [
        [n, "A film", "Some facts.", LONG_THREAD, f"Reply {n}. " + "Some more words. " * 11, "A short one."]
        for n in range(40)
    ]
)


def enter(page, link):
    page.goto(link)
    follow(page.get_by_role("button"))
    page.wait_for_selector("#rating")


def at_pair(page, number):
    expect(page.locator("[name=number]")).to_have_value(str(number), timeout=15_000)
