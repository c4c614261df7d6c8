"""What the report says of raters where it knows none, and of an alpha that their raw agreement belies."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from evaluation.export.methods_analysis import analysis_sentences
from evaluation.export.reports import as_json, render
from evaluation.importing.ratings.read import read_ratings
from evaluation.stats.analysis import analyze
from evaluation.stats.design import COMPLETE, PLAIN_PREFERENCE, RUNNING, Design, Measure
from evaluation.stats.notes import notes
from evaluation.stats.records import Rating
from groundhog_common.files import File
from tests.support.needs import ROOT

SLIDER = Measure("q", "Quality", "slider", 100)


def nameless(outputs, systems):
    """Each task is rated twice."""
    generator = np.random.default_rng(0)
    tasks = list(combinations(systems, 2)) if outputs == 2 else [(system, system) for system in systems]
    return [
        Rating(str(d // 2), "", a, b, int(generator.integers(-1, 2)), generator.integers(100, size=outputs), left=1)
        for d in range(16)
        for a, b in tasks
    ]


@pytest.mark.parametrize("status", [COMPLETE, RUNNING])
@pytest.mark.parametrize(("outputs", "systems"), [(1, "a"), (1, "ab"), (1, "abc"), (2, "ab"), (2, "abc")])
def test_unknown_raters_get_one_note_and_no_claim(outputs, systems, status):
    measures = (PLAIN_PREFERENCE, SLIDER)[2 - outputs :]
    design, ratings = Design(measures, measures[0].key, outputs, status=status), nameless(outputs, systems)
    known, unknown = analyze(ratings, design), analyze(ratings, replace(design, raters_known=False))

    (note,) = [line for line in notes(unknown) if "rater" in line]
    assert "names no raters" in note
    texts = [render(unknown, form) for form in ("text", "md", "tex", "csv")]
    for text in (*texts, *analysis_sentences(unknown, not_applicable=False)):
        assert not re.search("rater|agree|alpha|strict|standardis|repeat|, for ,", text.replace(note, ""), re.I)

    found, expected = as_json(unknown), as_json(known)
    expected |= {"raters": None, "repeats": None, "agreement": {}, "position_bias_by_rater": {}}
    for system in expected["systems"]:
        system["standardised"] = {}
    for comparison in expected["comparisons"] if outputs == 1 else ():
        comparison["criteria"]["q"] |= {"lopsided": None, "confounded": None}
    assert found == expected | {"notes": found["notes"]}


def test_one_disagreement_is_explained_in_each_format_that_has_notes():
    results = analyze(*read_ratings(File.read(ROOT / "tests/files/cases/38_one_disagreement.csv"), ""))
    for form in ("text", "md", "tex", "json"):
        assert render(results, form).count("nearly all answers compared are the same, so chance agreement") == 1


@pytest.mark.parametrize(
    ("units", "said"),
    [
        ([(5, 5)] * 9, "undefined for Quality although raw agreement is high: all answers"),
        ([(5, 5)] * 19 + [(5, 6)], "low for Quality although raw agreement is high: nearly all answers"),
        ([(5, 5)] * 15 + [(6, 6)] * 1 + [(5, 6)] * 4, "high: most answers"),
        ([(n, n) for n in range(45, 55)] + [(0, 100)], "how far apart"),
        ([(5, 5)] * 18 + [(6, 6)] * 2, None),  # alpha is high
        ([(5, 5), (6, 6), (5, 6), (6, 5)], None),  # raw agreement is low
        ([(5,), (5,)], None),  # nothing was rated twice
    ],
)
def test_alpha_is_explained_only_beside_high_raw_agreement_and_by_its_true_cause(units, said):
    ratings = [Rating(str(d), str(r), "a", "a", scores=[s]) for d, unit in enumerate(units) for r, s in enumerate(unit)]
    found = [line for line in notes(analyze(ratings, Design((SLIDER,), "q", 1))) if "Alpha" in line]
    assert [said in line for line in found] == ([True] if said else [])
