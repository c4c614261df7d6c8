"""The open link's first page: ids, consent, and who is turned away."""

import json
import re

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evaluation.models import Rater
from evaluation.questions.questionnaire import read_questionnaire
from evaluation.raters import invitations
from evaluation.raters.erasure import erase
from evaluation.studies import lifecycle, links
from evaluation.studies.deleting import delete_study
from evaluation.studies.links import set_link
from groundhog_common import limits
from groundhog_common.errors import InputError
from tests.support.crowd import Visitor, arrive
from tests.support.studies import FormRater, exported, join, make_study

PERSON = "5f3a9c0e7b1d2e4f6a8b0c1d"
QUESTIONS = [
    {"type": "choice", "name": "English", "options": ["Native", "Learned"], "not_applicable": True},
    {"type": "slider", "name": "Age", "first": 18, "last": 99},
    {"type": "text", "name": "Job"},
]


def everything_stored():
    return json.dumps([list(model._base_manager.values()) for model in apps.get_models()], default=str)


def test_nothing_about_a_person_is_stored_before_they_agree():
    link = set_link(make_study(), consent="We *ask* <b>you</b>.")
    visitor = arrive(link, PERSON)
    assert "We <em>ask</em> &lt;b&gt;you&lt;/b&gt;." in visitor.html
    assert visitor.html.count("<form") == 1
    form = visitor.hidden | {"decline": "1"}
    assert visitor.decline().code == visitor.request("post", visitor.link, form).code == link.declined_code
    assert PERSON not in everything_stored()
    assert not visitor.client.cookies

    assert arrive(link, PERSON).agree().has_pair
    rater = Rater.objects.get()
    assert (rater.name, rater.consent.text) == (PERSON, "We *ask* <b>you</b>.")
    assert rater.consented_at and links.link_of(link.study).declines == 1


@pytest.mark.parametrize(
    "query", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID=%SURVEY_CODE%", "?other=p1"]
)
def test_a_preview_writes_nothing_and_shows_no_code_or_task(query):
    link = set_link(make_study(), questionnaire=read_questionnaire(QUESTIONS))
    with CaptureQueriesContext(connection) as queries:
        visitor = Visitor(f"/join/{link.token}/{query}", Client())
        assert "This is a preview" in visitor.text
        assert "Prefer not to say" in visitor.agree().text
        visitor.decline()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert not re.search(f"Answer 0|{link.declined_code}|{link.finished_code}", "".join(visitor.seen))


@pytest.mark.parametrize("person", ["a" * 65, "a b", "=1+1", "-1", "a,5.00", "a%0Ab", "é", "p1&PROLIFIC_PID=p2"])
def test_an_id_past_the_limits_is_refused(person):
    visitor = arrive(set_link(make_study()), person)
    assert (visitor.status, visitor.agree().status, Rater.objects.count()) == (400, 400, 0)


def test_an_id_beside_an_unfilled_placeholder_is_the_id():
    arrive(set_link(make_study()), "{{%PROLIFIC_PID%}}&PROLIFIC_PID=p1").agree()
    assert Rater.objects.get().platform_id == "p1"


def test_the_consent_may_link_to_a_page_but_not_to_a_script():
    text = "[The sheet](https://lab.example/a?b=1&c=2), [this](javascript:alert(1)), ![x](https://lab.example/x.png)"
    page = arrive(set_link(make_study(), consent=text)).html
    assert '<a href="https://lab.example/a?b=1&amp;c=2" target="_blank" rel="noreferrer">The sheet</a>' in page
    assert 'href="javascript' not in page and 'src="https' not in page


def test_the_id_cannot_be_dropped_once_people_have_joined_by_it():
    link = set_link(make_study())
    arrive(link).agree()
    with pytest.raises(InputError, match="could not come back"):
        set_link(link.study, id_parameter="")


