import json
import time
from dataclasses import asdict, replace
from pathlib import Path

import torch

from groundhog_common.errors import InputError
from groundhog_common.free_memory import give_back_freed
from modelzoo.dialogue import Example, examples, sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.models import Corpus
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.stepping import join_processes, rank_and_size
from modelzoo.nn.swapping import swap_inputs
from modelzoo.nn.training import mean_loss, train
from modelzoo.progress import Progress
from modelzoo.scoring.input_use import input_use
from modelzoo.specs import TrainingFacts, TrainingSpec
from modelzoo.stored import dialogues_of
from modelzoo.text.sentences import is_long
from modelzoo.workflows import artifacts
from modelzoo.workflows.sources import located

MODEL, FACTS = "model", "facts.json"


def run(attempt: Attempt) -> None:
    corpus, row = still_there(attempt.job.corpus, "corpus"), still_there(attempt.job.model, "model")
    if row.ready:
        attempt.log(f"Another job has trained {row.name}, which stays as it is.")
        with attempt.finishing():
            return
    # It outlives this attempt, so that a stop during the scoring costs no training.
    trained, device = attempt.job.folder / "trained", join_processes()
    if not (trained / MODEL).exists():
        train_into(trained, attempt, corpus, row.asked, device)
    if not is_leading():
        return
    give_back_freed()
    facts = TrainingFacts(**json.loads((trained / FACTS).read_text(encoding="utf-8")))
    row.ready, row.facts = True, asdict(with_scores(facts, trained / MODEL, attempt, corpus, row.asked, device))
    with attempt.finishing():
        artifacts.move_into_place(trained / MODEL, row.folder)
        row.save()


def is_leading() -> bool:
    """Of several processes, one reports and saves."""
    return rank_and_size()[0] == 0


def examples_to_learn(corpus: Corpus, spec: TrainingSpec) -> tuple[list[Example], list[Example]]:
    """To train on, and to choose the best step by."""
    recipe = spec.recipe
    training, valid = (
        list(examples(dialogues_of(corpus, "train"))),
        sample_examples(dialogues_of(corpus, "valid"), None),
    )
    if recipe.long_targets:
        training, valid = ([one for one in some if is_long(one.target.text)] for some in (training, valid))
        if not training:
            raise InputError(
                f"The {recipe.name} recipe learns from replies of two or more sentences, and {corpus.name} has none "
                "in its train split. Choose another recipe."
            )
    return training, valid[: recipe.valid_examples]


def train_into(folder: Path, attempt: Attempt, corpus: Corpus, spec: TrainingSpec, device: torch.device) -> None:
    started, progress = time.monotonic(), attempt if is_leading() else Progress()
    recipe, seed, precision = spec.recipe, spec.seed, resolve_precision(spec.precision, device)
    progress.stage("Reading the corpus")
    training, valid = examples_to_learn(corpus, spec)
    progress.stage(f"Loading {spec.base_model}")
    checkpoint = Checkpoint.from_base(located(spec.base_model), spec.setting, recipe.caps, seed, light=recipe.light)
    checkpoint.model.to(device)
    progress.log(f"Training on {len(training):,} examples, on {device.type} in {precision}.")
    resume_file = attempt.job.folder / "resume.pt"
    history = train(
        checkpoint, training, valid, recipe, seed=seed, precision=precision, progress=progress, resume_file=resume_file
    )
    if not is_leading():
        return

    attempt.stage("Saving")
    draft = attempt.folder / "trained"
    checkpoint.save(draft / MODEL)
    facts = TrainingFacts(
        steps=history.step,
        best_step=history.best_step,
        valid_loss=history.best_loss,
        test_loss=None,
        examples={"train": len(training), "valid": len(valid)},
        curve=history.curve,
        device=device.type,
        precision=precision,
        parameters=sum(parameter.numel() for parameter in checkpoint.model.parameters()),
        bytes=artifacts.folder_bytes(draft / MODEL),
        seconds=time.monotonic() - started,
    )
    (draft / FACTS).write_text(json.dumps(asdict(facts)), encoding="utf-8")
    artifacts.flush_to_disk(draft)
    with attempt.writing():
        artifacts.move_into_place(draft, folder)
    resume_file.unlink(missing_ok=True)


def with_scores(
    facts: TrainingFacts, folder: Path, attempt: Attempt, corpus: Corpus, spec: TrainingSpec, device: torch.device
) -> TrainingFacts:
    """Of the model as it was saved."""
    started = time.monotonic()
    attempt.stage("Scoring the test split")
    checkpoint = Checkpoint.load(folder).for_replies(device, resolve_precision(spec.precision, device))
    test = sample_examples(dialogues_of(corpus, "test"), spec.recipe.test_examples)
    loss = mean_loss(checkpoint, test) if test else None
    if test:
        attempt.log(f"Test loss {loss:.3f} on {len(test):,} examples, with the weights of step {facts.best_step}.")
    return replace(
        facts,
        test_loss=loss,
        examples=facts.examples | {"test": len(test)},
        input_use=input_use(swap_inputs(checkpoint, test[: spec.recipe.swap_examples], attempt)),
        seconds=facts.seconds + time.monotonic() - started,
    )
