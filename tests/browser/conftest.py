import re
from functools import partial

import pytest

from tests.browser.rating import USUAL, enter
from tests.support import needs
from tests.support.site import Site


@pytest.fixture(scope="session")
def server(tmp_path_factory, used_once):
    with Site(tmp_path_factory.mktemp("rating") / "site") as site:
        yield site.starting_from(used_once).serve()


@pytest.fixture
def begin(server, page, request):
    name = re.sub(r"\W", "", request.node.name)

    def begin(content=USUAL, page=page, **options):
        (begin.link,) = server.study(name=name, content=content, **options)
        enter(page, begin.link)

    begin.name, begin.ratings = name, lambda: server.ratings(name)
    return begin


@pytest.fixture
def intercept(page):
    """Hands the rating page's requests to a function. Use it in place of `page.route`."""
    # Chromium can miss or lose a request while interception goes on or off, so a route that never matches keeps it on.
    page.route("**/matches-nothing", lambda route: route.abort())
    return partial(page.route, "**/rate/*/")


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport={"width": 390, "height": 740}, has_touch=True, is_mobile=True) as context:
        context.set_default_timeout(20_000)
        yield context.new_page()


@pytest.fixture
def firefox_page(playwright):
    """The system's own Firefox, which Playwright drives by WebDriver BiDi."""
    path = needs.program("firefox-esr", "firefox")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser:
        page, faults = browser.new_page(), []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert faults == []
