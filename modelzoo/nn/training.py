"""The training loop."""

import math
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch

from groundhog_common.errors import InputError
from groundhog_common.sampling import draw
from modelzoo.dialogue import Example
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.hardware import Shrinking, autocast
from modelzoo.nn.memory import micro_batch_that_fits
from modelzoo.nn.options import Recipe
from modelzoo.nn.resume import History, TrainingState
from modelzoo.nn.stepping import Stepper, rank_and_size
from modelzoo.progress import Progress

CURVE_POINTS = 200
SCORING_BATCH = 16
MEMORY_PROBE = 200  # examples, of which the largest is planned for
SAVE_SECONDS = 300.0


def train(
    checkpoint: Checkpoint,
    examples: Sequence[Example],
    valid: Sequence[Example],
    recipe: Recipe,
    *,
    seed: int = 0,
    precision: str = "fp32",
    progress: Progress | None = None,
    resume_file: Path | None = None,
    save_seconds: float = SAVE_SECONDS,
) -> History:
    """Trains in place, and leaves the model with the weights that had the lowest validation loss."""
    progress = progress or Progress()
    model = checkpoint.model
    steps = recipe.steps or recipe.epochs * math.ceil(len(examples) / recipe.batch_size)
    validation_steps = {math.ceil(steps * part / recipe.validations) for part in range(1, recipe.validations + 1)}
    rank, processes = rank_and_size()
    probe = [checkpoint.linearize(example) for example in next(batches(examples, MEMORY_PROBE, seed=0))]
    micro_batch = micro_batch_that_fits(model, probe, recipe.batch_size, processes)
    if micro_batch < recipe.batch_size:
        progress.log(f"To fit in memory, each batch is worked through {micro_batch} at a time.")
    stepper = Stepper(model, micro_batch, precision, progress)
    state = TrainingState(model, stepper.optimizer)
    if resume_file and resume_file.exists():
        state.load(resume_file)
        progress.log(f"Resuming after step {state.history.step:,}.")
    history, saved_at = state.history, time.monotonic()

    progress.stage("Training", steps, history.step)
    for chosen in islice(batches(examples, recipe.batch_size, seed), history.step, steps):
        history.step += 1
        torch.manual_seed(draw(seed, history.step, rank))
        batch = [checkpoint.linearize(example) for example in chosen]
        history.recent.append(stepper.step(batch, learning_rate(recipe, history.step, steps)))
        if not math.isfinite(history.recent[-1]):
            raise InputError(f"The loss is not finite at step {history.step}. Try another seed, or fp32.")
        if len(history.recent) >= steps / CURVE_POINTS:
            history.curve["train"].append([history.step, statistics.fmean(history.recent)])
            history.recent.clear()
        if valid and history.step in validation_steps:
            valid_loss = mean_loss(checkpoint, valid, precision)
            history.curve["valid"].append([history.step, valid_loss])
            progress.log(f"Step {history.step:,} of {steps:,}: validation loss {valid_loss:.3f}")
            if history.best_loss is None or valid_loss < history.best_loss:
                history.best_step, history.best_loss = history.step, valid_loss
                if history.step < steps:
                    state.keep_as_best()
        if resume_file and rank == 0 and history.step < steps and time.monotonic() - saved_at >= save_seconds:
            state.save(resume_file)
            saved_at = time.monotonic()
        progress.curve(history.curve)
        progress.advance()

    history.best_step = history.best_step or steps
    if history.best_step < steps:
        state.return_to_best()
    return history


def batches(examples: Sequence[Example], size: int, seed: int) -> Iterator[list[Example]]:
    """Epoch after epoch, in an order that depends on the seed alone: the same for every setting."""
    generator = random.Random(seed)
    while True:
        order = generator.sample(examples, len(examples))
        yield from (order[start : start + size] for start in range(0, len(order), size))


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """Rises over the warm-up, then falls in a straight line."""
    warmup = round(recipe.warmup_share * steps)
    share = step / warmup if step <= warmup else (steps - step + 1) / (steps - warmup)
    return recipe.learning_rate * share


@torch.no_grad()
def mean_loss(checkpoint: Checkpoint, examples: Sequence[Example], precision: str = "fp32") -> float:
    """Cross-entropy per target token."""
    model = checkpoint.model.eval()
    encoded = sorted(map(checkpoint.linearize, examples), key=lambda example: example.size)

    def summed(size: int) -> float:
        return sum(model(encoded[start : start + size]).item() for start in range(0, len(encoded), size))

    with autocast(precision, model.device):
        total = Shrinking(SCORING_BATCH, Progress()).run(summed)
    return total / sum(len(example.target) for example in encoded)