def test_a_changed_consent_is_shown_again_and_each_record_keeps_its_text():
    study = make_study()
    link = set_link(study, consent="First.", share=1)
    arrive(link, "early").agree()
    reading = arrive(link, "late")
    set_link(study, consent="Second.")
    assert "was changed just now" in reading.agree().text and "Second." in reading.text
    assert Rater.objects.count() == 1
    reading.agree()
    assert dict(Rater.objects.values_list("name", "consent__text")) == {"early": "First.", "late": "Second."}


def test_the_same_id_resumes_and_never_gets_a_second_share():
    link = set_link(make_study(10), share=3)
    first = arrive(link, "Abc").agree().rate_next()
    again = arrive(link, "aBC", first.client)
    assert "Welcome back" in again.text
    assert "You agreed earlier" in again.decline().text and not again.code
    assert (again.agree().progress, again.replies) == ((1, 2), first.replies)
    assert "checked" in again.reload(1).html
    again.reload().finish()
    assert arrive(link, "abc").agree().code == link.finished_code
    assert (Rater.objects.count(), len(exported(link.study))) == (1, 3)


def test_an_id_alone_shows_another_browser_no_answer_given_before_or_after():
    study = make_study(10)
    link = set_link(study, share=4, questionnaire=read_questionnaire(QUESTIONS))
    owner = arrive(link).agree()
    owner.send(owner.hidden | {"about-english": "1", "about-age": "41", "about-job": "secret job"})
    owner.rate_next(comment="secret one")
    other = arrive(link).agree()
    stale = other.form("left")
    owner.rate("right", comment="secret two")
    owner.send(owner.hidden | {"skip": "1", "skip_reason": "secret three"})
    for number in (1, 2, 3):
        assert "Answered in another browser" in other.reload(number).text
        for more in ({}, {"corrects": "1"}, {"replace": "1"}, {"skip": "1", "skip_reason": "x"}):
            other.send(stale | {"number": number} | more)
            assert (other.status, other.hidden["number"]) == (422, "4")
    assert not re.search(r"secret|\schecked|/invite/", "".join(other.seen))
    assert [row["comment"] for row in exported(study)] == ["secret one", "secret two"]

    other.reload().rate_next(comment="mine")
    assert "mine" in other.reload(4).html and "mine" not in owner.reload(4).html
    assert "secret one" in owner.reload(1).html


def test_an_id_is_never_taken_for_an_invited_rater_of_that_name():
    study = make_study()
    join(study, "ann").rate(comment="secret")
    visitor = arrive(set_link(study, share=2), "ann").agree()
    assert visitor.progress == (0, 2) and Rater.objects.count() == 2


def test_an_invitation_is_never_for_a_stranger_who_joined_under_that_name():
    link = set_link(make_study())
    arrive(link, "ann").agree()
    with pytest.raises(InputError, match="joined by the open link"):
        invitations.invite(link.study, ["bob", "ann"])
    assert Rater.objects.count() == 1


def test_continue_on_an_old_page_is_no_consent_from_someone_who_was_erased():
    link = set_link(make_study())
    arrive(link).agree()
    back = arrive(link)
    erase(Rater.objects.get())
    assert "I agree" in back.agree().text and not Rater.objects.exists()


def test_without_a_platform_a_person_gets_a_link_to_come_back_by():
    link = set_link(make_study(10), id_parameter="", share=3)
    visitor = arrive(link)
    form = visitor.hidden
    (own,) = set(re.findall(r'href="(http[^"]+/invite/[^"]+)"', visitor.agree().html))
    visitor.rate_next(comment="mine")
    Client().post(visitor.link, form)  # a double click
    assert "mine" in FormRater(own, Client()).reload(1).html
    assert arrive(link, client=visitor.client).agree().progress == (1, 2)
    assert Rater.objects.count() == 1
    assert Visitor(f"{visitor.link}?new=1", visitor.client).agree().progress == (0, 3)
    assert Rater.objects.count() == 2


