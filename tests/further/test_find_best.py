import json
import math
import re
from collections import Counter
from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.collecting import contest
from evaluation.raters import exclusion
from evaluation.studies import lifecycle
from evaluation.studies.copy import copy_study
from evaluation.studies.links import set_link
from groundhog_common.errors import InputError
from tests.further.conftest import (
    RANKED,
    SYSTEMS,
    analyzed_again,
    better_side,
    check_counters,
    worse_side,
    written,
    zipped,
)
from tests.support.commands import command
from tests.support.crowd import arrive
from tests.support.studies import as_csv, exported, join, make_study, outputs_csv, results_of


def make_contest(items=40, systems=SYSTEMS, **options):
    return make_study(items, systems, rubric="preference", find_best=True, **options)


def test_it_closes_on_the_best_with_a_fraction_of_its_budget_and_says_so_everywhere(admin, tmp_path):
    study = make_contest()
    ann = join(study)
    for _ in range(10):
        ann.rate(better_side(ann))
    assert results_of(study)["best"]["system"] is None
    assert "All 4 systems are still in." in admin.get("/studies/s/results/").text
    ann.rate_all(better_side)
    results = results_of(study)
    assert (study.state, results["best"]["system"], results["best"]["remaining"]) == (
        "decided",
        "CANARY_7",
        ["CANARY_7"],
    )
    assert results["headline"].startswith("CANARY_7 is the best of the 4 systems")
    assert 36 <= results["ratings"] < 50 and study.task_count == 240  # 12 wins put a system out
    assert results["method"] == "any-time" and all(c["preference"]["p"] is None for c in results["comparisons"])
    assert not re.search("canary|plover|tern-|wren|still in|best", "".join(ann.seen), re.I)
    assert analyzed_again(study, tmp_path)["best"] == results["best"]
    check_counters(study)

    archive = zipped(study)
    assert f"a budget of 240 pairs of replies and used {results['ratings']}" in archive.read("methods.txt").decode()
    assert json.loads(archive.read("results.json"))["best"] == results["best"]
    rated = {row["item"] for row in exported(study)}
    assert {json.loads(line)["id"] for line in archive.read("items.jsonl").splitlines()} == rated
    assert "The best: <b>CANARY_7</b>" in admin.get("/studies/s/").text


def test_two_systems_meet_once_on_a_dialogue_and_a_rater_does_not_get_one_item_over_and_over():
    rows = [[f"{n}-{turn}", n, f"Q {n} {turn}?", "a zebra", "a horse", "a otter"] for n in range(30) for turn in (1, 2)]
    study = make_contest(content=as_csv([["id", "dialogue", "context", *SYSTEMS[:3]], *rows]))
    join(study).rate_all(lambda _: "equal")
    rated = exported(study)
    assert set(Counter((row["dialogue"], row["system_a"], row["system_b"]) for row in rated).values()) == {1}
    assert len(rated) == 90 and sum(one["item"] == two["item"] for one, two in pairwise(rated)) < 9
    assert "its budget or its dialogues ran out. All 3 systems are still in." in results_of(study)["headline"]


def test_it_is_complete_when_those_still_in_have_no_dialogue_left_and_goes_on_if_one_comes_back():
    study = make_contest(20, SYSTEMS[:3])
    ann, bob = join(study), join(study, "bob")
    for _ in range(3):
        bob.rate("equal" if "otter" not in "".join(bob.replies) else better_side(bob))
    bob.rate("equal" if "otter" not in "".join(bob.replies) else better_side(bob))
    bob.send(bob.hidden | {"skip": "1", "skip_reason": "Done."})
    exclusion.exclude(bob.row, "Left.", "admin")
    ann.rate_all(lambda rater: better_side(rater) if "otter" in "".join(rater.replies) else "equal")
    results = results_of(study)
    assert study.complete and study.places < 60 and sorted(results["best"]["remaining"]) == list(SYSTEMS[:2])
    check_counters(study)
    exclusion.exclude(ann.row, "Careless.", "admin")
    check_counters(study)
    assert study.places == 60 and contest.remaining_names(study) == list(SYSTEMS[:3])


def test_excluding_the_rater_who_decided_it_opens_it_again():
    study = make_contest(40, SYSTEMS[:3])
    ann = join(study)
    ann.rate_all(worse_side)
    assert results_of(study)["best"]["system"] == "tern-9b"
    exclusion.exclude(ann.row, "Backwards.", "admin")
    study.refresh_from_db()
    assert study.state == "open"
    join(study, "bob").rate_all(better_side)
    assert results_of(study)["best"]["system"] == "CANARY_7"
    check_counters(study)


