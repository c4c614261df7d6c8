import json
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.export import reports
from evaluation.stats.analysis import analyze
from evaluation.stats.design import PLAIN_PREFERENCE, STATUSES, Design, Measure
from evaluation.stats.records import Rating
from tests.support.studies import as_csv

SCORE = st.sampled_from([0.0, 1.0, 2.0, math.nan])
RATINGS = st.lists(
    st.builds(
        lambda dialogue, rater, systems, *rest: Rating(dialogue, rater, *systems[:2], *rest),
        st.sampled_from("123456"),
        st.sampled_from("pqrs"),
        st.shared(st.sampled_from(["ab", "abc", "abcd"])).flatmap(st.permutations),
        st.sampled_from([-1, 0, 1]),
        st.tuples(SCORE, SCORE),
        st.sampled_from("xy"),
        st.sampled_from([-1, 1]),
    ),
    max_size=40,
)
DESIGNS = st.builds(
    Design,
    st.just((PLAIN_PREFERENCE, Measure("s", "S", "scale", 2))),
    st.sampled_from(["preference", "s"]),
    status=st.sampled_from(STATUSES),
    stop_when_decided=st.booleans(),
)
ONE_OUTPUT = st.builds(
    lambda measure, status: Design((measure,), "s", outputs=1, status=status),
    st.sampled_from([Measure("s", "S", "slider", 2), Measure("s", "S", "ticks", options=("x",))]),
    st.sampled_from(["complete", "complete", "running"]),
)
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def found(ratings, design):
    results = analyze(ratings, design)
    for form in reports.FORMATS:
        assert "nan" not in reports.render(results, form).lower()
    return json.loads(reports.render(results, "json"), parse_float=lambda text: pytest.approx(float(text), abs=1e-9))


def plain(ratings, design):
    return json.loads(reports.render(analyze(ratings, design), "json"))


@seeded
@given(RATINGS, DESIGNS, st.randoms(use_true_random=False))
def test_row_order_changes_nothing(ratings, design, random):
    assert found(ratings, design) == plain(random.sample(ratings, len(ratings)), design)


@seeded
@given(RATINGS, DESIGNS, st.randoms(use_true_random=False))
def test_swapped_columns_change_nothing(ratings, design, random):
    def swapped(r):
        return r._replace(
            system_a=r.system_b, system_b=r.system_a, preference=-r.preference, scores=r.scores[::-1], left=-r.left
        )

    assert found(ratings, design) == plain([swapped(r) if random.random() < 0.5 else r for r in ratings], design)


@seeded
@given(RATINGS, DESIGNS, st.randoms(use_true_random=False))
def test_swapped_sides_change_only_the_position_bias(ratings, design, random):
    before = found(ratings, design)
    after = plain([r._replace(left=random.choice([-1, 1])) for r in ratings], design)
    assert {key for key in before if before[key] != after[key]} <= {"position_bias", "position_bias_by_rater"}


@settings(seeded, max_examples=40)
@given(RATINGS, ONE_OUTPUT, st.randoms(use_true_random=False))
def test_any_ratings_of_one_output_give_a_report_whatever_their_order(pairs, design, random):
    ratings = [Rating(r.dialogue, r.rater, r.system_a, r.system_a, scores=r.scores[:1], item=r.item) for r in pairs]
    assert found(ratings, design) == plain(random.sample(ratings, len(ratings)), design)


@pytest.mark.parametrize(
    ("rows", "statement"),
    [
        ([], "There are no ratings."),
        ([[n, "r", "a", "b", "ab"[n % 2]] for n in range(30)], "That holds for this one rater."),
        ([[1, r, "a", "b", "a"] for r in "pqr"], "One dialogue is too few to compare a and b."),
        ([[n, r, "a", "b", "equal"] for n in range(9) for r in "pq"], "every one is a tie"),
        (
            [[n, "r", "a", "b", "b"] for n in range(10)],
            "b is preferred to a: it is ahead in all 10 dialogues (sign test, p = 0.002)",
        ),
        ([[n, "r", "a", "b", "b"] for n in range(3)], "too few dialogues to call b better"),
        ([[1, "r", "a", "b", "a"], [2, "r", "a", "c", "a"], [3, "r", "b", "c", "equal"]], "a won every rating"),
        ([[1, "r", "a", "b", "equal"], [2, "r", "c", "d", "equal"]], "no rating links a, b with the others"),
        ([[n, "r", *pair, "equal"] for n in range(5) for pair in ("ab", "bc")], "no difference between the 3 systems"),
    ],
)
def test_thin_data_gives_a_plain_statement(admin, rows, statement):
    content = as_csv([["dialogue", "rater", "system_a", "system_b", "winner"], *rows]).encode()
    response = admin.post("/analyze/", {"file": SimpleUploadedFile("r.csv", content)}, follow=True)
    assert statement in response.text
    assert "nan" not in response.text.lower().split("<main")[1]
    for figure in response.context["figures"]:
        assert b"<svg" in admin.get(f"{response.request['PATH_INFO']}{figure}.svg").getvalue()
