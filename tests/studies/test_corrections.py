"""Second answers, and answers that do not count."""

import re

import pytest

from evaluation.models import Assignment, OtherAnswer, Rating
from evaluation.raters import exclusion
from evaluation.studies import lifecycle
from evaluation.studies.rubrics import change_rubric
from tests.support.studies import add_pair, counts, exported, join, make_study, pass_minutes, results_of, short_rubric

pytestmark = pytest.mark.django_db
NOT_COUNTED = "Your last answer is kept, but does not count."


def status(rater):
    return re.search(r'id="status"[^>]*>([^<]*)', rater.html)[1]


def at_work(rater):
    return rater.client.post(rater.base, rater.form() | {"active": 1}).json()["warning"]


@pytest.mark.parametrize("choice", ["keep", "replace"])
def test_a_stale_answer_replaces_a_newer_one_only_when_the_rater_says_so(choice):
    study = make_study(2)
    rater = join(study)
    stale = rater.form(rater.marked_side, comment="older")
    rater.rate("equal", comment="newer").send(stale)
    assert (rater.status, counts(study)) == (422, (0, 1, 0))
    assert re.search(r"Comment</th>\s*<td[^>]*>newer</td>\s*<td[^>]*>older", rater.html)
    assert rater.send(rater.form(stale["preference"])).status == 422
    rater.send(stale | {choice: re.search(rf'name="{choice}" value="(\d+)"', rater.html)[1]})
    assert (rater.status, counts(study)) == (200, (0, 1, 0) if choice == "keep" else (1, 0, 0))


def test_of_two_corrections_to_one_answer_the_second_is_asked_about():
    rater = join(make_study(2)).rate().reload(1)
    first, second = rater.form(comment="one"), rater.form(comment="two")
    assert [rater.send(form).status for form in (first, first, second)] == [200, 200, 422]
    assert Rating.objects.get().comment == "one"


def test_a_stale_answer_does_not_undo_a_newer_skip_unasked():
    rater = join(make_study(2))
    stale = rater.form()
    rater.send(rater.form(skip=1, skip_reason="I wrote it")).send(stale)
    assert (rater.status, "You have skipped this pair" in rater.html, Rating.objects.count()) == (422, True, 0)
    rater.rate()
    assert Rating.objects.count() == 1


def test_a_form_that_does_not_say_what_it_corrects_is_saved_on_the_second_try():
    rater = join(make_study(2)).rate().reload(1)
    form = rater.form(comment="new")
    del form["corrects"]
    assert (rater.send(form).status, "new</textarea>" in rater.html) == (422, True)
    rater.rate(comment="new")
    assert Rating.objects.get().comment == "new"


def test_the_first_answer_to_a_practice_pair_stands():
    study = make_study()
    add_pair(study, "Hello?", "Hi.", "Cheese.", 1, "It greets back.")
    rater = join(study)
    other_tab = rater.form("left")
    assert "It greets back." in rater.rate("equal").send(other_tab).html
    assert (rater.status, Rating.objects.get().preference) == (200, 0)


def test_a_skip_does_not_move_a_closed_studys_results():
    study = make_study(2)
    rater = join(study).rate()
    lifecycle.change_state(study.pk, "closed")
    rater.send(rater.form(skip=1, skip_reason="Too late"))
    assert (rater.status, results_of(study)["status"]) == (422, "closed-early")


def test_a_correction_to_a_closed_study_is_exported_and_applied_on_reopening(admin):
    study = make_study(2)
    rater = join(study)
    rater.rate(rater.marked_side)
    lifecycle.change_state(study.pk, "closed")
    rater.reload(1).rate("left", comment="first try").reload(1).rate("equal", comment="second try")
    assert (status(rater), NOT_COUNTED in rater.html, counts(study)) == ("Kept, not counted", True, (1, 0, 0))
    assert [(row["comment"], row["excluded_reason"]) for row in exported(study)] == [
        ("", ""),
        ("second try", "a correction sent after the study closed"),
    ]
    assert "1 correction</a> sent while" in admin.get("/studies/s/results/").text
    assert "second try" in rater.reload(1).html

    lifecycle.change_state(study.pk, "open")
    assert (counts(study), [row["comment"] for row in exported(study)]) == ((0, 1, 0), ["second try"])
    assert sorted(OtherAnswer.objects.values_list("comment", flat=True)) == ["", "first try"]
    rater.rate("equal", comment="from the form that stayed open")
    for state in ("closed", "open"):
        lifecycle.change_state(study.pk, state)
    assert Rating.objects.get().comment == "from the form that stayed open"