def test_a_correction_and_a_second_rating_reach_the_chooser_as_they_reach_the_results():
    study = make_contest(40, SYSTEMS[:3], ratings_per_pair=2)
    ann, bob = join(study), join(study, "bob")
    for _ in range(6):
        ann.rate(better_side(ann))
    assert not study.matchups.filter(dialogues__gt=0).exists()
    for _ in range(6):
        bob.rate(better_side(bob))
    bob.reload(1).rate("equal")
    assert sum(abs(matchup.lead) for matchup in study.matchups.all()) == 5.5
    strongest = max(one["evidence"] or 0 for one in results_of(study)["best"]["standings"])
    assert max(max(one.for_a, one.for_b) for one in study.matchups.all()) == pytest.approx(math.log(strongest))


def test_a_share_is_chosen_as_it_is_rated_and_those_at_work_get_their_code():
    study = make_contest(40, SYSTEMS[:3])
    link = set_link(study, share=20)
    people = [arrive(link, f"p{number}").agree() for number in range(3)]
    assert study.tasks.filter(kind="main", stand_in=False).count() == 3
    while at_work := [person for person in people if person.has_pair]:
        for person in at_work:
            person.rate(better_side(person))
    assert results_of(study)["best"]["system"] == "CANARY_7" and study.places_filled < 40
    assert {person.code for person in people} == {link.finished_code}
    check_counters(study)


def test_someone_whose_share_outlasts_the_dialogues_is_not_screened_out():
    study = make_contest(14, SYSTEMS)
    link = set_link(study, share=84)
    person = arrive(link).agree()
    person.rate_all(lambda rater: "equal" if "zebra" in "".join(rater.replies) else better_side(rater))
    assert person.code == link.finished_code


def test_a_save_takes_the_same_queries_early_and_late():
    ann, counts = join(make_contest(60, SYSTEMS[:3])), []
    for _ in range(40):
        with CaptureQueriesContext(connection) as queries:
            ann.rate("equal")
        counts.append(len(queries))
    assert counts[2] == counts[-1]


def test_systems_need_not_all_answer_the_same_items():
    pairs = [(SYSTEMS[n % 3], SYSTEMS[(n + 1) % 3]) for n in range(90)]
    words = dict(zip(SYSTEMS, ("zebra", "horse", "otter"), strict=False))
    rows = [[n, f"Q {n}?", system, f"A {n} {words[system]}"] for n, pair in enumerate(pairs) for system in pair]
    study = make_contest(content=as_csv([["id", "context", "system", "response"], *rows]))
    join(study).rate_all(better_side)
    assert results_of(study)["best"]["system"] == "CANARY_7"


def test_a_copy_is_a_contest_of_its_own_and_settings_can_change_before_a_rating():
    study = make_contest(40, SYSTEMS[:3])
    join(study)
    lifecycle.change_options(study.pk, percent_twice=10, check_every=5)
    check_counters(study)
    pilot = copy_study(study, "pilot", 100)
    lifecycle.change_options(pilot.pk, percent_twice=0, check_every=None)
    join(pilot).rate_all(better_side)
    assert results_of(pilot)["best"]["system"] == "CANARY_7"


def test_it_is_refused_for_two_systems_or_without_a_preference(tmp_path, api):
    for systems, rubric in ((SYSTEMS[:2], "preference"), (SYSTEMS, "usr")):
        with pytest.raises(InputError, match="three or more systems, and a preference"):
            make_study(5, systems, rubric=rubric, find_best=True)
    with pytest.raises(InputError, match=r"after 12 straight losses .* These files have 11"):
        make_contest(11)
    (tmp_path / "o.csv").write_text(outputs_csv(12, SYSTEMS))
    said, _ = command("study", "create", "s", "--from", tmp_path / "o.csv", "--find-best", "--size", 30)
    assert "up to 30 pairs from 4 systems" in said and api.get("/api/studies/s/").json()["find_best"]


def test_a_new_system_opens_a_decided_contest_and_can_win_it(tmp_path):
    study = make_contest(content=outputs_csv(40, SYSTEMS).replace("zebra", "otter"))
    ann = join(study)
    ann.rate_all(lambda rater: "equal" if len({one.split()[-1] for one in rater.replies}) == 1 else better_side(rater))
    assert results_of(study)["best"]["system"] == "plover-2b"
    with pytest.raises(InputError, match="Only a new system"):
        command("study", "add", "s", "--size", 10)
    rows = [["id", "newcomer-3b"], *([f"d{n}", f"Answer {n} zebra"] for n in range(40))]
    assert (
        "Added newcomer-3b. The contest goes on" in command("study", "add", "s", "--from", written(tmp_path, rows))[0]
    )
    ann.reload().rate_all(better_side)
    results = results_of(study)
    assert (study.state, results["best"]["system"], results["best"]["threshold"]) == ("decided", "newcomer-3b", 80)
    assert analyzed_again(study, tmp_path)["best"] == results["best"] and not results["rounds"]
    assert "newcomer-3b joined" in zipped(study).read("methods.txt").decode()
    check_counters(study)


