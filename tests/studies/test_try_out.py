"""An admin tries a study as its raters get it, and leaves nothing behind."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.every_type import ONE_OUTPUT, TWO_OUTPUTS
from tests.support.studies import FormRater, add_pair, join, make_study

ADDRESS = "/studies/s/try/"


@pytest.mark.parametrize("rubric", ["groundhog", ONE_OUTPUT, TWO_OUTPUTS])
def test_it_checks_answers_goes_through_every_task_and_writes_nothing(admin, rubric):
    study = make_study(2, rubric=rubric)
    with CaptureQueriesContext(connection) as queries:
        assert "Start rating" in admin.get(ADDRESS).text
        trying = FormRater(ADDRESS, admin)
        assert trying.send(trying.hidden).status == 422 and "Answer every question" in trying.html
        assert trying.send(trying.hidden | {"skip": 1}).status == 422
        trying.send(trying.hidden | {"skip": 1, "skip_category": "language"})
        for number in range(2, study.task_count + 1):
            assert trying.hidden["number"] == str(number)
            trying.answer()
    assert "All done" in trying.html
    assert all("nothing is stored" in page and 'href="/studies/s/"' in page for page in trying.seen)
    assert [query["sql"] for query in queries if not query["sql"].startswith("SELECT")] == []


def test_it_shows_the_card_that_a_rater_gets(admin):
    study = make_study(1, ["only"], rubric="fed-turn")
    pages = (FormRater(ADDRESS, admin).html, join(study).html)
    tried, real = (page[page.index('<div class="pair') :] for page in pages)
    assert tried == real


def test_practice_comes_first_with_its_feedback(admin):
    add_pair(make_study(), "Hello?", "Hi.", "Go away.", 1, "Be kind.")
    trying = FormRater(ADDRESS, admin)
    side = trying.replies.index("Hi.")
    trying.rate(("left", "right")[side])
    assert f"We agree: reply {side + 1} is better." in trying.html and "Be kind." in trying.html
    assert "Which reply is better?" in admin.get(re.search(r'id="continue" href="(.*?)"', trying.html)[1]).text


@pytest.mark.parametrize("number", ["0", "6", "x", "9" * 30])
def test_a_task_that_the_study_does_not_have_is_not_found(admin, number):
    make_study(5)
    assert admin.post(ADDRESS, {"number": number}).status_code == 404
