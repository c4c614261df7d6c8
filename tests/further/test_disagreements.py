import json

import pytest

from evaluation.raters import exclusion
from evaluation.studies import lifecycle
from evaluation.studies.links import set_link
from groundhog_common.errors import InputError
from tests.further.conftest import analyzed_again, better_side, check_counters, worse_side, zipped
from tests.support.commands import command
from tests.support.crowd import arrive
from tests.support.studies import exported, join, make_study, results_of


@pytest.fixture
def study():
    """Its raters disagree on the first three of eight pairs."""
    study = make_study(8, rubric="preference", ratings_per_pair=2)
    join(study).rate_all(better_side)
    join(study, "bob").rate_all(lambda bob: (worse_side if int(bob.replies[0].split()[1]) < 3 else better_side)(bob))
    return study


def listed():
    return [json.loads(line) for line in command("study", "disagreements", "s")[0].splitlines()]


def training():
    lines, note = command("study", "export", "s", "--format", "dpo")
    return [json.loads(line) for line in lines.splitlines()], note


def test_extra_ratings_come_from_other_raters_and_change_no_result(study, tmp_path):
    before = results_of(study)
    assert "5 pairs have a winner. Left out: 0 ties, and 3 pairs on which raters were split." in training()[1]
    assert "Round 2: 3 pairs" in command("study", "disagreements", "s", "--again", 1)[0]
    assert not join(study).has_pair
    cy = join(study, "cy")
    assert cy.rate_all(worse_side) == 3 and "not counted" not in "".join(cy.seen)
    assert results_of(study) == before == analyzed_again(study, tmp_path)
    assert [row["excluded"] for row in exported(study) if row["rater"] == "cy"] == [True] * 3
    assert [(one["majority"], one["extra_ratings"]) for one in listed()] == [("plover-2b", 1)] * 3
    assert sum("horse" in record["chosen"] for record in training()[0]) == 3
    assert "raters disagreed on, which enter no test" in zipped(study).read("methods.txt").decode()
    check_counters(study)
    with pytest.raises(InputError, match="no pair that raters disagreed on"):
        command("study", "disagreements", "s", "--again", 1)

    exclusion.exclude(cy.row, "Careless.", "me")
    check_counters(study)
    assert study.places - study.places_filled == 3 and results_of(study) == before


def test_an_extra_rating_never_takes_the_place_of_an_excluded_one(study):
    command("study", "disagreements", "s", "--again", 1)
    join(study, "cy").rate_all(worse_side)
    exclusion.exclude(study.raters.get(name="bob"), "Careless.", "me")
    assert (results_of(study)["ratings"], results_of(study)["raters"]) == (8, 1)
    check_counters(study)


def test_the_open_link_fills_the_extra_places(study):
    command("study", "disagreements", "s", "--again", 2)
    link = set_link(study, share=3)
    assert [arrive(link, person).agree().rate_all(better_side) for person in ("p1", "p2")] == [3, 3]
    check_counters(study)
    assert study.complete and results_of(study)["ratings"] == 16


def test_pairs_of_a_running_round_cannot_be_sent_again():
    study = make_study(8, rubric="preference", ratings_per_pair=2)
    for name, side in (("ann", better_side), ("bob", worse_side)):
        rater = join(study, name)
        rater.rate(side(rater))
    with pytest.raises(InputError, match="once their round is complete"):
        command("study", "disagreements", "s", "--again", 1)
    lifecycle.change_state(study.pk, "closed")
    command("study", "disagreements", "s", "--again", 1)
    assert join(study, "cy").rate_all(better_side) == 1 and results_of(study)["status"] == "closed-early"


def test_a_ruling_decides_the_training_data_alone_and_can_be_undone(study, admin, api):
    before, numbers = results_of(study), [one["number"] for one in listed()]
    page = admin.get("/studies/s/rounds/disagreements/").text
    assert page.count("Settle it") == 3 and "ann" in page and "bob" in page
    admin.post(f"/studies/s/rounds/disagreements/{numbers[0]}/", {"answer": "-1"})
    ruling = f"/api/studies/s/disagreements/{numbers[1]}/"
    assert api.put(ruling, {"answer": "nobody"}, "application/json").status_code == 400
    assert api.put(ruling, {"answer": "equal"}, "application/json").status_code == 204
    command("study", "disagreements", "s", "--settle", f"{numbers[2]}=CANARY_7")
    found = api.get("/api/studies/s/disagreements/").json()["results"]
    assert [one["settled"] for one in found] == ["plover-2b", "equal", "CANARY_7"]
    assert "7 pairs have a winner. Left out: 1 tie" in training()[1] and results_of(study) == before
    assert len(json.loads(zipped(study).read("disagreements.json"))) == 3
    assert api.delete(ruling).status_code == 204 and listed()[1]["settled"] is None
    agreed = next(number for number in range(1, 9) if number not in numbers)
    assert admin.post(f"/studies/s/rounds/disagreements/{agreed}/", {"answer": "1"}).status_code == 400


def test_a_second_click_sends_nothing_more(study, admin):
    form = {"form": "again", "extra": "1", "rounds": "1"}
    assert admin.post("/studies/s/rounds/", form).status_code == 302
    assert "another round in the meantime" in admin.post("/studies/s/rounds/", form).text


def test_a_scale_is_settled_with_one_of_the_raters_answers(admin):
    study = make_study(1, systems=("CANARY_7",), rubric="usr", ratings_per_pair=2)
    key = study.rubric.primary_question.key
    for name, point in (("ann", 2), ("bob", 4)):
        join(study, name).answer({key: point})
    assert admin.post("/studies/s/rounds/disagreements/1/", {"answer": "[3]"}).status_code == 400
    admin.post("/studies/s/rounds/disagreements/1/", {"answer": "[4]"})
    assert listed()[0]["settled"] == [4] and "Settled by" in admin.get("/studies/s/pairs/").text


def test_a_ruling_stays_in_view_when_its_dispute_is_gone(study, admin):
    number = listed()[0]["number"]
    command("study", "disagreements", "s", "--settle", f"{number}=plover-2b")
    exclusion.exclude(study.raters.get(name="bob"), "Careless.", "me")
    assert [one["settled"] for one in listed()] == ["plover-2b"]
    assert "Undo" in admin.get("/studies/s/rounds/disagreements/").text
    assert "undone" in command("study", "disagreements", "s", "--settle", f"{number}=")[0] and not listed()
