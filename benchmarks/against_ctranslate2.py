"""BART generation, in replies a second, against CTranslate2."""

import argparse
import tempfile
from functools import partial

import ctranslate2
import torch
from transformers import BartTokenizer

from benchmarks.workload import LENGTHS, make_examples, make_model, our_replies, rate
from modelzoo.nn.generation import BATCH_SIZE
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.inference import prepare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=64)
    options = parser.parse_args()
    model, examples = make_model("B").eval(), make_examples(options.replies, "B")
    # CTranslate2 takes one length for a batch, so every reply has the median length.
    tokens, device = LENGTHS["target"][0], model.device
    names = ["<s>", "<pad>", "</s>", "<unk>", *(f"w{n}" for n in range(model.bart.config.vocab_size - 5)), "<mask>"]
    sources = [[names[token] for token in example.inputs["main"]] for example in examples]
    with tempfile.TemporaryDirectory() as folder:
        model.bart.config.normalize_before = False
        model.bart.save_pretrained(folder)
        BartTokenizer(vocab={name: n for n, name in enumerate(names)}, merges=[]).save_pretrained(folder)
        converted = ctranslate2.converters.TransformersConverter(folder).convert(f"{folder}/converted")
        for kind in ("float32", "int8"):
            translator = ctranslate2.Translator(
                converted, device.type, compute_type=kind, intra_threads=torch.get_num_threads()
            )
            length = {"min_decoding_length": tokens, "max_decoding_length": tokens}
            translate = partial(translator.translate_batch, beam_size=1, no_repeat_ngram_size=3, **length)
            translate(sources[:2])
            # It pads its encoder's batches too, so it gets its better of two batch sizes.
            speed = max(rate(len(sources), partial(translate, sources, max_batch_size=n)) for n in (8, BATCH_SIZE))
            print(f"CTranslate2, {kind}: {speed:.2f} replies/s")
    for precision in dict.fromkeys(["fp32", resolve_precision("auto", device)]):
        ours = prepare(make_model("B"), device, precision)
        our_replies(ours, examples[:4], [4] * 4)
        speed = rate(len(examples), partial(our_replies, ours, examples, [tokens] * len(examples)))
        print(f"ours, {precision}: {speed:.2f} replies/s")
