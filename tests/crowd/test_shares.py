"""A share's count, its places, the gate and the rule on failed checks."""

import random
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.collecting.assign import expire_holds
from evaluation.export.methods import methods_paragraph
from evaluation.models import Rater, Rating
from evaluation.raters import exclusion
from evaluation.results.loading import study_results
from evaluation.studies import lifecycle
from evaluation.studies.links import set_link
from groundhog_common.errors import InputError
from tests.support.crowd import add_practice, arrive, counted_by_task
from tests.support.studies import join, make_study, pass_minutes

SKIP = {"skip": "1", "skip_category": "unclear"}


def methods(study):
    study.refresh_from_db()
    return methods_paragraph(study, study_results(study))


@pytest.mark.parametrize(("share", "every", "total"), [(10, 5, 12), (7, 3, 10), (2, 20, 3), (1, 2, 1), (4, None, 4)])
def test_the_count_is_exact_and_no_code_comes_before_its_end(share, every, total):
    link = set_link(make_study(20, check_every=every), share=share)
    visitor = arrive(link)
    assert f"Rate up to {total} pair" in visitor.text
    visitor.agree()
    for done in range(total):
        assert visitor.progress == (done, total - done)
        assert link.finished_code not in "".join(visitor.seen)
        visitor.rate_next()
    assert visitor.code == link.finished_code
    assert sum(counted_by_task(link.study)) == share


def test_a_skipped_task_or_check_is_replaced_and_earns_nothing():
    link = set_link(make_study(20, check_every=2), share=2)
    visitor = arrive(link).agree()
    assert visitor.send(visitor.hidden | SKIP).progress == (0, 3)
    assert visitor.rate_next().own_side
    assert visitor.send(visitor.hidden | SKIP).own_side and visitor.progress == (1, 2)
    assert visitor.finish().code and sum(counted_by_task(link.study)) == 2


def test_people_are_admitted_only_while_there_is_work_and_none_is_wasted():
    link = set_link(make_study(7, ratings_per_pair=3), share=5)
    visitors = [arrive(link, f"p{number}").agree() for number in range(6)]
    assert [visitor.progress[1] for visitor in visitors[:5]] == [5, 5, 5, 5, 1]
    assert visitors[5].code == link.no_work_code and Rater.objects.count() == 5
    assert {visitor.finish().code for visitor in visitors[:5]} == {link.finished_code}
    assert counted_by_task(link.study) == [3] * 7 and Rating.objects.count() == 21


def test_an_abandoned_share_goes_to_the_next_and_its_owner_can_still_finish():
    link = set_link(make_study(4), share=4)
    slow = arrive(link, "slow").agree().rate_next()
    pass_minutes(4)
    assert "just now" in arrive(link, "next").text
    pass_minutes(2)
    newcomer = arrive(link, "next").agree()
    assert newcomer.progress == (0, 3)
    newcomer.finish()
    assert slow.reload().progress == (1, 3) and slow.finish().code == link.finished_code
    assert "not count" not in "".join(slow.seen)
    assert counted_by_task(link.study) == [1] * 4 and Rating.objects.count() == 7


def test_spare_ratings_fill_the_places_of_a_newcomer_who_leaves_too():
    link = set_link(make_study(4), share=4)
    slow = arrive(link, "slow").agree()
    pass_minutes(6)
    arrive(link, "next").agree()
    slow.finish()
    assert counted_by_task(link.study) == [0] * 4
    pass_minutes(16)
    expire_holds()
    assert counted_by_task(link.study) == [1] * 4


def test_activity_keeps_a_share_and_whoever_comes_back_gets_free_places():
    link = set_link(make_study(4), share=4)
    visitor = arrive(link).agree()
    pass_minutes(16)
    expire_holds()
    assert set(link.study.tasks.filter(kind="main").values_list("free", flat=True)) == {1}
    visitor.client.post(visitor.base, visitor.hidden | {"active": "1"})
    assert arrive(link, "p2").code == link.no_work_code
    visitor.finish()
    assert counted_by_task(link.study) == [1] * 4 and not Rating.objects.filter(late=True).exists()


def test_an_invited_rater_takes_nothing_from_a_share():
    study = make_study(3)
    visitor = arrive(set_link(study, share=2)).agree()
    pass_minutes(3)
    ann = join(study)
    assert ann.rate_all() == 1 and "other raters&#x27; shares" in ann.html
    visitor.finish()
    assert counted_by_task(study) == [1] * 3 and Rating.objects.count() == 3


@pytest.mark.parametrize("change", [{"state": "paused"}, {"state": "closed"}, {"rater_cap": 1}])
def test_whatever_the_admin_does_someone_who_was_admitted_gets_their_code(change, api):
    link = set_link(make_study(), share=3)
    visitor = arrive(link).agree().rate_next()
    assert api.patch("/api/studies/s/", change, "application/json").status_code == 200
    assert visitor.finish().code == link.finished_code
    assert Rater.objects.get().outcome == "finished"
    assert sum(counted_by_task(link.study)) == (3 if change == {"state": "paused"} else 1)


def test_more_ratings_per_pair_before_the_first_keeps_the_reserved_places():
    link = set_link(make_study(3), share=3)
    first = arrive(link).agree()
    lifecycle.change_options(link.study_id, ratings_per_pair=2)
    second = arrive(link, "p2").agree()
    assert arrive(link, "p3").code == link.no_work_code
    first.finish(), second.finish()
    assert counted_by_task(link.study) == [2] * 3


def test_a_share_of_single_outputs_has_as_many_of_each_system():
    study = make_study(12, ("CANARY_7", "plover-2b", "tern-7b"), rubric="usr", ratings_per_pair=2)
    link = set_link(study, share=6)
    for number in range(12):
        visitor = arrive(link, f"p{number}").agree()
        while visitor.has_pair:
            visitor.answer()
    assert set(Counter(study.assignments.values_list("rater", "task__a__system")).values()) == {2}
    assert counted_by_task(study) == [2] * 36


