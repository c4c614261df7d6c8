import json
import shutil
from dataclasses import replace

import pytest

from evaluation.models import Study
from groundhog_common.errors import InputError
from groundhog_web import demo
from modelzoo import stored
from modelzoo.models import Experiment, Job, TrainedModel
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding, Setting
from modelzoo.workflows import experiment, generate, sources, train, train_parser
from tests.support.jobs import run_queued, sample_corpus
from tests.support.tiny import SAMPLE, unlabelled_sample

pytestmark = pytest.mark.django_db
BRIEF = RECIPES["quick"].changed(steps=2)


def test_one_action_gives_the_papers_tables_and_one_click_a_study(
    admin, settings, tiny_bart, tiny_encoder, tiny_classifier
):
    settings.BASE_MODEL = tiny_bart
    (settings.HOME / "pretrained").mkdir()
    (settings.HOME / "pretrained" / "feelings").symlink_to(tiny_classifier)
    train_parser.start(train_parser.Options(corpus=sample_corpus(), name="p", encoder=tiny_encoder))
    run_queued()
    form = {"corpus": "films", "recipe": "quick", "steps": 2, "base_model": tiny_bart, "precision": "fp32", "limit": 20}
    form |= {"settings": ["G5", "B"], "seeds": 2, "parser": "p", "sentiment_model": "feelings"}
    assert "queued" in admin.post("/new-experiment/", form, follow=True).text
    run_queued()

    page = admin.get("/experiments/films-1/")
    keys = [table.key for table in page.context["tables"]]
    assert keys == [
        "long",
        "short",
        "input-use",
        "labels",
        "acts",
        "long-deviation",
        "short-deviation",
        "long-bootstrap",
        "short-bootstrap",
    ]
    assert len(page.context["confusions"]) == 4
    results = json.loads(admin.get("/experiments/films-1/results.json").getvalue())
    assert sum(found["targets"] for found in results["scores"]["sets"]) == 20
    assert sum(pair[2] for pair in results["labels"]["discourse"]["pairs"]["G5"]) == 40
    assert [model["model"] for model in results["input_use"]] == [run.name for run in page.context["runs"]]
    assert rb"\toprule" in admin.get("/experiments/films-1/results.tex").getvalue()
    assert admin.get("/runs/films-1-B-seed0/").text.count("<h3>films-1-G5-seed1</h3>") == 10
    admin.post("/study-of-runs/", {"name": "films-1", "runs": page.context["suggested"]})
    assert [system.name for system in Study.objects.get().systems.order_by("pk")] == [
        "films-1-B-seed0",
        "films-1-G5-seed0",
    ]


def test_an_experiment_with_a_missing_layer_queues_nothing(tmp_path):
    corpus = sample_corpus(path=unlabelled_sample(tmp_path / "c.jsonl"))
    with pytest.raises(InputError, match="G3 needs the discourse layer"):
        experiment.start(experiment.Options(corpus=corpus, settings=["B", "G3"]))
    assert not any(table.objects.exists() for table in (Job, TrainedModel, Experiment))


def test_shards_give_the_replies_of_one_job_and_the_last_one_publishes(tiny_bart):
    corpus = sample_corpus()
    model = train.start_training(corpus, "m", SETTINGS["G2"], BRIEF, base_model=tiny_bart).model
    for name, shards in (("whole", 1), ("parts", 3)):
        jobs = generate.start_generation(
            model, corpus, name, Decoding("sample", max_tokens=8), limit=30, precision="fp32", shards=shards
        )
    Job.objects.filter(pk=jobs[0].pk).update(status="cancelled")
    run_queued()
    with pytest.raises(InputError, match="no run named 'parts'"):
        stored.run_named("parts")
    Job.objects.filter(pk=jobs[0].pk).update(status="queued")
    run_queued()
    assert stored.replies_of(stored.run_named("parts")) == stored.replies_of(stored.run_named("whole"))


def test_the_playground_shows_the_exact_inputs_of_a_users_own_setting(admin, tiny_bart):
    corpus = sample_corpus()
    train.start_training(corpus, "m", Setting.of(["acts", "sentiment", "addressee_amr"]), BRIEF, base_model=tiny_bart)
    run_queued()
    picked = admin.get("/playground/", {"dialogue": corpus.dialogues.first().pk, "turn": 2})
    assert (len(picked.context["turns"].initial), picked.context["form"].initial["addressee"]) == (3, 3)
    form = {
        "form-TOTAL_FORMS": 3,
        "form-INITIAL_FORMS": 0,
        "title": "Alien",
        "speaker": "cy",
        "addressee": 1,
        "models": "m",
    }
    form |= {"form-0-speaker": "ann", "form-0-text": "Seen it?", "form-0-amr": "( see )"}
    form |= {"form-2-speaker": "bob", "form-2-text": "No.", "form-2-act": "answer", "form-2-sentiment": "Negative"}
    assert "not the id of an earlier turn" in admin.post("/playground/", form | {"addressee": 2}).text
    address = admin.post("/playground/", form).url
    run_queued()
    (answer,) = admin.get(address).context["job"].result["answers"]
    assert {name: text for name, _, text in answer["inputs"]} == {
        "main": "<s1> <u1> <to:u1> <init> Seen it? </s> <s2> <u2> <to:u1> <answer> <Negative> No. </s> "
        "<s3> <u3> <to:u1> Seen it? </s> Alien",
        "addressee_amr": "( see )",
    }
    assert answer["reply"]


def test_a_stopped_experiment_goes_on_and_a_deleted_ones_name_is_not_reused():
    options = experiment.Options(corpus=sample_corpus(), settings=["B", "G1"])
    first = experiment.start(options)
    for _ in range(2):
        assert experiment.start(replace(options, limit=1)) != first
    first.jobs.update(status="cancelled")
    assert experiment.start(options) == first
    assert [job.status for job in first.jobs.all()] == ["queued"] * 5
    first.delete()
    assert experiment.start(options).name == "films-4"


def test_a_stopped_experiment_that_was_stored_with_no_base_model_goes_on():
    options = experiment.Options(corpus=sample_corpus(), settings=["B"])
    first = experiment.start(options)
    first.spec["request"]["base_model"] = None
    first.save()
    first.jobs.update(status="cancelled")
    assert experiment.start(options) == first


def test_the_demo_reuses_a_corpus_only_for_the_same_texts_and_picks_the_richest_setting(tmp_path):
    notes = []
    corpora = [demo.prepare_corpus(unlabelled_sample(tmp_path / "d.jsonl", n), notes.append) for n in (60, 70, 60)]
    assert [corpus.name for corpus in corpora] == ["d", "d-2", "d"]
    assert demo.richest_setting(corpora[0], notes.append).name == "G2"
    assert "compares B with G2, not G5" in notes[-1]


def test_a_model_in_the_homes_pretrained_folder_is_found_after_the_home_moves(settings, tiny_bart, tmp_path):
    shutil.copytree(tiny_bart, settings.HOME / "pretrained" / "tiny")
    train.start_training(sample_corpus(), "m", SETTINGS["B"], BRIEF, base_model=sources.from_web("tiny"))
    settings.HOME = settings.HOME.rename(tmp_path / "moved")
    run_queued()
    assert stored.model_named("m").spec["base_model"] == "tiny"


def test_the_experiment_command_prints_the_tables_with_no_server(site, tiny_bart):
    site.run("corpus", "import", SAMPLE, "--name", "films")
    tables = site.run("experiment", "films", "--settings", "g1", "--steps", 1, "--limit", 6, "--base-model", tiny_bart)
    assert "ROUGE-L" in tables and "\nG1  " in tables
