import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from evaluation.raters import invitations
from evaluation.studies.links import set_link
from groundhog_common import limits
from groundhog_common.web.throttle import limiting
from groundhog_common.web.throttle.models import Window
from groundhog_web.accounts.admins import admin_named, sign_in_link
from groundhog_web.logs import WithoutTokens
from modelzoo.models import Job
from tests.support.crowd import arrive
from tests.support.jobs import sample_corpus
from tests.support.studies import FormRater, join, make_study
from tests.support.tiny import SAMPLE

OPEN = {"sign-in", "sign-out", "health"}
BY_TOKEN = {"enter", "invite", "rate", "join"}
ADMINS = set(
    """
    home study-new study-of-runs study-preview study study-state rater study-settings study-rubric study-practice
    study-rubric-file changes
    study-practice-remove study-delete study-results study-file study-pairs analyze analysis analysis-file
    study-comments study-slices study-judges study-judge-remove study-judge-upload study-rounds study-add
    study-disagreements study-settle
    study-try study-raters study-link study-link-replace study-questionnaire study-pay study-report
    corpora corpus-import corpus dialogue corpus-export corpus-delete annotate train-parser parser-delete
    experiment-cancel experiment-retry job-group job-group-cancel job-group-retry
    experiment-new experiment experiment-delete experiment-file playground models train model model-download
    model-measure
    model-delete generate generate-other run run-export run-ask-again run-delete jobs job job-cancel job-retry
    account admin-add admin-remove token-add token-revoke status api-docs
    """.split()  # noqa: SIM905
)
API = {
    f"api-{resource}-{action}"
    for resource, actions in {
        "corpus": "list detail annotate dialogues export",
        "model": "list detail export",
        "run": "list detail export",
        "parser": "list detail",
        "experiment": "list detail exports cancel retry",
        "job": "list detail log cancel retry",
        "study": "list detail rubric copy practice results exports link replace-link pay report "
        "rounds add disagreements ruling judges judge",
        "rater": "list detail invite revoke exclude restore erase let-in",
    }.items()
    for action in actions.split()
} | {"api-analyze", "api-presets", "api-schema"}


def routes(resolver=None, names=()):
    for entry in (resolver or get_resolver()).url_patterns:
        parameters = (*names, *entry.pattern.regex.groupindex)
        yield from routes(entry, parameters) if isinstance(entry, URLResolver) else [(entry.name, parameters)]


def test_every_route_as_a_stranger_a_rater_a_revoked_rater_another_studys_rater_and_one_from_the_open_link(db):
    assert {name for name, _ in routes()} == OPEN | BY_TOKEN | ADMINS | API
    study = make_study(9)
    link = set_link(study, share=2)
    sample_corpus("s")
    owner, revoked = join(study, "owner").rate(), join(study, "revoked")
    visitors = [join(study, "other"), revoked, join(make_study(name="t")), arrive(link).agree()]
    tickets = [None, *(visitor.form()["ticket"] for visitor in visitors)]
    invitations.revoke(revoked.row)
    values = {
        "name": "s",
        "pk": owner.row.pk,
        "file": "ratings.csv",
        "token": "x",
        "handle": owner.row.handle,
        "number": 1,
        "group": "00000000-0000-0000-0000-000000000000",
    }
    for client, ticket in zip([Client(), *(visitor.client for visitor in visitors)], tickets, strict=True):
        for name, parameters in routes():
            address = reverse(name, kwargs={key: values[key] for key in parameters})
            for method in ("get", "post", "put", "patch", "delete"):
                data = owner.form() | {"ticket": ticket or ""} if method == "post" else {}
                response = getattr(client, method)(address, data, headers={"Authorization": f"Bearer {ticket}"})
                assert "default-src 'none'" in response["Content-Security-Policy"]
                assert not re.search(f"canary|plover|{link.finished_code}|{link.token}", response.text, re.I)
                if name in ADMINS:
                    assert response.url.startswith("/sign-in/"), (name, method)
                elif name not in OPEN:
                    assert response.status_code in ((401,) if name in API else (403, 405)), (name, method)
    study.refresh_from_db()
    assert study.places_filled == 1


