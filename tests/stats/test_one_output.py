import json

import krippendorff
import numpy as np
import pytest
from django.core.management import call_command
from scipy import stats

from benchmarks import designs as simulated
from evaluation.export.reports import as_json
from evaluation.stats.agreement import agreement
from evaluation.stats.analysis import analyze
from evaluation.stats.design import Design, Measure
from evaluation.stats.records import Rating
from evaluation.stats.separate import Contrast
from tests.support import designs
from tests.support.studies import as_csv

SLIDER = Measure("q", "Quality", "slider", 100)


def results(rows, measure=SLIDER, **design):
    ratings = [Rating(str(d), str(rater), system, system, scores=[score]) for d, rater, system, score in rows]
    return as_json(analyze(ratings, Design((measure,), "q", outputs=1, **design)))


def crossed(b_from, b_count, raters=3):
    """Every rater rates every output, and the later raters are the more lenient."""
    generator = np.random.default_rng(0)
    a, b = (
        generator.normal(40, spread, (count, raters)) + 9 * np.arange(raters)
        for count, spread in ((30, 5), (b_count, 9))
    )
    rows = [(d, r, "a", score) for (d, r), score in np.ndenumerate(a)]
    rows += [(b_from + d, r, "b", score) for (d, r), score in np.ndenumerate(b)]
    return rows, a.mean(axis=1), b.mean(axis=1)


@pytest.mark.parametrize("raters", [1, 3])
@pytest.mark.parametrize("shared", [True, False])
def test_crossed_raters_give_the_paired_test_or_welchs(shared, raters):
    rows, a, b = crossed(0, 30, raters) if shared else crossed(30, 12, raters)
    test, found = stats.ttest_rel(a, b) if shared else stats.ttest_ind(a, b, equal_var=False), results(rows)
    ours = found["comparisons"][0]["criteria"]["q"]
    assert (ours["low"], ours["high"], ours["p"]) == pytest.approx((*test.confidence_interval(), test.pvalue))
    interval = found["systems"][0]["intervals"]["q"]
    assert (interval["low"], interval["high"]) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())


def test_partly_shared_dialogues_all_count():
    rows, a, b = crossed(20, 30)
    found = results(rows)["comparisons"][0]["criteria"]["q"]
    assert (found["estimate"], found["shared_dialogues"]) == (pytest.approx(a.mean() - b.mean()), 10)
    assert found["low"] < found["estimate"] < found["high"]


def test_a_lenient_rater_who_mostly_saw_one_system_does_not_make_it_better():
    generator = np.random.default_rng(0)
    raters = {"a": [0] * 36 + [1, 2] * 2, "b": [0] * 4 + [1, 2] * 18}
    rows = [(d, r, s, generator.normal([70, 50, 40][r], 5)) for s in "ab" for d, r in enumerate(raters[s])]
    assert stats.ttest_rel([row[3] for row in rows[:40]], [row[3] for row in rows[40:]]).pvalue < 0.001
    found = results(rows)
    assert found["comparisons"][0]["preferred"] is None
    assert "unequally often" in found["notes"][0]


def test_systems_with_a_rater_each_are_not_compared():
    found = results([(d, s, s, d + 20 * (s == "a")) for d in range(20) for s in "ab"])
    assert "they had different raters" in found["headline"]
    assert found["comparisons"][0]["criteria"]["q"]["p"] is None


@pytest.mark.parametrize("layout", [simulated.LAYOUTS[0], simulated.LAYOUTS[6]], ids=["assigned", "lopsided"])
def test_false_positives_stay_near_5_percent_with_unequal_raters(layout):
    generator, side = np.random.default_rng(0), np.repeat([0, 1], 60)
    dialogue = np.tile(np.arange(60), 2) + side * round(60 * (1 - layout.shared))
    rater = layout.raters(generator, side, 1).ravel()
    contrast = Contrast(side, dialogue, rater)
    drawn = (sum(generator.normal(size=120)[of] for of in (dialogue, rater, np.arange(120))) for _ in range(2000))
    assert 0.035 < np.mean([contrast.test(scores, 0.95, 100).p < 0.05 for scores in drawn]) < 0.065


@pytest.mark.parametrize("status", ["running", "closed-early"])
def test_an_unfinished_study_has_means_and_no_verdict(status):
    found = results([(d, "r", s, d + 50 * (s == "a")) for d in range(40) for s in "ab"], status=status)
    assert [system["means"]["q"] for system in found["systems"]] == [69.5, 19.5]
    assert (found["method"], found["comparisons"][0]["preferred"]) == ("descriptive", None)
    assert found["systems"][0]["intervals"]["q"] == {"low": None, "high": None}


