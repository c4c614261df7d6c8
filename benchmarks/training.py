"""Training at the paper's batch of 2, in examples a second, against stock transformers in the same precision."""

from collections.abc import Callable, Sequence
from functools import partial

from benchmarks import stock
from benchmarks.racing import Way, heading, options_of, race
from benchmarks.workload import make_examples, make_model
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.stepping import Stepper
from modelzoo.progress import Progress

BATCH = 2


def in_batches(step: Callable[[Sequence[Encoded]], object]) -> Way:
    return lambda examples: [step(examples[start : start + BATCH]) for start in range(0, len(examples), BATCH)]


def main() -> None:
    options = options_of(__doc__, examples=6)
    for setting in options.settings:
        rounds = [make_examples(options.examples, setting, seed) for seed in range(options.rounds)]
        print(heading(f"{setting} in {options.precision}", rounds[0]))
        ours = Stepper(make_model(setting), BATCH, options.precision, Progress())
        ways = {
            "stock": in_batches(stock.Trainer(make_model(setting), options.precision).step),
            "ours": in_batches(partial(ours.step, learning_rate=2e-5)),
        }
        largest = sorted(rounds[0], key=lambda example: example.size)[-BATCH:]  # they take the memory
        race(ways, rounds, warming=largest)
        del ours, ways
    if options.authors:  # padded steps all take the same time, so one is a round
        batch, trainer = make_examples(BATCH, "G5"), stock.Trainer(make_model("G5"), "fp32", to_caps=True)
        race({"G5 in the authors' form": trainer.step}, [batch] * options.rounds, warming=batch[:1])
