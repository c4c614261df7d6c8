import math

import pytest
from scipy import stats

from evaluation.export.reports import as_json
from evaluation.stats.analysis import analyze
from evaluation.stats.design import PLAIN_PREFERENCE, Design, Measure
from evaluation.stats.records import Rating
from groundhog_common.holm import holm

GRADED = Measure("graded", "Graded", "preference", 3)
ARENA = Measure("arena", "Arena", "preference", both_bad=True)
SCALE = Measure("overall", "Overall", "scale", 4, 1)
TICKS = Measure("faults", "Faults", "ticks", options=("Rude", "Dull"))


def results(design, *answers):
    return as_json(analyze([Rating(str(n), "r", "a", "b", **given) for n, given in enumerate(answers)], design))


def test_a_graded_preference_is_scaled_and_its_wins_go_by_sign():
    margins = [3, 3, 2, -1, -1, -1, 0, 3]
    found = results(Design((GRADED,), "graded"), *({"preference": margin} for margin in margins))
    (comparison,) = found["comparisons"]
    assert (comparison["wins_a"], comparison["equal"], comparison["wins_b"]) == (4, 1, 3)
    assert comparison["preference"]["estimate"] == pytest.approx(1 / 3)
    assert comparison["preference"]["p"] == pytest.approx(stats.ttest_1samp(margins, 0).pvalue)


def test_both_bad_is_a_tie_that_is_counted_apart():
    votes = [(1, False), (0, True), (0, True), (0, False)]
    found = results(Design((ARENA,), "arena"), *({"preference": vote, "both_bad": [bad]} for vote, bad in votes))
    preference = found["comparisons"][0]["preference"]
    assert (preference["equal"], preference["both_bad"], preference["estimate"]) == (3, 2, 0.25)


def test_all_questions_but_the_primary_one_share_a_holm_family():
    answers = [
        {"preference": n % 3 - 1 or 1, "scores": [3 + n % 3, 2, n % 2, 0, n % 4 > 0, n % 3 > 0]} for n in range(20)
    ]
    found = results(Design((PLAIN_PREFERENCE, SCALE, TICKS), "overall"), *answers)
    (comparison,) = found["comparisons"]
    overall = comparison["criteria"].pop("overall")
    others = [comparison["preference"], *comparison["criteria"].values()]
    assert overall["p_holm"] == overall["p"]
    assert [one["p_holm"] for one in others] == holm([one["p"] for one in others]) and len(others) == 3
    assert found["headline"].startswith("Overall: a scores higher than b by 1.95 points;")


def test_not_applicable_is_no_answer():
    found = results(Design((SCALE,), "overall"), {"scores": [5, 3]}, {"scores": [4, 3]}, {"scores": [1, math.nan]})
    (comparison,) = found["comparisons"]
    assert (comparison["criteria"]["overall"]["estimate"], comparison["preference"]) == (1.5, None)


def test_an_option_makes_no_system_the_preferred_one():
    found = results(Design((TICKS,), "faults"), *({"scores": [0, n % 4 > 0, n % 2, n % 2]} for n in range(20)))
    assert found["headline"].startswith("Faults: “Rude” is chosen more often for b than for a, 75% against 0% (p <")
    assert found["comparisons"][0]["preferred"] is None


def test_a_running_study_has_an_any_time_verdict_on_its_primary_scale_alone():
    design = Design((PLAIN_PREFERENCE, SCALE), "overall", status="running")
    (comparison,) = results(design, *[{"preference": 1, "scores": [1, 4]}] * 60)["comparisons"]
    overall = comparison["criteria"]["overall"]
    assert (comparison["preferred"], overall["p"], comparison["preference"]["low"]) == ("b", None, None)
    assert -4 <= overall["low"] < -3 < overall["high"] < 0
