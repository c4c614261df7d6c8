import pytest
from django.core.cache import cache
from django.test import Client

from groundhog_web.accounts.admins import admin_named
from groundhog_web.accounts.tokens import new_token
from tests.support import needs, services, tiny
from tests.support.site import Site


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "testserver"]
    cache.clear()


@pytest.fixture
def admin(db):
    client = Client()
    client.force_login(admin_named())
    return client


@pytest.fixture
def api(db):
    return Client(headers={"Authorization": f"Bearer {new_token(admin_named(), 'test')}"})


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    return tiny.make_bart(tmp_path_factory.mktemp("tiny-bart"))


@pytest.fixture(scope="session")
def postgres():
    with services.Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with services.Redis() as server:
        yield server


@pytest.fixture
def new_site(tmp_path):
    """An empty home of its own, driven through real processes."""
    with Site(tmp_path / "site") as site:
        yield site


@pytest.fixture(scope="session")
def used_once(tmp_path_factory):
    """Its database has its tables and an API token. Copying it saves each test some seconds."""
    with Site(tmp_path_factory.mktemp("used-once") / "site") as site:
        assert site.token
    return site


@pytest.fixture(scope="session")
def used_once_on_postgres(tmp_path_factory, postgres):
    with Site(tmp_path_factory.mktemp("used-once") / "site") as site:
        site.env["DATABASE_URL"] = postgres.new_database()
        assert site.token
    return site


@pytest.fixture
def site(new_site, used_once):
    return new_site.starting_from(used_once)


@pytest.fixture
def team_site(new_site, used_once_on_postgres, postgres, redis):
    database = postgres.new_database(copy_of=used_once_on_postgres.env["DATABASE_URL"])
    new_site.env |= {"DATABASE_URL": database, "GROUNDHOG_BROKER_URL": redis.new_database()}
    new_site.token = used_once_on_postgres.token
    return new_site


@pytest.fixture(params=["sqlite", "postgres"])
def any_site(request):
    return request.getfixturevalue("site" if request.param == "sqlite" else "team_site")


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(
        executable_path=needs.program("chromium", "chromium-browser", "google-chrome")
    ) as browser:
        yield browser


@pytest.fixture
def context(browser):
    """Fails the test on a script error, a broken content policy, or a request to another site."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(20_000)
    faults = []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    local = ("http://127.0.0.1", "http://localhost", "https://localhost", "data:", "blob:")
    context.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield context
    context.close()
    assert faults == []


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny.make_roberta(tmp_path_factory.mktemp("tiny-encoder"))


@pytest.fixture(scope="session")
def tiny_classifier(tmp_path_factory):
    return tiny.make_roberta(tmp_path_factory.mktemp("tiny-classifier"), ["LABEL_0", "LABEL_1", "LABEL_2"])
