import time
from dataclasses import asdict

from modelzoo.dialogue import examples, sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import best_device, resolve_precision
from modelzoo.nn.stepping import join_processes
from modelzoo.nn.training import mean_loss, train
from modelzoo.progress import Progress
from modelzoo.specs import TrainingFacts
from modelzoo.stored import dialogues_of
from modelzoo.workflows import artifacts
from modelzoo.workflows.sources import located


def run(attempt: Attempt) -> None:
    started = time.monotonic()
    corpus, row = still_there(attempt.job.corpus, "corpus"), still_there(attempt.job.model, "model")
    if row.ready:
        attempt.log(f"Another job has trained {row.name}, which stays as it is.")
        with attempt.finishing():
            return
    spec = row.asked
    recipe, seed = spec.recipe, spec.seed
    device = best_device()
    precision = resolve_precision(spec.precision, device)

    leading = join_processes(device)
    progress = attempt if leading else Progress()

    progress.stage(f"Loading {spec.base_model}")
    checkpoint = Checkpoint.from_base(located(spec.base_model), spec.setting, recipe.caps, seed)
    checkpoint.model.to(device)
    training = list(examples(dialogues_of(corpus, "train")))
    valid = sample_examples(dialogues_of(corpus, "valid"), recipe.valid_examples)
    progress.log(f"Training on {len(training):,} examples, on {device.type} in {precision}.")
    history = train(
        checkpoint,
        training,
        valid,
        recipe,
        seed=seed,
        precision=precision,
        progress=progress,
        resume_file=attempt.job.folder / "resume.pt",
    )
    if not leading:
        return

    attempt.stage("Scoring the test split")
    test = sample_examples(dialogues_of(corpus, "test"), recipe.test_examples)
    test_loss = mean_loss(checkpoint, test, precision) if test else None
    if test:
        attempt.log(
            f"Test loss {test_loss:.3f} on {len(test):,} examples, with the weights of step {history.best_step}."
        )

    attempt.stage("Saving")
    draft = attempt.folder / "model"
    checkpoint.save(draft)
    artifacts.flush_to_disk(draft)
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
        parameters=sum(parameter.numel() for parameter in checkpoint.model.parameters()),
        bytes=artifacts.folder_bytes(draft),
        seconds=time.monotonic() - started,
    )
    row.facts = asdict(facts)
    with attempt.finishing():
        artifacts.move_into_place(draft, row.folder)
        row.save()
