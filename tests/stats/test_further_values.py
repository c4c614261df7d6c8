"""Slices, judges and the contest, against published values and independent arithmetic."""

import json
import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks import contest
from evaluation.stats.analysis import analyze
from evaluation.stats.best import Contest, Record
from evaluation.stats.design import Design, Measure
from evaluation.stats.records import Rating
from evaluation.stats.verdicts import SCORE, Panelist, Unit, Verdict
from tests.support import needs
from tests.support.commands import command


def analyzed(ratings, *options):
    files = [needs.data(one) if "/" in one else one for one in (ratings, *options)]
    return json.loads(command("analyze", *files, "--format", "json")[0])


def test_claude_and_gpt_are_level_on_mt_bench_but_not_on_maths():
    results = analyzed("ratings/mtbench_by_category.csv", "--by", "category")

    def between(part):
        return next(c for c in part["comparisons"] if (c["system_a"], c["system_b"]) == ("claude-v1", "gpt-3.5-turbo"))

    slices = {part["value"]: between(part) for part in results["slices"]}
    assert [between(results)[key] for key in ("wins_a", "wins_b", "equal")] == [79, 85, 84]
    assert [slices["math"][key] for key in ("wins_a", "wins_b", "equal")] == [3, 20, 13]
    assert sum(part["ratings"] for part in results["slices"]) == 3355
    found = [one["preference"] for one in slices.values()]
    assert [one["p_holm"] for one in found] == pytest.approx(multipletests([o["p"] for o in found], method="holm")[1])
    text = command("analyze", needs.data("ratings/mtbench_by_category.csv"), "--by", "category")[0]
    assert "gpt-3.5-turbo is 79 to 85 in all, and 3 to 20 where category is math (7 dialogues; no clear" in text


@pytest.mark.parametrize(
    ("ratings", "judge", "options", "answers", "agreement"),
    [
        ("ratings/mtbench.csv", "judges/mtbench_gpt4.csv", (), 3355, 0.6617),
        ("ratings/arena.jsonl.gz", "judges/arena_gpt4.jsonl.gz", ("--column", "num=item"), 26_919, 0.5547),
    ],
)
def test_gpt_4_matches_the_published_share_of_votes(ratings, judge, options, answers, agreement):
    results = analyzed(ratings, "--judge", judge, *options)
    (found,) = results["judges"]
    assert (found["question"], found["answers"], round(found["agreement"], 4)) == ("preference", answers, agreement)
    assert results["ratings"] == answers


def test_the_alternative_annotator_test_gives_its_authors_values():
    results = analyzed("judges/cebab_raters.csv", "--judge", "judges/cebab_judges.csv", "--epsilon", "0.1")
    tests = {one["judge"]: one["alt_test"] for one in results["judges"]}
    found = {name: (test["winning_rate"], round(test["advantage"], 4), test["passed"]) for name, test in tests.items()}
    assert found["gpt-4o"] == (0.9, 0.8986, True)
    assert found["gemini_flash"] == (0.6, 0.8215, True)
    assert found["mistral-v03"] == (0.5, 0.8291, True)
    assert results["raters"] == 10


def test_a_metrics_correlations_are_scipys_and_it_has_no_agreement_on_a_scale():
    generator = np.random.default_rng(0)
    points, scores = generator.integers(1, 6, (4, 20, 2)), generator.normal(size=(4, 20))
    design = Design((Measure("overall", "Overall", "scale", 4, 1),), "overall", outputs=1)
    cells = [(system, item) for system in range(4) for item in range(20)]
    ratings = [Rating(str(i), str(r), str(s), str(s), scores=[points[s, i, r]]) for s, i in cells for r in range(2)]
    metric = Panelist("m", [Verdict(Unit(str(i), "", str(s), str(s)), SCORE, scores[s, i]) for s, i in cells])
    (found,) = analyze(ratings, design, judges=[metric]).judges
    means = points.mean(axis=2)
    assert found.pearson == pytest.approx(stats.pearsonr(scores.ravel(), means.ravel())[0])
    assert found.spearman == pytest.approx(stats.spearmanr(scores.ravel(), means.ravel())[0])
    assert found.system_spearman == pytest.approx(stats.spearmanr(scores.mean(axis=1), means.mean(axis=1))[0])
    assert found.raters_agreement == pytest.approx(np.mean(points[..., 0] == points[..., 1]))
    assert (found.units, found.agreement, found.alt_test) == (80, None, None)


def test_a_system_is_out_at_the_first_win_that_takes_the_evidence_past_its_threshold():
    def evidence(wins):
        return np.mean([(1 + bet) ** wins for bet in (0.1, 0.2, 0.3, 0.4, 0.6)])

    needed = next(wins for wins in range(99) if evidence(wins) >= (4 - 1) / 0.05)
    for wins, remaining in ((needed - 1, [0, 1, 2, 3]), (needed, [0, 1, 3])):
        found = Contest(4)
        found.enter(1, 2, Record.of(np.ones(wins)))
        assert math.exp(found.evidence[1, 2]) == pytest.approx(evidence(wins))
        assert found.remaining() == remaining


def test_replayed_mt_bench_votes_take_under_a_fifth_of_the_balanced_ratings(capsys):
    contest.replay("MT-Bench", needs.data("ratings/mtbench.csv"), 5)
    said = capsys.readouterr().out
    assert "gpt-4 leads each other" in said
    assert float(said.split("GroundHog took ")[1].split("%")[0]) < 20
