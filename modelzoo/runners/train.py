import gc
import time
from dataclasses import asdict
from pathlib import Path

import torch

from groundhog_common.errors import InputError
from modelzoo.dialogue import Example, examples, sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.models import Corpus
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.resume import History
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


def run(attempt: Attempt) -> None:
    started = time.monotonic()
    corpus, row = still_there(attempt.job.corpus, "corpus"), still_there(attempt.job.model, "model")
    if row.ready:
        attempt.log(f"Another job has trained {row.name}, which stays as it is.")
        with attempt.finishing():
            return
    spec, draft = row.asked, attempt.folder / "model"
    device = join_processes()
    precision = resolve_precision(spec.precision, device)
    attempt.stage("Reading the corpus")
    training, valid = examples_to_learn(corpus, spec)
    history = train_and_save(attempt, spec, training, valid, device, precision, draft)
    if not is_leading():
        return

    # The figures are those of the model as it was saved.
    gc.collect()
    attempt.stage("Scoring the test split")
    checkpoint = Checkpoint.load(draft)
    parameters = sum(parameter.numel() for parameter in checkpoint.model.parameters())
    checkpoint.for_replies(device, precision)
    test = sample_examples(dialogues_of(corpus, "test"), spec.recipe.test_examples)
    test_loss = mean_loss(checkpoint, test) if test else None
    if test:
        attempt.log(
            f"Test loss {test_loss:.3f} on {len(test):,} examples, with the weights of step {history.best_step}."
        )
    use = input_use(swap_inputs(checkpoint, test[: spec.recipe.swap_examples], attempt))

    row.ready = True
    facts = TrainingFacts(
        steps=history.step,
        best_step=history.best_step,
        valid_loss=history.best_loss,
        test_loss=test_loss,
        examples={"train": len(training), "valid": len(valid), "test": len(test)},
        curve=history.curve,
        device=device.type,
        precision=precision,
        parameters=parameters,
        bytes=artifacts.folder_bytes(draft),
        seconds=time.monotonic() - started,
        input_use=use,
    )
    row.facts = asdict(facts)
    with attempt.finishing():
        artifacts.move_into_place(draft, row.folder)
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


def train_and_save(
    attempt: Attempt,
    spec: TrainingSpec,
    training: list[Example],
    valid: list[Example],
    device: torch.device,
    precision: str,
    folder: Path,
) -> History:
    progress, recipe = attempt if is_leading() else Progress(), spec.recipe
    progress.stage(f"Loading {spec.base_model}")
    checkpoint = Checkpoint.from_base(
        located(spec.base_model), spec.setting, recipe.caps, spec.seed, light=recipe.light
    )
    checkpoint.model.to(device)
    progress.log(f"Training on {len(training):,} examples, on {device.type} in {precision}.")
    history = train(
        checkpoint,
        training,
        valid,
        recipe,
        seed=spec.seed,
        precision=precision,
        progress=progress,
        resume_file=attempt.job.folder / "resume.pt",
    )
    if is_leading():
        attempt.stage("Saving")
        checkpoint.save(folder)
        artifacts.flush_to_disk(folder)
    return history
