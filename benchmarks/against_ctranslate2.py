"""BART generation on a CPU, in replies a second, against CTranslate2."""

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Any

import ctranslate2
import torch
from transformers import BartTokenizer

from benchmarks import stock
from benchmarks.generation import STOCK_BATCH
from benchmarks.racing import Way, heading, race
from benchmarks.workload import LENGTHS, make_examples, make_model, our_replies, with_replies_of
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.inference import prepare
from modelzoo.nn.linearize import Encoded

CPU = torch.device("cpu")
BATCH = 8  # it pads its batches too, and this is its better size of 8 and 32


def translate(translator: Any, names: list[str], examples: Sequence[Encoded]) -> None:
    sources, tokens = [[names[token] for token in one.inputs["main"]] for one in examples], len(examples[0].target)
    length = {"min_decoding_length": tokens, "max_decoding_length": tokens}
    translator.translate_batch(sources, beam_size=1, no_repeat_ngram_size=3, max_batch_size=BATCH, **length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=32, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    options, model = parser.parse_args(), make_model("B").eval().cpu()
    # CTranslate2 takes one length for a batch, so every reply has the median length.
    rounds = [
        with_replies_of(LENGTHS["target"][0], make_examples(options.examples, "B", n)) for n in range(options.rounds)
    ]
    names = ["<s>", "<pad>", "</s>", "<unk>", *(f"w{n}" for n in range(model.bart.config.vocab_size - 5)), "<mask>"]
    with tempfile.TemporaryDirectory() as folder:
        model.bart.config.normalize_before = False
        model.bart.save_pretrained(folder)
        BartTokenizer(vocab={name: n for n, name in enumerate(names)}, merges=[]).save_pretrained(folder)
        converted = ctranslate2.converters.TransformersConverter(folder).convert(f"{folder}/converted")
        translator = ctranslate2.Translator(converted, compute_type="int8", intra_threads=torch.get_num_threads())
    ways: dict[str, Way] = {"CTranslate2, int8": partial(translate, translator, names)}
    for precision in dict.fromkeys(["fp32", resolve_precision("auto", CPU)]):
        ways[f"ours, {precision}"] = partial(our_replies, prepare(make_model("B"), CPU, precision))
    ways["stock, fp32"] = partial(stock.replies, model, size=STOCK_BATCH["cpu"])
    print(heading("B", rounds[0]))
    race(ways, rounds, warming=with_replies_of(4, rounds[0][:2]))
