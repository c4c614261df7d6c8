import random
from itertools import combinations

import pytest

from evaluation.export import figure_process
from evaluation.export.reports import as_json
from evaluation.export.tables.preferences import head_to_head
from evaluation.stats.analysis import analyze
from evaluation.stats.design import Design
from evaluation.stats.records import Rating


def votes(**counts):
    """`ab=(3, 1)` is three wins of a over b and one loss, each in another dialogue."""
    return [
        Rating(str((n + 7 * place) % 50), "r", *pair, vote)
        for place, (pair, (wins, losses)) in enumerate(counts.items())
        for n, vote in enumerate([1] * wins + [-1] * losses)
    ]


def test_a_clear_direct_win_is_in_the_headline_too():
    level = (25, 25)
    found = as_json(analyze(votes(ab=(40, 10), ac=level, ad=level, bc=(31, 19), bd=(31, 19), cd=level), Design()))
    assert found["comparisons"][0]["preferred"] == "a"
    assert found["headline"] == "a ranks first; it is clearly ahead of 1 of the other 3 systems, but not of c."


def test_the_headline_names_a_system_that_beats_the_first():
    found = as_json(analyze(votes(ab=(12, 38), ac=(48, 2), ad=(48, 2), bc=(25, 25), bd=(25, 25)), Design()))
    assert found["headline"] == "No system is clearly the best: a ranks first, but b is clearly preferred to it."


def test_pooled_ratings_put_no_system_clearly_ahead_of_one_that_it_mostly_lost_to():
    level = (25, 25)
    found = as_json(analyze(votes(ab=(20, 30), ac=(47, 3), ad=(47, 3), bc=level, bd=level, cd=level), Design()))
    assert (found["comparisons"][0]["preferred"], found["ranking"][0]["ahead_of"]) == (None, ["c", "d"])


def test_the_ranking_the_marks_and_the_json_give_one_answer():
    for seed in range(30):
        chance = random.Random(seed)
        wins = {a + b: chance.randint(15, 40) for a, b in combinations("abcd", 2)}
        results = analyze(votes(**{pair: (won, 50 - won) for pair, won in wins.items()}), Design())
        ahead = {(rank.system, other) for rank in results.ranking.ranks for other in rank.ahead_of}
        preferred = {(c.preference.higher, c.other_than(c.preference.higher)) for c in results.comparisons}
        table = head_to_head(results)
        cells = ((row[0].text, *pair) for row in table.rows for pair in zip(table.header, row, strict=True))
        marked = {(own, other) for own, other, cell in cells if cell.text.endswith(("*", "†"))}
        assert ahead == {pair for pair in preferred if pair[0]}
        assert marked == ahead | {(loser, winner) for winner, loser in ahead}


def test_a_system_that_loses_every_rating_is_last_and_the_rest_are_ranked_as_without_it():
    rest = votes(bc=(35, 15), bd=(40, 10), cd=(30, 20))
    results = analyze(rest + votes(ab=(0, 20), ac=(0, 20), ad=(0, 20)), Design())
    found, without = as_json(results), as_json(analyze(rest, Design()))
    assert [(rank["system"], rank["strength"], rank["low"]) for rank in found["ranking"]] == [
        *((rank["system"], pytest.approx(rank["strength"]), pytest.approx(rank["low"])) for rank in without["ranking"]),
        ("a", None, None),
    ]
    assert found["headline"] == "b ranks first, clearly ahead of each of the other 3 systems."
    assert "a lost every rating, so it is placed last, with no strength." in found["notes"]
    assert b"<svg" in figure_process.render(results, "ranking", "svg")


@pytest.mark.parametrize(
    ("counts", "order"),
    [
        ({"ab": (0, 9), "bc": (0, 9), "ac": (0, 9)}, "cba"),
        ({"ab": (6, 3), "ac": (0, 9), "bc": (0, 9), "bd": (9, 0)}, "cabd"),
        ({"ab": (40, 10), "ad": (50, 0), "bd": (50, 0), "xd": (1, 0)}, "abxd"),
        ({"ac": (1, 0), "bc": (30, 0)}, "bac"),
    ],
)
def test_a_system_is_first_if_it_is_unbeaten_by_those_that_are_ranked_and_met_them(counts, order):
    assert "".join(rank.system for rank in analyze(votes(**counts), Design()).ranking.ranks) == order
