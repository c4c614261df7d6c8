from datetime import timedelta
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from groundhog_web.accounts.admins import admin_named, sign_in_link
from groundhog_web.models import ApiToken, SignInLink
from tests.server.test_guards import ADMINS, routes

pytestmark = pytest.mark.django_db
OLD, NEW = "the old long password", "the new long password"
CHANGE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def kim(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    user = admin_named("kim")
    user.set_password(OLD)
    user.save()
    return user


def with_password(password=OLD):
    client = Client()
    return client if client.post("/sign-in/", {"username": "kim", "password": password}).status_code == 302 else None


def link_for(user):
    return urlsplit(sign_in_link(user)).path


@pytest.mark.parametrize("name", ["kim", "Kim", "admin"])
def test_the_page_makes_no_link_into_an_existing_account(admin, kim, name):
    page = admin.post("/account/admins/", {"username": name}, headers={"Referer": "/account/"}, follow=True)
    assert "is already an admin" in page.text
    assert (SignInLink.objects.count(), User.objects.count()) == (0, 2)


def test_a_link_names_the_account_that_it_opens(kim, client):
    assert "Sign in as kim" in client.get(link_for(kim)).text


def test_changing_a_password_takes_the_old_one_and_ends_unused_links(kim):
    client, unused, colleagues = with_password(), link_for(kim), link_for(admin_named())
    for old in ({}, {"old_password": "a guess"}):
        client.post("/account/", CHANGE | old)
        assert not with_password(NEW)
    client.post("/account/", CHANGE | {"old_password": OLD})
    assert with_password(NEW)
    assert [Client().post(link).status_code for link in (unused, colleagues)] == [403, 302]


def test_the_old_password_cannot_be_guessed_at_length(kim):
    client = with_password()
    for guess in [*"abcde", OLD]:
        page = client.post("/account/", CHANGE | {"old_password": guess})
    assert "Too many wrong passwords" in page.text


def test_a_forgotten_password_is_replaced_once_after_a_link_even_when_locked_out(kim, client):
    for guess in "abcdef":
        with_password(guess)
    client.post(link_for(kim))
    client.post("/account/", CHANGE)
    assert with_password(NEW)
    client.post("/account/", {"new_password1": OLD, "new_password2": OLD})
    assert not with_password(OLD)


def test_a_browser_left_open_long_after_a_link_needs_the_old_password(kim, client, monkeypatch):
    client.post(link_for(kim))
    later = timezone.now() + timedelta(hours=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "groundhog admin-link kim" in client.post("/account/", CHANGE).text
    assert not with_password(NEW)


def test_every_button_pressed_after_the_sign_in_ended_leads_back_to_its_page(client):
    values = {"name": "s", "pk": 1, "file": "ratings.csv", "token": "x", "number": 1, "group": uuid4()}
    for name, parameters in routes():
        if name in ADMINS:
            address = reverse(name, kwargs={key: values[key] for key in parameters})
            for referer, page in (("http://testserver/jobs/?page=2", "/jobs/?page=2"), ("http://other.example/", "/")):
                target = client.post(address, headers={"Referer": referer}).url
                assert parse_qs(urlsplit(target).query)["next"] == [page], name
    assert "nothing was changed" in client.get(target).text
    assert client.post("/sign-out/").url == "/sign-in/"


def test_a_buttons_address_opened_as_a_page_leads_home(admin):
    for address in ("/account/tokens/", "/jobs/1/cancel/", "/studies/s/state/", "/sign-out/"):
        page = admin.get(address, follow=True)
        assert (page.status_code, page.request["PATH_INFO"]) == (200, "/")
        assert "nothing was changed" in page.text


@pytest.mark.django_db(transaction=True)
def test_in_a_browser_a_stale_button_and_a_reload_make_no_token(kim, live_server, context, page):
    def sign_in():
        page.get_by_label("Username").fill("kim")
        page.get_by_label("Password").fill(OLD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("What the token is for").fill("laptop")

    page.goto(f"{live_server.url}/account/")
    sign_in()
    context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was changed")
    sign_in()
    assert not ApiToken.objects.exists()
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_label("Your new API token")).to_be_visible()
    page.reload()
    assert ApiToken.objects.count() == 1
    expect(page.get_by_role("status")).to_contain_text("no new one was made")


def test_a_token_form_sent_twice_makes_one_token(admin):
    assert [admin.post("/account/tokens/", {"name": "laptop"}).status_code for _ in range(2)] == [200, 400]
    assert ApiToken.objects.count() == 1
