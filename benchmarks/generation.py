"""G5 generation, in replies a second, against the textbook form."""

import argparse
import statistics
from functools import partial

import torch

from benchmarks.workload import device_name, make_examples, make_model, our_replies, padded_states, rate, report
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.inference import prepare
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog, run_stock_encoders


@torch.no_grad()
def textbook_replies(model: GroundHog, examples: list[Encoded], tokens: int) -> None:
    for example in examples:
        states, mask = padded_states(model, [example])
        length = {"min_new_tokens": tokens, "max_new_tokens": tokens}
        model.bart.generate(encoder_outputs=states, attention_mask=mask, num_beams=1, no_repeat_ngram_size=3, **length)


def textbook(model: GroundHog, rounds: list[list[Encoded]], tokens: int) -> list[float]:
    textbook_replies(model.eval(), rounds[0][:1], 2)
    return [rate(len(examples), partial(textbook_replies, model, examples, tokens)) for examples in rounds]


def ours(model: GroundHog, rounds: list[list[Encoded]], precision: str) -> list[float]:
    prepare(model, model.device, precision)
    our_replies(model, rounds[0][:4], [4] * 4)
    rates = []
    for examples in rounds:
        lengths = [len(example.target) for example in examples]
        rates.append(rate(len(examples), partial(our_replies, model, examples, lengths)))
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=64)
    parser.add_argument("--baseline-replies", type=int, default=3, help="each padded, and of the mean length")
    parser.add_argument("--rounds", type=int, default=1, help="each on new examples; the median is reported")
    parser.add_argument("--stock", action="store_true", help="also times our loop with BART's own encoders")
    options = parser.parse_args()
    rounds = [make_examples(options.replies, "G5", seed) for seed in range(options.rounds)]
    input_tokens = statistics.fmean(example.size for example in rounds[0])
    reply_tokens = round(statistics.fmean(len(example.target) for example in rounds[0]))
    print(f"{device_name()}, {input_tokens:,.0f} input and {reply_tokens} reply tokens an example")
    baseline = textbook(make_model("G5"), [examples[: options.baseline_replies] for examples in rounds], reply_tokens)
    report("textbook", baseline, "replies")
    for precision in dict.fromkeys([resolve_precision("auto", best_device()), "fp32"]):
        report(f"ours, {precision}", ours(make_model("G5"), rounds, precision), "replies", baseline)
        if options.stock:
            rates = ours(make_model("G5", run_stock_encoders), rounds, precision)
            report(f"stock encoders, {precision}", rates, "replies", baseline)
