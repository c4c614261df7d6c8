"""Times several ways to do the same work, in turns, so that a busy moment falls on all alike."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence

import torch

from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.linearize import Encoded

Way = Callable[[Sequence[Encoded]], object]


def options_of(description: str | None, examples: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--settings", nargs="+", default=["B", "G5"])
    parser.add_argument("--examples", type=int, default=examples, help="in each round")
    parser.add_argument("--rounds", type=int, default=3, help="each on new examples")
    parser.add_argument("--precision", default=resolve_precision("auto", best_device()), choices=["fp32", "bf16"])
    parser.add_argument(
        "--authors", action="store_true", help="also times G5 in fp32, with inputs padded to their caps"
    )
    return parser.parse_args()


def heading(model: str, examples: Sequence[Encoded]) -> str:
    device = best_device()
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else torch.backends.cpu.get_cpu_capability()
    inputs, targets = (
        statistics.fmean(sizes) for sizes in zip(*((e.size, len(e.target)) for e in examples), strict=True)
    )
    return f"{model} on {where}: {inputs:,.0f} input and {targets:.0f} reply tokens an example"


def rate(way: Way, examples: Sequence[Encoded]) -> float:
    """Examples a second."""
    wait = torch.accelerator.synchronize if best_device().type != "cpu" else lambda: None
    wait()
    started = time.perf_counter()
    way(examples)
    wait()
    return len(examples) / (time.perf_counter() - started)


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def race(ways: dict[str, Way], rounds: Sequence[Sequence[Encoded]], warming: Sequence[Encoded]) -> None:
    """Prints each way's median rate and its range, and the same of its ratio to the first way in the same round."""
    for way in ways.values():
        way(warming)
    by_round = [[rate(way, examples) for way in ways.values()] for examples in rounds]
    for place, name in enumerate(ways):
        ratios = f", {spread([rates[place] / rates[0] for rates in by_round])} times the first" if place else ""
        print(f"  {name}: {spread([rates[place] for rates in by_round])} a second{ratios}", flush=True)
