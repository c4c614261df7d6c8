import json
import math
import random

import numpy as np
import pytest
import statsmodels.api as sm
from django.core.management import call_command
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evaluation.stats import agreement, anytime, paired, planning
from evaluation.stats.analysis import analyze
from evaluation.stats.bias import Lean
from evaluation.stats.design import RUNNING, Design
from evaluation.stats.records import Rating
from groundhog_common.holm import holm
from tests.support import needs
from tests.support.studies import as_csv


def analyzed(path, capsys):
    call_command("analyze", path, "--format", "json")
    return json.loads(capsys.readouterr().out)


def test_the_papers_counts(tmp_path, capsys):
    winners = ["G5"] * 101 + ["B"] * 79 + ["equal"] * 70
    rows = [[n, f"r{n % 3}", "G5", "B", winner] for n, winner in enumerate(winners)]
    (tmp_path / "paper.csv").write_text(as_csv([["dialogue", "rater", "system_a", "system_b", "winner"], *rows]))
    found = analyzed(tmp_path / "paper.csv", capsys)
    (comparison,) = found["comparisons"]
    assert [comparison[key] for key in ("system_a", "system_b", "wins_a", "wins_b", "equal")] == [
        "B",
        "G5",
        79,
        101,
        70,
    ]
    preference = [round(comparison["preference"][key], 3) for key in ("estimate", "low", "high", "p")]
    assert preference == [-0.088, -0.193, 0.017, 0.101]
    assert [found[key] for key in ("ratings", "raters", "dialogues", "method", "level")] == [
        250,
        3,
        250,
        "fixed-size",
        0.95,
    ]
    assert found["headline"] == (
        "There is no clear difference between B and G5: the true gap could be anywhere from 1.7 points in favour of B "
        "to 19.3 points in favour of G5 (95% interval, p = 0.101)."
    )
    assert "about 730 dialogues" in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("name", "ratings", "equal", "alpha", "strengths"),
    [
        ("mtbench", 3355, 780, 0.4855, [1.0211, 0.6429, 0.5996, -0.0569, -0.7616, -1.4451]),
        ("llmfao", 8931, 3471, 0.2903, [0.9909, 0.6473, 0.6342]),
    ],
)
def test_public_ratings(capsys, name, ratings, equal, alpha, strengths):
    found = analyzed(needs.data(f"ratings/{name}.csv"), capsys)
    assert (found["ratings"], sum(c["equal"] for c in found["comparisons"])) == (ratings, equal)
    assert round(found["agreement"]["preference"]["alpha"], 4) == alpha
    assert [round(rank["strength"], 4) for rank in found["ranking"][: len(strengths)]] == strengths
    assert found["ranking"][0]["system"] in ("gpt-4", "GPT 4")
    assert all(rank["low"] < rank["strength"] < rank["high"] for rank in found["ranking"])


def test_the_dialogue_is_the_unit_and_new_raters_follow_the_formula():
    rng = random.Random(1)
    rows = [
        (d, r, rng.choice([-1, 0, 1, 1] if r else [-1, -1, 0]))
        for d in range(40)
        for r in rng.sample(range(5), 1 + d % 3)
    ]
    dialogue, rater, d = map(np.array, zip(*rows, strict=True))
    (found,) = paired.tested(d, paired.Groups(1, np.zeros(len(d), int), dialogue, rater), 0.95, 1)
    means = [d[dialogue == n].mean() for n in range(40)]
    test = stats.ttest_1samp(means, 0)
    assert (found.low, found.high, found.p) == pytest.approx((*test.confidence_interval(), test.pvalue))

    theta, vi = np.mean(means), np.var(means, ddof=1) / 40
    w = [1 / (40 * sum(dialogue == n)) for n in dialogue]
    e = [weight * (value - theta) for weight, value in zip(w, d, strict=True)]
    s, share = ([sum(x for x, who in zip(xs, rater, strict=True) if who == r) for r in range(5)] for xs in (e, w))
    vr = sum(a**2 / (1 - b) for a, b in zip(s, share, strict=True))
    v = max(vi + vr - sum(x**2 for x in e), vi, vr)
    df = v**2 / (vi**2 / 39 + vr**2 / (1 / sum(x**2 for x in share) - 1))
    assert found.new_raters.high == pytest.approx(theta + stats.t.ppf(0.975, df) * math.sqrt(v))


def test_clustered_ranking_matches_statsmodels():
    rng = np.random.default_rng(0)
    ratings = [
        Rating(
            f"d{n % 120}",
            "r",
            *(f"s{k}" for k in sorted(rng.choice(3, 2, replace=False))),
            int(rng.choice([-1, 0, 1, 1])),
        )
        for n in range(600)
    ]
    centred = {"s0": [1, 0], "s1": [0, 1], "s2": [-1, -1]}
    x = np.array([np.subtract(centred[r.system_a], centred[r.system_b]) for r in ratings], float)
    fit = sm.GLM([(1 + r.preference) / 2 for r in ratings], x, sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": np.arange(600) % 120}
    )
    ours = {rank.system: rank for rank in analyze(ratings, Design()).ranking.ranks}
    for system, strength, error in zip(("s0", "s1"), fit.params, fit.bse, strict=True):
        assert ours[system].strength == pytest.approx(strength)
        assert (ours[system].high - strength) / stats.t.ppf(0.975, 119) == pytest.approx(error, rel=2e-3)


def test_holm_and_the_binomial_test_match_their_references():
    p_values = [0.01, 0.04, 0.03, 0.04, 0.9]
    assert holm([None, *p_values])[1:] == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm([None]) == [None]
    assert Lean.of(31, 12).p == pytest.approx(stats.binomtest(31, 43).pvalue)


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_the_bootstraps_alpha_is_the_packages(level):
    values, unit = np.random.default_rng(0).integers(0, 4, 90), np.arange(90) // 3
    observed = np.zeros((4, 4))
    for i in range(90):
        for j in range(90):
            observed[values[i], values[j]] += (i != j and unit[i] == unit[j]) / 2
    found = agreement.agreement(values, unit, unit, level)
    assert agreement.alphas_from(observed[None], level)[0] == pytest.approx(found.alpha)
    assert found.low < found.alpha < found.high


def test_the_any_time_interval_ends_where_the_evidence_is_100():
    means = np.array([1.0] * 101 + [-1.0] * 79 + [0.0] * 70)
    for edge in anytime.interval(means):
        bets = [sign * size for sign in (1, -1) for size in (0.1, 0.2, 0.3, 0.4)]
        assert np.mean([np.prod(1 + bet * (means - edge)) for bet in bets]) == pytest.approx(100)


def test_a_running_study_uses_completed_dialogues_only_and_gives_no_p_value():
    half_done = [Rating(f"d{n}", "r", "a", "b", 1, planned=2) for n in range(60)]
    (found,) = analyze(half_done, Design(status=RUNNING)).comparisons
    assert (found.preference.wins_a, found.preference.low, found.preference.higher) == (60, None, None)
    (found,) = analyze([*half_done, *(r._replace(rater="q") for r in half_done)], Design(status=RUNNING)).comparisons
    assert (found.preference.higher, found.preference.p) == ("a", None)


def test_planning():
    assert planning.dialogues_needed(0.088) == 730
    assert planning.dialogues_needed(planning.detectable_gap(245)) == 250
