"""G5 training, in examples a second, against the textbook form."""

import argparse
from functools import partial

import torch

from benchmarks.workload import CAPS, make_examples, make_model, padded_states, rate
from modelzoo.nn.hardware import best_device, resolve_precision
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog
from modelzoo.nn.stepping import Stepper
from modelzoo.progress import Progress


def textbook_step(model: GroundHog, optimizer: torch.optim.Optimizer, batch: list[Encoded]) -> None:
    states, mask = padded_states(model.train(), batch)
    labels = torch.tensor([[*e.target, *[-100] * (CAPS.target - len(e.target))] for e in batch], device=model.device)
    model.bart(encoder_outputs=states, attention_mask=mask, labels=labels).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()


def ours(model: GroundHog, batches: list[list[Encoded]], precision: str) -> float:
    step = partial(Stepper(model, len(batches[0]), precision, Progress()).step, learning_rate=2e-5)
    step(max(batches, key=lambda batch: sum(example.size for example in batch)))  # takes the memory
    return rate(sum(map(len, batches)), lambda: list(map(step, batches)))


def textbook(model: GroundHog, batches: list[list[Encoded]]) -> float:
    step = partial(textbook_step, model, torch.optim.AdamW(model.parameters(), 2e-5))
    step(batches[0])
    return rate(sum(map(len, batches)), lambda: list(map(step, batches)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch-size", type=int, default=2, help="for both; the paper's is 2")
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--baseline-steps", type=int, default=1, help="padded steps all take the same time")
    options = parser.parse_args()
    size = options.batch_size
    examples = make_examples(size * options.steps, "G5")
    batches = [examples[start : start + size] for start in range(0, len(examples), size)]
    print(
        f"{best_device()}, batch {size}, {sum(e.size for e in examples) / len(examples):,.0f} input tokens an example"
    )
    found = {
        precision: ours(make_model("G5"), batches, precision)
        for precision in dict.fromkeys([resolve_precision("auto", best_device()), "fp32"])
    }
    baseline = textbook(make_model("G5"), batches[: options.baseline_steps])
    print(f"textbook: {baseline:.3f} examples/s")
    for precision, speed in found.items():
        print(f"ours, {precision}: {speed:.3f} examples/s, {speed / baseline:.1f}x")