def test_the_questionnaire_comes_first_keeps_what_was_entered_and_is_stored_once():
    study = make_study()
    link = set_link(study, questionnaire=read_questionnaire(QUESTIONS[:2]))
    visitor = arrive(link).agree()
    stale = visitor.hidden | {"about-english": "1", "about-age": "30"}
    set_link(study, questionnaire=read_questionnaire(QUESTIONS))
    assert "changed just now" in visitor.send(stale).text
    form = visitor.hidden | {"about-english": "n/a", "about-job": "Cook"}
    assert "Answer “Age”" in visitor.send(form).text
    assert visitor.entered == {"about-english": "n/a", "about-job": "Cook"}
    assert visitor.send(form | {"about-age": "30"}).has_pair
    assert visitor.send(form | {"about-age": "31"}).has_pair
    assert Rater.objects.get().questionnaire == {"english": None, "age": 30, "job": "Cook"}


def test_the_raters_of_earlier_studies_are_shut_out():
    pilot, study = make_study(name="pilot"), make_study()
    arrive(set_link(pilot, share=1), "Old").agree()
    join(pilot, "byname")
    link = set_link(study, shut_out=[pilot])
    for person in ("old", "BYNAME"):
        visitor = arrive(link, person)
        assert visitor.code == visitor.agree().code == link.screened_out_code
    assert not study.raters.exists() and arrive(link, "new").agree().has_pair
    with pytest.raises(InputError, match="s shuts out this study's raters"):
        delete_study(pilot.pk, "pilot")


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_nobody_joins_a_study_that_is_not_open(state):
    link = set_link(make_study())
    reading = arrive(link)
    lifecycle.change_state(link.study_id, state)
    assert reading.agree().code == arrive(link).code == link.no_work_code
    assert not Rater.objects.exists()


def test_the_cap_turns_newcomers_away_but_not_those_who_joined():
    link = set_link(make_study(), share=1, most_raters=2)
    assert [arrive(link, person).agree().has_pair for person in ("a", "b", "c", "a")] == [True, True, False, True]


def test_a_replaced_link_is_dead_and_those_who_joined_go_on():
    link = set_link(make_study(), share=2)
    at_work, reading = arrive(link).agree().rate_next(), arrive(link, "p2")
    links.replace_link(link)
    assert reading.agree().status == 403
    assert at_work.finish().code == link.finished_code
    assert "checked" in arrive(link, "p1", at_work.client).agree().reload(1).html


def test_a_revoked_person_does_not_get_back_in_by_their_id():
    link = set_link(make_study())
    arrive(link).agree()
    invitations.revoke(Rater.objects.get())
    assert arrive(link).agree().status == 403
    assert arrive(link, "p2").agree().progress == (0, 5)


def test_a_guest_who_is_let_back_in_needs_their_new_link_and_gets_no_second_share(api):
    link = set_link(make_study(), id_parameter="", share=2)
    guest = arrive(link).agree().rate_next()
    address = f"/api/studies/s/raters/{Rater.objects.get().pk}/"
    api.post(f"{address}revoke/")
    new = api.post(f"{address}let-in/").json()["link"]
    assert arrive(link, client=guest.client).agree().status == 403 and Rater.objects.count() == 1
    assert "1 rated, 1 to go" in FormRater(new, Client()).html


def test_the_throttle_stops_a_flood_of_the_link_but_nobody_at_work(monkeypatch):
    monkeypatch.setattr(limits, "LINK_REQUESTS_A_MINUTE", 4)
    link = set_link(make_study(), share=2)
    at_work = arrive(link).agree()
    assert [arrive(link, f"bot{number}").status for number in range(3)] == [200, 200, 429]
    assert at_work.finish().code


def test_a_completion_address_is_the_admins_alone():
    url = "https://lab.example/credit.aspx?credit_token=T&survey_code=XXXX"
    link = set_link(make_study(), id_parameter="survey_code", share=1, finished_url=url)
    extras = "&finished_url=https://evil.example&next=https://evil.example&redirect=https://evil.example"
    visitor = arrive(link, f"a%2Bb@c{extras}").agree(finished_url="https://evil.example")
    assert "credit_token" not in "".join(visitor.seen)
    assert visitor.finish().completion == "https://lab.example/credit.aspx?credit_token=T&survey_code=a%2Bb%40c"
    assert "evil" not in visitor.html