def test_every_admin_page_without_parameters_opens_on_a_new_home(admin):
    for name, parameters in routes():
        if name in ADMINS and not parameters:
            assert admin.get(reverse(name), follow=True).status_code == 200, name
    assert admin.get("/api/schema/").json()["openapi"].startswith("3")


def test_a_sign_in_link_works_once_and_only_by_its_button(db):
    address = sign_in_link(admin_named()).partition("8000")[2]
    assert Client().get(address)["Referrer-Policy"] == "no-referrer"
    assert [Client().post(address).status_code for _ in range(2)] == [302, 403]
    assert not admin_named().has_usable_password()


def test_a_colleague_sets_a_password_and_guessing_is_throttled(admin, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    colleague, password = Client(), "correct horse battery"
    colleague.post(admin.post("/account/admins/", {"username": "kim"}).context["secret"].partition("8000")[2])
    colleague.post("/account/", {"new_password1": password, "new_password2": password})

    def attempt(guess):
        return Client().post("/sign-in/", {"username": "kim", "password": guess})

    assert [attempt(guess).status_code for guess in [password, *"abcde"]] == [302, *[200] * 5]
    assert "Too many wrong passwords" in attempt(password).text
    admin.post(f"/account/admins/{User.objects.get(username='kim').pk}/remove/")
    assert colleague.get("/").status_code == 302


def test_a_live_page_whose_sign_in_ended_is_redirected_whole(db, client):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/jobs/"}
    assert client.get("/jobs/", headers=headers)["HX-Redirect"] == "/sign-in/?next=%2Fjobs%2F"


@pytest.mark.parametrize("path", ["{tmp}", "../home", "~", "a/../../b", "file:///etc"])
def test_a_form_cannot_name_a_path_on_the_server(api, tmp_path, path):
    sample_corpus()
    path = path.format(tmp=tmp_path)
    for address, fields in (
        ("models/", {"setting": "B", "base_model": path}),
        ("runs/", {"kind": "hub", "model": path}),
        ("parsers/", {"encoder": path}),
        ("corpora/films/annotate/", {"layers": ["amr"], "amr_model": path}),
        ("corpora/", {"public": path}),
    ):
        response = api.post(f"/api/{address}", {"name": "x", "corpus": "films"} | fields, "application/json")
        assert response.status_code == 400
    assert not Job.objects.exists()


def test_too_large_or_too_fast_is_refused(api, monkeypatch):
    assert api.post("/api/studies/", CONTENT_LENGTH=str(limits.FILE_BYTES + 1)).status_code == 413
    assert "nested too deeply" in api.post("/api/studies/", "[" * 100_000, "application/json").text
    rater = join(make_study())
    Window.objects.all().delete()
    limiting.in_hand.clear()
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 2)
    assert [api.get("/api/jobs/").status_code for _ in range(3)] == [200, 200, 429]
    assert [rater.reload().status for _ in range(3)] == [200, 200, 429]


def test_a_links_token_stays_out_of_the_log():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/lab/invite/abc-1.secret/",)})
    assert WithoutTokens().format(record) == "Internal Server Error: /lab/invite/[token]/"
    assert WithoutTokens().format(logging.makeLogRecord({"msg": "/join/0a1b/"})) == "/join/[token]/"


@pytest.mark.parametrize("pairs", [5, 2000])
def test_a_submit_takes_the_same_few_queries_in_any_study(db, pairs):
    rater = join(make_study(pairs))
    with CaptureQueriesContext(connection) as queries:
        assert rater.client.post(rater.base, rater.form(), headers={"X-Fragment": "1"})["X-Saved"] == "yes"
    assert len(queries) == 15


def test_schemathesis_finds_no_error_in_the_api(site):
    site.without_a_worker()  # so no job that it starts can run
    site.run("corpus", "import", SAMPLE, "--name", "s")
    FormRater(*site.serve().study()).rate()
    (site.folder / "schemathesis.toml").write_text('[parameters]\n"path.name" = "s"\n')
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/schema/", "--checks", checks]
    options = ["-H", f"Authorization: Bearer {site.token}", "--max-examples", "8", "--seed", "0", "--phases", "fuzzing"]
    result = subprocess.run(
        [*command, *options, "--exclude-method", "DELETE"], cwd=site.folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-6000:]
