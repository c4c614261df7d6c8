"""G5 generation, in replies a second, against the textbook form."""

import argparse
import statistics

import torch

from benchmarks.workload import make_examples, make_model, our_replies, padded_states, rate
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.inference import prepare
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog


@torch.no_grad()
def textbook(model: GroundHog, examples: list[Encoded], tokens: int) -> None:
    for example in examples:
        states, mask = padded_states(model, [example])
        length = {"min_new_tokens": tokens, "max_new_tokens": tokens}
        model.bart.generate(encoder_outputs=states, attention_mask=mask, num_beams=1, no_repeat_ngram_size=3, **length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=64)
    parser.add_argument("--baseline-replies", type=int, default=3, help="each padded, and of the mean length")
    options = parser.parse_args()
    model, examples = make_model("G5").eval(), make_examples(options.replies, "G5")
    lengths = [len(example.target) for example in examples]
    mean = round(statistics.fmean(lengths))
    print(
        f"{model.device}, {sum(e.size for e in examples) / len(examples):,.0f} input and {mean} reply tokens an example"
    )
    textbook(model, examples[:1], 2)
    baseline = rate(options.baseline_replies, lambda: textbook(model, examples[: options.baseline_replies], mean))
    print(f"textbook: {baseline:.3f} replies/s")
    for precision in dict.fromkeys(["fp32", resolve_precision("auto", model.device)]):
        ours = prepare(make_model("G5"), model.device, precision)
        our_replies(ours, examples[:4], [4] * 4)
        speed = rate(len(examples), lambda ours=ours: our_replies(ours, examples, lengths))  # type: ignore[misc]
        print(f"ours, {precision}: {speed:.3f} replies/s, {speed / baseline:.1f}x")
