"""Labels that an admin sets, from a page that may be out of date."""

from dataclasses import replace

import pytest

from modelzoo.annotation.discourse.parser import DiscourseParser
from modelzoo.models import Job, Parser
from modelzoo.workflows import annotate, labels, train_parser
from tests.support.jobs import run_queued, sample_corpus
from tests.support.tiny import unlabelled_sample

BLANK_PAGE = {"turn": 1} | {prefix + field: "" for prefix in ("", "shown_") for field in ("act", "sentiment", "amr")}


@pytest.fixture
def row(db, tmp_path):
    return sample_corpus("bare", unlabelled_sample(tmp_path / "bare.jsonl")).dialogues.filter(split="train").first()


def save(admin, row, **fields):
    return admin.post(f"/corpora/bare/dialogues/{row.pk}/", BLANK_PAGE | fields)


def label_all(row, **fields):
    def labelled(dialogue):
        return replace(dialogue, turns=tuple(replace(turn, **fields) for turn in dialogue.turns))

    labels.rewrite(row.corpus, [row.pk], labelled)


def turn_of(row):
    row.refresh_from_db()
    return row.as_dialogue().turns[1]


def test_saving_one_label_leaves_those_that_came_since_the_page_was_drawn(admin, row):
    label_all(row, sentiment="Positive", sentiment_probability=0.9, sentiment_by="a model", amr="( see )")
    save(admin, row, act="humor")
    turn = turn_of(row)
    assert (turn.act, turn.sentiment, turn.sentiment_probability, turn.amr) == ("humor", "Positive", 0.9, "( see )")
    assert (turn.act_by, turn.sentiment_by) == ("an admin", "a model")
    save(admin, row, shown_amr="( see )")
    assert turn_of(row).amr is None


def test_a_stale_page_does_not_replace_a_newer_correction(admin, row):
    for _ in range(2):
        assert save(admin, row, act="humor").status_code == 302
    assert "was corrected to “humor”" in save(admin, row, act="answer", sentiment="Negative").text
    assert (turn_of(row).act, turn_of(row).sentiment) == ("humor", None)
    save(admin, row, act="answer", shown_act="humor")
    assert turn_of(row).act == "answer"


def test_a_stale_page_does_not_bring_back_a_label_that_an_admin_cleared(admin, row):
    label_all(row, act="humor", act_by="a model")
    save(admin, row, shown_act="humor")
    assert "was cleared" in save(admin, row, act="answer", shown_act="humor").text
    assert turn_of(row).act is None
    save(admin, row, act="answer")
    assert turn_of(row).act == "answer"


def test_a_deleted_parsers_guesses_are_not_learnt_as_true_acts(admin, row, monkeypatch):
    Parser.objects.create(name="old", ready=True, spec={})
    annotate.start(annotate.Options(corpus=row.corpus, layers=["discourse"]))
    label_all(row, act="humor", act_by="old")
    Job.objects.update(status="done")
    admin.post("/parsers/old/delete/")
    save(admin, row, act="answer", shown_act="humor")

    def train(dialogues, *arguments):
        raise LookupError({turn.act for dialogue in dialogues for turn in dialogue.turns} - {None})

    monkeypatch.setattr(DiscourseParser, "train", train)
    row.corpus.refresh_from_db()
    train_parser.start(train_parser.Options(corpus=row.corpus, name="new"))
    with pytest.raises(LookupError) as learnt:
        run_queued()
    assert learnt.value.args == ({"answer"},)
