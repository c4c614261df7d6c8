"""A model of bart-base's size with random weights, and inputs as long as the paper's. Needs no download."""

import gc
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from scipy.special import ndtri
from torch import Tensor
from transformers import BartConfig, BartForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from modelzoo.nn.decoding import Choose, chooser, decode
from modelzoo.nn.devices import best_device
from modelzoo.nn.fast.packed import run_packed_encoders
from modelzoo.nn.generation import BATCH_SIZE, in_batches
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.markers import MARKERS
from modelzoo.nn.model import FUSED_VECTORS, GroundHog, RunEncoders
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


def make_model(setting: str, run_encoders: RunEncoders = run_packed_encoders) -> GroundHog:
    sizes = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}
    shape = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
    rates = {"dropout": 0.1, "attention_dropout": 0.1, "activation_dropout": 0.1}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=WORDS + len(MARKERS), d_model=768, forced_eos_token_id=None, **shape, **rates)
    return GroundHog(BartForConditionalGeneration(config), SETTINGS[setting], CAPS, run_encoders).to(best_device())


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


def padded_states(model: GroundHog, batch: list[Encoded]) -> tuple[BaseModelOutput, Tensor]:
    """The textbook form: stock encoders over inputs padded to their caps, and a Conv1d over all positions."""
    states, masks = {}, {}
    for name, encoder in {"main": model.bart.get_encoder(), **dict(model.encoders.items())}.items():
        cap = getattr(model.caps, name)
        ids = torch.tensor(
            [[*e.inputs[name], *[PAD] * (cap - len(e.inputs[name]))] for e in batch], device=model.device
        )
        masks[name] = (ids != PAD).long()
        states[name] = encoder(input_ids=ids, attention_mask=masks[name]).last_hidden_state
    assert model.fusion is not None
    fused = model.fusion.convolution(torch.cat([states[name] for name in model.encoders], dim=1))
    mask = torch.cat([masks["main"], masks["main"].new_ones(len(batch), FUSED_VECTORS)], dim=1)
    return BaseModelOutput(last_hidden_state=torch.cat([states["main"], fused], dim=1)), mask


def our_replies(model: GroundHog, examples: list[Encoded], lengths: list[int]) -> list[list[int]]:
    """The product's own path. Random weights never stop by themselves, so each reply is ended at its length."""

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
            ending_at([lengths[p] for p in places]),
            CAPS.target,
        )

    return in_batches(examples, reply, BATCH_SIZE, Progress())


def rate(count: int, work: Callable[[], object]) -> float:
    """Units a second."""
    wait = torch.accelerator.synchronize if best_device().type != "cpu" else lambda: None
    wait()
    started = time.perf_counter()
    work()
    wait()
    return count / (time.perf_counter() - started)


def device_name() -> str:
    device = best_device()
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def report(name: str, rates: list[float], unit: str, baseline: list[float] | None = None) -> None:
    """The median of the rounds, and the GPU memory that they took."""
    median = statistics.median(rates)
    parts = [f"{name}: {median:.3f} {unit}/s"]
    if len(rates) > 1:
        parts.append(f"rounds from {min(rates):.3f} to {max(rates):.3f}")
    if baseline:
        parts.append(f"{median / statistics.median(baseline):.1f}x")
    if best_device().type == "cuda":
        parts.append(f"peak {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
        gc.collect()
        torch.cuda.reset_peak_memory_stats()
    print(", ".join(parts), flush=True)
