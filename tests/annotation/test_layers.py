from collections import Counter
from dataclasses import replace

import pytest

from groundhog_common.errors import InputError
from modelzoo import coverage, stored
from modelzoo.annotation.discourse.parser import DiscourseParser, Plan
from modelzoo.annotation.layers import tally
from modelzoo.annotation.sentiment import SentimentAnnotator, label_names
from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import SENTIMENTS
from modelzoo.models import Job, Parser
from modelzoo.nn.options import RECIPES, SETTINGS
from modelzoo.progress import Progress
from modelzoo.workflows import annotate, train, train_parser
from tests.support.jobs import run_queued, sample_corpus
from tests.support.tiny import SAMPLE, unlabelled_sample


@pytest.fixture
def bare(db, tmp_path):
    return sample_corpus("bare", unlabelled_sample(tmp_path / "bare.jsonl"))


@pytest.fixture(scope="module")
def films():
    return list(read_corpus([SAMPLE])[0])


@pytest.fixture(scope="module")
def parser(films, tiny_encoder):
    return DiscourseParser.train(films[:60], tiny_encoder, Plan(epochs=15), Progress())


def blank(dialogue, **fields):
    return replace(dialogue, turns=tuple(replace(turn, act=None, act_by=None, **fields) for turn in dialogue.turns))


def test_the_parser_learns_and_loads_equal(parser, films, tmp_path):
    found = parser.annotate([blank(dialogue) for dialogue in films[60:]])
    pairs = [
        (a.act, b.act) for x, y in zip(films[60:], found, strict=True) for a, b in zip(x.turns, y.turns, strict=True)
    ]
    assert sum(gold == act for gold, act in pairs) > 1.4 * max(Counter(gold for gold, _ in pairs).values())
    parser.save(tmp_path / "parser")
    assert DiscourseParser.load(tmp_path / "parser").annotate([blank(dialogue) for dialogue in films[60:]]) == found


def test_the_parser_keeps_known_links_and_sees_no_later_turn(parser, films):
    linked = parser.annotate([blank(dialogue) for dialogue in films[60:]])
    assert [[t.parent for t in d.turns] for d in linked] == [[t.parent for t in d.turns] for d in films[60:]]
    unlinked = [blank(dialogue, parent=None) for dialogue in films[60:]]
    whole, starts = parser.annotate(unlinked), parser.annotate([replace(d, turns=d.turns[:3]) for d in unlinked])
    assert [dialogue.turns[:3] for dialogue in whole] == [dialogue.turns for dialogue in starts]
    assert all(t.parent < n and t.parent_by == "parser" for d in whole for n, t in enumerate(d.turns) if n)


def test_a_classifiers_labels_go_by_name_and_an_unfit_model_is_refused(tiny_encoder):
    assert label_names(["POSITIVE", "neg", "Neutral"], "m") == ["Positive", "Negative", "Neutral"]
    with pytest.raises(InputError, match="Choose one with negative, neutral and positive"):
        label_names(["NEGATIVE", "POSITIVE"], "m")
    with pytest.raises(InputError, match="no trained classifier"):
        SentimentAnnotator(tiny_encoder)


def test_a_missing_layer_or_parser_is_named_before_anything_is_queued(bare):
    with pytest.raises(InputError, match="G4 needs the discourse and amr layers"):
        train.start_training(bare, "m", SETTINGS["G4"], RECIPES["quick"])
    with pytest.raises(InputError, match="groundhog train-parser"):
        annotate.start(annotate.Options(corpus=bare, layers=["sentiment", "discourse"]))
    assert not Job.objects.exists()
    assert train.start_training(bare, "m", SETTINGS["G2"], RECIPES["quick"]).active


def test_layers_keep_labels_skip_what_is_done_and_record_their_maker(admin, bare, tiny_classifier, tiny_encoder):
    train_parser.start(train_parser.Options(corpus=sample_corpus(), name="mine", encoder=tiny_encoder))
    run_queued()
    assert 0 < Parser.objects.get().facts["valid_accuracy"] <= 1
    row = bare.dialogues.first()
    admin.post(f"/corpora/bare/dialogues/{row.pk}/", {"turn": 1, "act": "humor", "sentiment": "Negative", "amr": ""})
    for expected in (96, 0):
        options = annotate.Options(corpus=bare, layers=["sentiment", "discourse"], sentiment_model=tiny_classifier)
        jobs = annotate.start(options)
        run_queued()
        assert [Job.objects.get(pk=job.pk).result["dialogues"] for job in jobs] == [expected] * 2
    bare.refresh_from_db()
    dialogues = list(stored.dialogues_of(bare))
    first, corrected = dialogues[0].turns[:2]
    assert (corrected.act, corrected.sentiment, corrected.act_by) == ("humor", "Negative", "an admin")
    assert first.sentiment in SENTIMENTS
    assert 1 / 3 <= first.sentiment_probability <= 1
    assert bare.summary == sum(map(tally, dialogues), Counter())
    assert coverage.topic(bare, "discourse by") == {"mine": 460, "an admin": 1}
    assert coverage.lacking(bare, SETTINGS["G5"].layers) == ["amr"]
    assert "mine (460)" in admin.get("/corpora/bare/").text
    assert "humor" in admin.get(f"/corpora/bare/dialogues/{row.pk}/").text


def test_shards_give_the_labels_of_one_job(db, tmp_path, tiny_classifier):
    found = []
    for shards in (1, 3):
        corpus = sample_corpus(f"in{shards}", unlabelled_sample(tmp_path / "bare.jsonl"))
        options = annotate.Options(corpus=corpus, layers=["sentiment"], sentiment_model=tiny_classifier, shards=shards)
        assert len(annotate.start(options)) == shards
        run_queued()
        found.append([turn.sentiment for dialogue in stored.dialogues_of(corpus) for turn in dialogue.turns])
    assert found[0] == found[1]
    assert len(set(found[0]) & set(SENTIMENTS)) > 1
