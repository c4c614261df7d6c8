"""G5 training, in examples a second, against the textbook form."""

import argparse
from collections.abc import Callable
from functools import partial

import torch

from benchmarks.workload import CAPS, device_name, make_examples, make_model, padded_states, rate, report
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog, run_stock_encoders
from modelzoo.nn.stepping import Stepper
from modelzoo.progress import Progress

Batches = list[list[Encoded]]


def textbook_step(model: GroundHog, optimizer: torch.optim.Optimizer, batch: list[Encoded]) -> None:
    states, mask = padded_states(model.train(), batch)
    labels = torch.tensor([[*e.target, *[-100] * (CAPS.target - len(e.target))] for e in batch], device=model.device)
    model.bart(encoder_outputs=states, attention_mask=mask, labels=labels).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()


def timed(step: Callable[[list[Encoded]], object], rounds: list[Batches]) -> list[float]:
    def train_on(batches: Batches) -> None:
        for batch in batches:
            step(batch)

    step(max(rounds[0], key=lambda batch: sum(example.size for example in batch)))  # takes the memory
    return [rate(sum(map(len, batches)), partial(train_on, batches)) for batches in rounds]


def ours(model: GroundHog, rounds: list[Batches], precision: str) -> list[float]:
    stepper = Stepper(model, len(rounds[0][0]), precision, Progress())
    return timed(partial(stepper.step, learning_rate=2e-5), rounds)


def textbook(model: GroundHog, rounds: list[Batches]) -> list[float]:
    return timed(partial(textbook_step, model, torch.optim.AdamW(model.parameters(), 2e-5)), rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch-size", type=int, default=2, help="for both; the paper's is 2")
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--baseline-steps", type=int, default=1, help="padded steps all take the same time")
    parser.add_argument("--rounds", type=int, default=1, help="each on new examples; the median is reported")
    parser.add_argument("--stock", action="store_true", help="also times our loop with BART's own encoders")
    options = parser.parse_args()
    size, rounds = options.batch_size, []
    for seed in range(options.rounds):
        examples = make_examples(size * options.steps, "G5", seed)
        rounds.append([examples[start : start + size] for start in range(0, len(examples), size)])
    tokens = sum(example.size for example in examples) / len(examples)
    print(f"{device_name()}, batch {size}, {tokens:,.0f} input tokens an example")
    baseline = textbook(make_model("G5"), [batches[: options.baseline_steps] for batches in rounds])
    report("textbook", baseline, "examples")
    for precision in dict.fromkeys([resolve_precision("auto", best_device()), "fp32"]):
        report(f"ours, {precision}", ours(make_model("G5"), rounds, precision), "examples", baseline)
        if options.stock:
            rates = ours(make_model("G5", run_stock_encoders), rounds, precision)
            report(f"stock encoders, {precision}", rates, "examples", baseline)