def test_one_system_alone_has_a_mean_within_its_range():
    found = results([(1, "r", "a", 100), (1, "q", "a", 100), (2, "r", "a", 90), (3, "r", "a", float("nan"))])
    assert found["headline"] == "Quality: a has a mean of 95.0 (95% interval 31.5 to 100.0)."


def test_standardised_scores_take_out_each_raters_mean_and_spread():
    rows = [(1, "r", "a", 90), (1, "r", "b", 70), (2, "q", "a", 12), (2, "q", "b", 10)]
    assert [system["standardised"]["q"] for system in results(rows)["systems"]] == pytest.approx(
        [0.5**0.5, -(0.5**0.5)]
    )


def test_a_sliders_alpha_is_the_packages():
    generator = np.random.default_rng(0)
    table = np.round(generator.uniform(0, 70, 40) + generator.uniform(0, 30, (3, 40)))
    table[0, :15] = np.nan
    unit = np.nonzero(~np.isnan(table))[1]
    found = agreement(table[~np.isnan(table)], unit, unit, "interval")
    assert found.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="interval"))
    assert found.low < found.alpha < found.high


def test_feds_means_for_whole_dialogues(tmp_path, capsys):
    records = designs.fed("dialogue")
    questions = list(records[0]["annotations"])
    rows = [
        [number, f"{number}-{place}", record["system"], *answers]
        for number, record in enumerate(records)
        for place, answers in enumerate(zip(*(record["annotations"][q] for q in questions), strict=True))
    ]
    (tmp_path / "fed.csv").write_text(as_csv([["dialogue", "rater", "system", *questions], *rows]))
    call_command("analyze", tmp_path / "fed.csv", "--format", "json")
    found = json.loads(capsys.readouterr().out)
    means = {system["system"]: round(system["means"]["overall"], 4) for system in found["systems"]}
    assert means == {"Mitsuku": 2.0591, "Meena": 2.9950, "Human": 3.4098}
    assert found["headline"] == "Overall: Human has the highest mean, 3.41, clearly above each of the other 2 systems."


def test_a_rater_whose_answers_never_vary_has_no_standardised_scores():
    varied, flat = [(1, "r", "a", 90), (1, "r", "b", 70)], [(2, "q", "a", 50), (3, "p", "b", 10)]
    assert results(varied + flat)["systems"][0]["standardised"]["q"] == pytest.approx(0.5**0.5)
    assert results(flat)["systems"][0]["standardised"]["q"] is None


def test_answers_that_round_alike_are_all_counted():
    (system,) = results([(1, "r", "a", 0.1234561), (2, "r", "a", 0.1234562)])["systems"]
    assert sum(system["distributions"]["q"].values()) == 2


def test_a_clean_sweep_counts_the_dialogues_that_are_not_shared_too():
    found = results([(d and f"{s}{d}", "r", s, 3 + (s == "a")) for d in range(5) for s in "ab"])
    assert found["comparisons"][0]["criteria"]["q"]["p"] == pytest.approx(1 / 70)  # 2 of 2 x C(8, 4) shuffles
    assert found["headline"].startswith("Quality: a scores higher than b") and "permutation" in found["headline"]


def test_the_note_on_few_dialogues_goes_by_each_systems_own():
    found = results([(f"{s}{d}", "r", s, d) for d in range(7) for s in "abc"])
    assert "With only 7 dialogues for a, intervals and p-values are rough." in found["notes"]


NONE, TICK = float("nan"), Measure("q", "Quality", "ticks", options=("Rude",))


@pytest.mark.parametrize(
    ("measure", "rows", "words"),
    [
        (SLIDER, [(d, s, s, d + ord(s) - 90) for d in range(9) for s in "abc"], "they had different raters"),
        (SLIDER, [(d, "r", s, d if s == "a" else NONE) for d in range(9) for s in "abc"], "Too few dialogues"),
        (SLIDER, [(d, "r", s, 3) for d in range(9) for s in "abc"], "no difference between the systems"),
        (TICK, [(d, "r", s, d % 2 if s == "a" else NONE) for d in range(9) for s in "ab"], "Too few dialogues"),
        (TICK, [(1, "r", "a", 1), (1, "r", "b", 0)], "Too few dialogues"),
        (TICK, [(d, s, s, d % 2) for d in range(9) for s in "abc"], "they had different raters"),
        (TICK, [(d, "r", "a", 0) for d in range(9)], "No option is ever chosen for a."),
    ],
)
def test_where_nothing_was_tested_the_headline_says_why(measure, rows, words):
    found = results(rows, measure)
    assert words in found["headline"]
    assert not any(note.startswith("That holds") for note in found["notes"])