@pytest.mark.parametrize(
    ("answers", "passes"),
    [([1, 1, 0], True), ([1, 0, 0, 0, 1, 1], True), ([1, 0, 0, 0, 1, 0], False)],
)
def test_the_gate_has_two_attempts_and_frees_the_share_of_whoever_fails(answers, passes):
    study = make_study(2)
    add_practice(study, 3)
    link = set_link(study, pass_mark=60)
    visitor = arrive(link)
    assert "answer 2 of 3 practice pairs as we did" in visitor.text
    visitor.agree()
    for number, rightly in enumerate(answers):
        assert ("this is the first" if number < 3 else "second and last") in visitor.text
        assert link.screened_out_code not in visitor.html
        visitor.practise(rightly=rightly)
    assert visitor.code == (None if passes else link.screened_out_code)
    assert arrive(link).agree().code == visitor.code
    assert arrive(link, "p2").agree().has_pair != passes
    assert "two attempts and a pass mark of 60%" in methods(study)


def test_a_practice_answer_cannot_be_mended_after_its_feedback():
    study = make_study(2)
    add_practice(study, 1)
    link = set_link(study, pass_mark=100)
    visitor = arrive(link).agree()
    for _ in range(2):
        right = visitor.form(visitor.marked_side, corrects="1", replace="1")
        visitor.rate("equal").send(right).reload()
    assert visitor.code == link.screened_out_code


def test_the_rule_excludes_refills_and_still_gives_the_code():
    study = make_study(12, size=6, check_every=3, exclude_after=2)
    link = set_link(study, share=6)
    careless = arrive(link, "careless").agree().finish(attentive=False)
    assert careless.code == link.finished_code and "exclu" not in "".join(careless.seen)
    assert counted_by_task(study) == [0] * 6
    arrive(link, "careful").agree().finish()
    assert counted_by_task(study) == [1] * 6
    said = methods(study)
    assert "a rater who failed 2 attention checks was excluded" in said and "it excluded 1 rater." in said
    assert "We excluded" not in said


def test_the_rule_is_fixed_by_the_first_rating_and_holds_for_invited_raters():
    study = make_study(12, check_every=2, exclude_after=1)
    ann = join(study).rate()
    for change in ({"exclude_after": 2}, {"exclude_after": None}, {"check_every": 9}):
        with pytest.raises(InputError, match="cannot change once there is a rating"):
            lifecycle.change_options(study.pk, **change)
    assert ann.rate("equal").row.exclusion_events.count() == 1 and "Your part has ended" in ann.html
    with pytest.raises(InputError, match="needs attention checks"):
        make_study(name="t", exclude_after=2)


def test_a_corrected_check_undoes_the_rule_and_an_admins_word_overrules_it():
    study = make_study(12, check_every=2, exclude_after=1)
    visitor = arrive(set_link(study, share=6)).agree().rate_next().rate_next(attentive=False)
    assert sum(counted_by_task(study)) == 0
    visitor.reload(2).rate_next()
    assert sum(counted_by_task(study)) == 1
    visitor.reload(2).rate_next(attentive=False)
    exclusion.set_exclusion(Rater.objects.get(), "", "admin")
    visitor.finish(attentive=False)
    assert sum(counted_by_task(study)) == 6
    assert "Against that rule, we kept the ratings of 1 rater." in methods(study)


def test_a_check_failed_after_closing_moves_nothing_until_the_study_reopens():
    study = make_study(12, check_every=2, exclude_after=1)
    visitor = arrive(set_link(study, share=6)).agree().rate_next()
    lifecycle.change_state(study.pk, "closed")
    visitor.rate_next(attentive=False)
    assert sum(counted_by_task(study)) == 1
    lifecycle.change_state(study.pk, "open")
    assert sum(counted_by_task(study)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_places_add_up_whatever_people_do(seed):
    lot = random.Random(seed)
    study = make_study(9, ratings_per_pair=2, check_every=2, exclude_after=2)
    link, visitors = set_link(study, share=4), []
    for step in range(70):
        working = [visitor for visitor in visitors if visitor.has_pair]
        action = lot.choice(["join", "wait", "skip", "reload", "admin", *["rate"] * 6]) if working else "join"
        if action == "join":
            visitors.append(arrive(link, f"p{step}").agree())
        elif action == "wait":
            pass_minutes(lot.choice([6, 16]))
            expire_holds()
        elif action == "admin":
            exclusion.set_exclusion(lot.choice(list(study.raters.all())), lot.choice(["", "Why"]), "admin")
        elif action == "rate":
            lot.choice(working).rate_next(attentive=lot.random() < 0.6)
        else:
            visitor = lot.choice(working)
            visitor.send(visitor.hidden | SKIP) if action == "skip" else visitor.reload()
    assert max(counted_by_task(study)) <= 2
    assert all(visitor.finish().code for visitor in visitors)
    while (visitor := arrive(link, f"more{study.raters.count()}").agree()).has_pair:
        visitor.finish()
    assert counted_by_task(study) == [2] * 9


def test_a_save_in_a_share_takes_the_same_queries_in_any_study():
    counts = set()
    for pairs in (5, 2000):
        visitor = arrive(set_link(make_study(pairs, name=f"s{pairs}"))).agree()
        with CaptureQueriesContext(connection) as queries:
            assert visitor.client.post(visitor.base, visitor.form(), headers={"X-Fragment": "1"})["X-Saved"] == "yes"
        counts.add(len(queries))
    assert counts == {16 if connection.vendor == "postgresql" else 15}