def test_more_budget_and_more_dialogues_let_it_go_on_and_none_is_used_twice(tmp_path):
    study = make_contest(12, SYSTEMS[:3], size=5)
    ann = join(study)
    assert ann.rate_all(lambda _: "equal") == 5
    said, _ = command("study", "add", "s", "--size", 100)
    assert said == "The contest goes on, with 7 further dialogues to draw from, and a budget of 36 pairs.\n"
    assert ann.reload().rate_all(lambda _: "equal") == 31
    with pytest.raises(InputError, match="nothing to add"):
        command("study", "add", "s", "--size", 100)
    (tmp_path / "o.csv").write_text(outputs_csv(90, SYSTEMS[:3]))
    command("study", "add", "s", "--from", tmp_path / "o.csv")
    ann.reload().rate_all(better_side)
    assert results_of(study)["best"]["system"] == "CANARY_7"
    assert set(Counter((row["dialogue"], row["system_a"], row["system_b"]) for row in exported(study)).values()) == {1}
    check_counters(study)


def test_systems_that_beat_each_other_in_a_circle_have_no_best():
    def in_a_circle(rater):
        return (worse_side if "horse" not in "".join(rater.replies) else better_side)(rater)

    study = make_contest(40, SYSTEMS[:3])
    join(study).rate_all(in_a_circle)
    results = results_of(study)
    assert (study.state, results["best"]["system"], results["best"]["remaining"]) == ("decided", None, [])
    assert results["headline"].startswith("None of the 3 systems is the best")


def test_shares_complete_pairs_before_they_open_others():
    study = make_contest(60, SYSTEMS[:3], ratings_per_pair=2)
    link = set_link(study, share=6)
    for number in range(12):
        if results_of(study)["best"]["system"] is None:
            arrive(link, f"p{number}").agree().rate_all(better_side)
    assert results_of(study)["best"]["system"] == "CANARY_7"


def test_missing_replies_can_be_added_and_a_new_system_gets_one_item_of_each_dialogue(tmp_path):
    def rows(systems, items):
        words = dict(zip(SYSTEMS, RANKED, strict=True))
        return [
            [f"{n}-{turn}", n, f"Q {n} {turn}?", one, f"A {n} {words[one]}"] for n in items for one, turn in systems
        ]

    header = ["id", "dialogue", "context", "system", "response"]
    a, b, c, d = SYSTEMS
    first = [*rows([(b, 1), (c, 1), (a, 2), (c, 2)], range(30)), *rows([(a, 3), (b, 3)], range(3))]
    study = make_contest(content=as_csv([header, *first]))
    ann = join(study)
    ann.rate_all(better_side)
    assert study.matchups.get(a__name=a, b__name=b).chosen == 3 and results_of(study)["status"] == "complete"
    command("study", "add", "s", "--from", written(tmp_path, [header, *rows([(d, 1), (d, 2)], range(30))]))
    assert study.matchups.get(a__name=c, b__name=d).possible == 30

    other = make_contest(
        name="t", content=as_csv([header, *rows([(b, 1), (c, 1)], range(30)), *rows([(a, 1)], range(3))])
    )
    bob = join(other)
    bob.rate_all(better_side)
    command("study", "add", "t", "--from", written(tmp_path, [header, *rows([(a, 1)], range(30))]))
    bob.reload().rate_all(better_side)
    assert results_of(other)["best"]["system"] == a
    assert set(Counter((row["dialogue"], row["system_a"], row["system_b"]) for row in exported(other)).values()) == {1}


def test_an_addition_that_could_decide_nothing_is_refused(tmp_path):
    study = make_contest(20, SYSTEMS[:3], size=55)
    join(study).rate_all(lambda rater: better_side(rater) if "otter" in "".join(rater.replies) else "equal")
    with pytest.raises(InputError, match="no dialogue left"):
        command("study", "add", "s", "--size", 5)
    with pytest.raises(InputError, match="thin-1b can meet another system on 3 dialogues"):
        command(
            "study", "add", "s", "--from", written(tmp_path, [["id", "thin-1b"], *([f"d{n}", "Hm"] for n in range(3))])
        )
