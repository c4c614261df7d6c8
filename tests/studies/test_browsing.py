import pytest

from tests.support.answering import EVERY_ANSWER, EVERY_TYPE, answer, on_screen
from tests.support.studies import SYSTEMS, join, make_study


@pytest.fixture
def left_system(db):
    """Two tasks, of which two raters disagree on the second. Gives the system on Ann's left in the first."""
    study = make_study(2, rubric=EVERY_TYPE, ratings_per_pair=2)
    ann, bob = join(study), join(study, "bob")
    left = SYSTEMS[0] if on_screen(ann).left == 1 else SYSTEMS[1]
    answer(ann, EVERY_ANSWER, comment="Reply 1 is <b>RUDE</b>")
    answer(bob, EVERY_ANSWER | {"preference": 3, "reason": "Shorter"})
    answer(ann, EVERY_ANSWER | {"1": -1, "reason": "Shorter"})
    answer(bob, EVERY_ANSWER | {"preference": -1, "1": 0, "reason": "Shorter"})
    return left


def test_filters_follow_graded_and_further_preferences(admin, left_system):
    def matches(**query):
        return admin.get("/studies/s/pairs/", query).context["matches"]

    assert (matches(winner=SYSTEMS[0]), matches(loser=SYSTEMS[0]), matches(show="disagreement")) == (3, 1, 2)
    assert matches(show="left") + matches(show="right") == 4
    assert [matches(question="1", winner=winner) for winner in ("both-bad", "equal", *SYSTEMS)] == [2, 3, 0, 1]


def test_a_comment_is_found_and_stands_beside_the_sides_that_its_rater_saw(admin, left_system):
    page = admin.get("/studies/s/comments/", {"search": "rude reply"})
    (comment,) = page.context["page"]
    assert (comment.rater, comment.sides[0]) == ("ann", f"Reply 1: {left_system}")
    assert "&lt;b&gt;RUDE" in page.text
    assert len(admin.get("/studies/s/comments/", {"search": "SCHÖNER"}).context["page"]) == 1
    (table,) = admin.get("/studies/s/pairs/", {"number": comment.number}).context["tables"]
    assert table.raters[0].sides == comment.sides
    assert ("Tone", "-2 : n/a") in table.raters[0].answer.scores
