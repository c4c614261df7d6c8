"""For a model from 0.1.0, whose training did not measure the use of its inputs."""

from modelzoo.dialogue import sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.options import RECIPES
from modelzoo.nn.swapping import swap_inputs
from modelzoo.runners.trained import load_for_replies
from modelzoo.scoring.input_use import input_use
from modelzoo.stored import dialogues_of


def run(attempt: Attempt) -> None:
    corpus, row = still_there(attempt.job.corpus, "corpus"), still_there(attempt.job.model, "model")
    attempt.stage(f"Loading {row.name}")
    device = best_device()
    checkpoint = load_for_replies(row, device, resolve_precision(row.asked.precision, device))
    test = sample_examples(dialogues_of(corpus, "test"), RECIPES[row.asked.recipe.name].swap_examples)
    row.facts["input_use"] = input_use(swap_inputs(checkpoint, test, attempt))
    with attempt.finishing():
        row.save(update_fields=["facts"])
