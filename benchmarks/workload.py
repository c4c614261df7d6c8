"""A model of bart-base's size with random weights, and inputs as long as the paper's. Needs no download."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import ndtri
from torch import Tensor
from transformers import BartConfig, BartForConditionalGeneration

from modelzoo.nn.decoding import Choose, chooser, decode
from modelzoo.nn.devices import best_device
from modelzoo.nn.fast.packed import run_packed_encoders
from modelzoo.nn.generation import BATCH_SIZE, in_batches
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.markers import MARKERS
from modelzoo.nn.model import GroundHog
from modelzoo.nn.options import SETTINGS, Caps, Decoding
from modelzoo.progress import Progress

START, PAD, END, WORDS = 0, 1, 2, 50_265
CAPS = Caps()
# Median and 95th percentile, in tokens.
LENGTHS = {
    "history": (139, 597),
    "title": (26, 63),
    "grounding": (2, 841),
    "discourse": (13, 33),
    "history_amr": (258, 1016),
    "addressee_amr": (67, 271),
    "target": (25, 134),
}


def make_model(setting: str) -> GroundHog:
    sizes = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}
    shape = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
    rates = {"dropout": 0.1, "attention_dropout": 0.1, "activation_dropout": 0.1}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=WORDS + len(MARKERS), d_model=768, forced_eos_token_id=None, **shape, **rates)
    return GroundHog(BartForConditionalGeneration(config), SETTINGS[setting], CAPS, run_packed_encoders).to(
        best_device()
    )


def make_examples(count: int, setting: str, seed: int = 0) -> list[Encoded]:
    """Each input's lengths are even quantiles of a capped log-normal, shuffled. No text repeats, but an empty one."""
    generator, quantiles = np.random.default_rng(seed), ndtri((np.arange(count) + 0.5) / count)
    lengths = {
        name: generator.permutation(np.clip(median * (high / median) ** (quantiles / 1.645), 2, getattr(CAPS, name)))
        for name, (median, high) in LENGTHS.items()
    }
    examples = []
    for n in range(count):
        ids = {
            name: (START, *generator.integers(4, WORDS, round(drawn[n]) - 2).tolist(), END)
            for name, drawn in lengths.items()
        }
        main = (*ids["history"], *ids["title"][1:], *ids["grounding"][1:])[: CAPS.main]
        examples.append(
            Encoded({"main": main} | {name: ids[name] for name in SETTINGS[setting].supplementary}, ids["target"])
        )
    return examples


def with_replies_of(tokens: int, examples: Sequence[Encoded]) -> list[Encoded]:
    return [Encoded(example.inputs, (START,) * tokens) for example in examples]


def our_replies(model: GroundHog, examples: Sequence[Encoded]) -> list[list[int]]:
    """The product's own path. Random weights never stop by themselves, so each reply ends where its target does."""

    def ending_at(wanted: list[int]) -> Choose:
        greedy = chooser(Decoding(), [START, PAD, END], [])

        def choose(scores: Tensor, rows: list[int], written: list[list[int]]) -> Tensor:
            last = torch.tensor([len(written[row]) >= wanted[row] for row in rows], device=scores.device)
            return greedy(scores, rows, written).masked_fill(last, END)

        return choose

    def reply(places: list[int]) -> list[list[int]]:
        return decode(
            model.bart,
            model.encode([examples[p] for p in places]),
            ending_at([len(examples[p].target) for p in places]),
            CAPS.target,
        )

    return in_batches(examples, reply, BATCH_SIZE, Progress())
