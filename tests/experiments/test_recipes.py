"""Recipes, and what a trained model reports."""

import pytest

from groundhog_common.errors import InputError
from modelzoo.dialogue import examples
from modelzoo.jobs import queue
from modelzoo.models import Job, TrainedModel
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.options import RECIPES, SETTINGS, Caps, Recipe
from modelzoo.scoring.tables import label_tables
from modelzoo.stored import dialogues_of
from modelzoo.text.sentences import is_long
from modelzoo.workflows import artifacts, experiment, train
from tests.support.jobs import run_queued, run_until_failure, sample_corpus

pytestmark = pytest.mark.django_db
NEWER_FIELDS = ("swap_examples", "light", "long_targets")


def trained(corpus, base, recipe="quick", setting="G1"):
    train.start_training(corpus, "m", SETTINGS[setting], RECIPES[recipe].changed(steps=1), base_model=base)
    run_queued()
    return TrainedModel.objects.get(ready=True)


def test_the_papers_recipe_is_as_released():
    assert RECIPES["paper"] == Recipe("paper", Caps(), batch_size=2, learning_rate=2e-5, epochs=5)


def test_the_authors_recipe_trains_every_encoder_on_long_targets(tiny_bart):
    corpus = sample_corpus()
    model = trained(corpus, tiny_bart, "authors")
    long = [is_long(example.target.text) for example in examples(dialogues_of(corpus, "train"))]
    assert model.trained.examples["train"] == sum(long) < len(long)
    assert list(Checkpoint.load(model.folder).model.encoders) == ["history", "title"]


def as_released(recipe):
    return {key: value for key, value in recipe.items() if key not in NEWER_FIELDS}


@pytest.mark.parametrize("recipe", ["quick", "paper"])
def test_a_training_that_the_release_began_goes_on_under_its_name(tiny_bart, recipe):
    def start():
        return train.start_training(corpus, "m", SETTINGS["B"], RECIPES[recipe], base_model=tiny_bart)

    corpus = sample_corpus()
    job = start()
    TrainedModel.objects.update(spec=job.model.spec | {"recipe": as_released(job.model.spec["recipe"])})
    queue.cancel(job)
    assert start() == job
    assert not TrainedModel.objects.get().asked.recipe.light


def test_an_experiment_that_the_release_began_goes_on_too():
    options = experiment.Options(corpus=sample_corpus(), settings=["B"])
    begun = experiment.start(options)
    begun.spec["request"]["recipe"] = as_released(begun.spec["request"]["recipe"])
    begun.save()
    queue.cancel_all(Job.objects.all())
    assert experiment.start(options) == begun


def test_a_stop_during_the_scoring_costs_no_training(tiny_bart, monkeypatch):
    def stopped(*arguments, **options):
        raise InputError("Stopped")

    train.start_training(sample_corpus(), "m", SETTINGS["B"], RECIPES["quick"].changed(2), base_model=tiny_bart)
    with monkeypatch.context() as patch:
        patch.setattr("modelzoo.runners.train.swap_inputs", stopped)
        queue.retry(run_until_failure())
    monkeypatch.setattr("modelzoo.runners.train.train", stopped)
    run_queued()
    assert TrainedModel.objects.get(ready=True).trained.steps == 2


def test_a_models_page_shows_the_use_of_each_input_and_an_older_one_can_be_measured(admin, api, tiny_bart):
    corpus = sample_corpus()
    model = trained(corpus, tiny_bart)
    use = api.get("/api/models/m/").json()["facts"]["input_use"]
    assert [row["input"] for row in use["inputs"]] == ["main", "history", "title", "all_supplementary", "all_inputs"]
    assert "On 40 targets from 34 threads" in admin.get("/models/m/").text

    del model.facts["input_use"]
    model.save()
    assert "Measure it" in admin.get("/models/m/").text
    assert admin.post("/models/m/measure/").url == admin.post("/models/m/measure/").url
    run_queued()
    assert TrainedModel.objects.get().facts["input_use"] == use
    assert Job.objects.count() == 2

    model.save()
    artifacts.delete(corpus)
    assert "its corpus has been deleted" in admin.get("/models/m/").text


def test_the_f1_for_negative_replies():
    def f1(*pairs):
        (table,) = label_tables({"sentiment": {"annotator": "a", "seeds": {"B": 1}, "pairs": {"B": pairs}}})
        return dict(zip(table.header, table.rows[0], strict=True))["Negative F1"].value

    # Precision 3/4 and recall 3/6.
    pairs = [
        ("Negative", "Negative", 3),
        ("Negative", "Neutral", 2),
        ("Negative", "empty", 1),
        ("Positive", "Negative", 1),
    ]
    assert f1(*pairs) == pytest.approx(0.6)
    assert f1(("Positive", "Positive", 4)) is None
