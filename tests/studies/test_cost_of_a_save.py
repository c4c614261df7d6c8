"""SQLite counts the steps of its own machine, so these do not depend on how fast the computer is."""

import numpy as np
import pytest
from django.db import connection
from django.template import Template

from evaluation.collecting import contest, evidence, queries
from evaluation.display.markdown import PARSER
from evaluation.models import Matchup, Rater
from evaluation.raters import exclusion
from evaluation.results.loading import study_results
from evaluation.stats import anytime
from evaluation.studies import links
from tests.support.bulk import many_systems_csv, rate_quickly
from tests.support.crowd import arrive
from tests.support.studies import as_csv, join, make_study

pytestmark = pytest.mark.django_db
DESIGNS = {
    "pairs": {},
    "several ratings": {"ratings_per_pair": 2},
    "stops when decided": {"stop_when_decided": True},
    "finds the best": {"find_best": True, "systems": "abc"},
    "one output": {"rubric": "usr"},
    "checks": {"check_every": 20, "exclude_after": 100},
    "open link": {},
}


def steps_of_saves(design, size):
    """In a study of which one rater has done more than half."""
    study = make_study(size, name=f"s{size}", size=size, **DESIGNS[design])
    rate_quickly(study, "ann", size - 170)
    rater = arrive(links.set_link(study, share=30)).agree() if design == "open link" else join(study)
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 10)
    for _ in range(20):
        rater.answer({"preference": "equal"})
        assert rater.status == 200
    connection.connection.set_progress_handler(None, 0)
    return len(steps)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_save_takes_the_same_work_at_any_size(design):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite counts its steps")
    assert steps_of_saves(design, 800) < 1.15 * steps_of_saves(design, 220)


@pytest.mark.django_db(transaction=True)
def test_a_contest_reads_only_the_matchups_that_have_changed(monkeypatch):
    study = make_study(content=many_systems_csv(30, 12), rubric="preference", find_best=True)
    ann, read, reader = join(study).rate().rate(), [], queries.matchups_since
    monkeypatch.setattr(queries, "matchups_since", lambda *given: read.append(reader(*given)) or read[-1])
    for _ in range(15):
        ann.rate()
    assert max(map(len, read)) <= 3 < Matchup.objects.count()
    kept, _ = contest.contest_of(study)
    contest.remembered.cache_clear()
    assert all(
        np.array_equal(*both)
        for both in zip(*(vars(c).values() for c in (kept, contest.contest_of(study)[0])), strict=True)
    )


def test_the_tally_is_the_results_evidence_after_corrections_and_exclusions():
    rows = [[f"i{n}", f"d{n // 3}", "Ann: Hi\nBob: Well?", f"One {n}", f"Two {n}"] for n in range(30)]
    content = as_csv([["id", "dialogue", "context", "one", "two"], *rows])
    study = make_study(content=content, rubric="preference", ratings_per_pair=2, stop_when_decided=True)

    def check():
        study.refresh_from_db()
        tallied = anytime.tally_log_evidence(*evidence.values_and_counts(study, study.tally))
        assert np.exp(tallied) == pytest.approx(study_results(study).comparisons[0].preference.evidence or 1)
        return sum(study.tally.values())

    rate_quickly(study, "ann", 30, lambda task: task.position % 3 - 1)
    rate_quickly(study, "bob", 20, lambda task: task.position % 2)
    assert check() == 6
    join(study, "bob").reload(2).rate("right").reload(3).rate("left")
    assert check() == 6
    exclusion.exclude(Rater.objects.get(name="ann"), "A trial.", "admin")
    assert check() == 0
    exclusion.set_exclusion(Rater.objects.get(name="ann"), "", "admin")
    assert check() == 6


@pytest.mark.django_db(transaction=True)
def test_nothing_is_rendered_under_the_lock(monkeypatch):
    study, under_the_lock = make_study(markdown=True), []
    for owner in (Template, type(PARSER)):

        def render(*given, original=owner.render):
            under_the_lock.append(connection.in_atomic_block)
            return original(*given)

        monkeypatch.setattr(owner, "render", render)
    for rater in (join(study), arrive(links.set_link(study, share=2)).agree()):
        rater.rate().reload(1).send(rater.hidden)
    assert under_the_lock and not any(under_the_lock)
