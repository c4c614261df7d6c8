import numpy as np
import pytest
from sklearn.metrics import f1_score

from modelzoo.progress import Progress
from modelzoo.scoring.comparison import compare, paired_bootstrap
from modelzoo.scoring.metrics import paper_scores, set_scores
from modelzoo.scoring.tables import label_scores
from modelzoo.text.sentences import is_long


def test_scores_equal_those_worked_out_from_the_counts():
    # Three of four words and two of three bigrams match.
    assert paper_scores("the cat sat down", "the cat sat up") == pytest.approx([75, 200 / 3, 75, 75, 50], abs=1e-4)
    assert set_scores(["a b c d", "a b c d"], ["a b c d", "a b c d"]) == pytest.approx([100, 50, 50])


@pytest.mark.parametrize("reply", ["", "...", " . "])
def test_an_empty_reply_scores_zero(reply):
    assert paper_scores(reply, "Some words here") == paper_scores("Some words here", reply) == [0] * 5


def test_a_sentence_of_thousands_of_words_is_scored():
    assert paper_scores("w1 w2", " ".join(f"w{n}" for n in range(3000)))[2] > 0


def test_long_and_short_targets_are_kept_apart_with_means_and_deviations_over_seeds():
    assert [is_long(text) for text in ("Dr. No is a film.", "Yes. It is.")] == [False, True]
    targets = ["Yes it is. Very good.", "No it is not"]
    found = compare({"B": [["", ""], [targets[0], ""]], "G": [targets]}, targets, ["t1", "t2"], "B", Progress())
    long, short = found["sets"]
    assert (long["systems"][0]["means"][0], long["systems"][0]["deviations"][0]) == pytest.approx((50, 70.71), abs=0.01)
    assert (short["systems"][0]["means"][0], short["systems"][1]["deviations"]) == (0, None)
    assert (short["differences"][0]["estimate"], short["differences"][0]["p"]) == (pytest.approx(100), None)


def test_the_bootstrap_resamples_threads():
    gaps = np.random.default_rng(0).normal(0.1, 1, (100, 1))
    (alone,) = paired_bootstrap(gaps, [str(n) for n in range(100)])
    (repeated,) = paired_bootstrap(gaps.repeat(10, axis=0), [str(n // 10) for n in range(1000)])
    assert repeated == pytest.approx(alone)
    assert alone["high"] - alone["low"] == pytest.approx(2 * 1.96 * gaps.std() / 10, rel=0.05)


@pytest.mark.parametrize("threads", [5, 15])
def test_the_bootstrap_keeps_its_level_with_few_threads(threads):
    studies = paired_bootstrap(np.random.default_rng(0).normal(size=(threads, 1000)), list(map(str, range(threads))))
    assert np.mean([study["p"] < 0.05 for study in studies]) == pytest.approx(0.05, abs=0.02)


@pytest.mark.timeout(10)
def test_a_list_of_numbers_after_a_period_is_split_at_once():
    assert is_long("See this.[" + "111 " * 40 + "] ok. And more.")


def test_label_scores_match_scikit_learns():
    pairs = [["a", "a", 5], ["a", "b", 2], ["b", "b", 1], ["c", "a", 2], ["b", "empty", 1]]
    true, given = ([pair[side] for pair in pairs for _ in range(pair[2])] for side in (0, 1))
    assert label_scores(pairs) == pytest.approx((6 / 11, f1_score(true, given, labels=list("abc"), average="macro")))