def test_activity_keeps_a_pair_from_a_rater_who_waits():
    study = make_study(1)
    ann = join(study)
    pass_minutes(3)
    assert at_work(ann) == ""
    assert not join(study, "bob").has_pair
    assert (status(ann.rate()), results_of(study)["ratings"]) == ("Saved", 1)


def test_activity_takes_a_lapsed_pair_back_or_says_that_it_has_gone():
    study = make_study(1)
    ann = join(study)
    pass_minutes(20)
    results_of(study)
    assert (at_work(ann), Assignment.objects.get().state) == ("", "held")
    pass_minutes(3)
    join(study, "bob")
    assert "has gone to another rater" in at_work(ann)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("held", "has gone to another rater"),
        ("filled", "Another rater has rated the pair"),
        ("closed", "The study is closed"),
        ("excluded", "left your ratings out"),
    ],
)
def test_a_rater_is_told_when_a_rating_does_not_count(event, cause):
    study = make_study(1)
    ann = join(study)
    pass_minutes(3)
    if event in ("held", "filled"):
        bob = join(study, "bob")
        if event == "filled":
            bob.rate()
    elif event == "closed":
        lifecycle.change_state(study.pk, "closed")
    else:
        exclusion.exclude(ann.row, "A test", "admin")
    ann.rate()
    assert status(ann) == "Kept, not counted"
    assert re.search(f"{NOT_COUNTED}.*{cause}", ann.html)
    assert cause in ann.reload(1).html


def test_the_rating_that_decides_a_study_is_simply_saved():
    ann = join(make_study(30, stop_when_decided=True))
    assert (ann.rate_all(), status(ann)) == (20, "Saved")


def test_a_late_rating_does_not_pass_the_cap_until_the_cap_is_raised():
    study = make_study(3, rater_cap=1)
    ann = join(study)
    late = ann.form()
    pass_minutes(20)
    bob = join(study, "bob")
    ann.reload().rate()
    bob.send(bob.form(skip=1, skip_reason="No."))
    ann.send(late)
    assert results_of(study)["ratings"] == 1
    assert "as many pairs as this study takes" in ann.html
    assert exported(study)[1]["excluded_reason"] == "the rater had reached the cap"
    lifecycle.change_options(study.pk, rater_cap=2)
    assert results_of(study)["ratings"] == 2


def test_no_tick_outlives_a_change_of_the_rubric():
    study = make_study()
    add_pair(study, "Hello?", "Hi.", "Cheese.", 1, "It greets back.")
    rater = join(study).rate().reload()
    change_rubric(study.pk, short_rubric(("Coherence", ["Good", "Fair", "Poor"])))
    rater.send(rater.form(comment="my words"))
    assert (rater.status, " checked" in rater.html, "my words" in rater.html) == (422, False, True)
    assert not re.search(r'-coherence" value="\d"[^>]* checked', rater.reload(1).html)


@pytest.mark.parametrize(("state", "words"), [("closed", "is closed"), ("paused", "is paused"), ("open", "All done")])
def test_an_invitation_says_when_there_is_nothing_to_start(state, words):
    study = make_study(1)
    if state == "open":
        join(study, "bob").rate()
    lifecycle.change_state(study.pk, state)
    rater = join(study)
    page = rater.request("get", rater.link).html
    assert words in page and "Start rating" not in page


@pytest.mark.parametrize("dialogues", [3, 8])
def test_a_check_is_never_first_nor_beside_a_pair_of_its_thread(dialogues):
    study = make_study(dialogues, check_every=2, ratings_per_pair=8)
    for name in "abcdefgh":
        join(study, name).rate_all()
    for rater in study.raters.all():
        served = list(rater.assignments.order_by("number").values_list("task__kind", "task__item__dialogue"))
        assert served[0][0] == "main"
        assert all(served[n][1] != served[n + 1][1] for n in range(len(served) - 1))
    assert study.assignments.filter(task__kind="check").count() >= 8


def test_a_check_comes_from_a_thread_that_the_rater_has_not_seen_while_there_is_one():
    study = make_study(60, check_every=4, rater_cap=28)
    join(study).rate_all()
    served = list(study.assignments.order_by("number").values_list("task__kind", "task__item__dialogue"))
    checks = [n for n, (kind, _) in enumerate(served) if kind == "check"]
    assert len(checks) == 7
    assert not any(("main", served[n][1]) in served[:n] for n in checks)
