"""What a user chooses for a model: its inputs, its recipe and its decoding. Imports no torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from groundhog_common.errors import InputError

SUPPLEMENTARY = ("history", "title", "grounding", "discourse", "history_amr", "addressee_amr")
INPUTS = (*SUPPLEMENTARY, "acts", "sentiment")
# Inputs that are swapped together, to measure their use.
ALL_SUPPLEMENTARY = "all_supplementary"
ALL_INPUTS = "all_inputs"
PRECISIONS = ("auto", "fp32", "bf16")
REPLY_TOKENS = 160  # for a system that has no target cap of its own
MAX_SEED = 2**31 - 1
DEVICE_VARIABLE = "GROUNDHOG_DEVICE"
DEVICES = "auto, cpu, cuda, cuda:N or mps"


def checked_device(device: str | None, called: str = "The device") -> str:
    device = (device or "").strip().lower() or "auto"
    if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]{1,3})?", device):
        raise InputError(f"{called} must be {DEVICES}.")
    return device


@dataclass(frozen=True)
class Setting:
    name: str
    supplementary: tuple[str, ...] = ()
    main_grounding: bool = True
    acts: bool = False
    sentiment: bool = False

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Setting":
        return replace(cls(**saved), supplementary=tuple(saved["supplementary"]))

    @classmethod
    def of(cls, inputs: Sequence[str]) -> "Setting":
        """A user's own choice: an encoder for each input named, and `acts` or `sentiment` within the history."""
        names = {name.strip().replace("-", "_") for name in inputs}
        if unknown := names - set(INPUTS):
            raise InputError(f"There is no input {min(unknown)!r}. Choose from {', '.join(INPUTS)}.")
        chosen = tuple(name for name in SUPPLEMENTARY if name in names)
        return cls("custom", chosen, "grounding" in names, "acts" in names, "sentiment" in names)

    @property
    def layers(self) -> list[str]:
        """The annotation layers that these inputs are made from."""
        needs = {
            "discourse": self.acts or "discourse" in self.supplementary,
            "amr": any(name.endswith("amr") for name in self.supplementary),
            "sentiment": self.sentiment,
        }
        return [layer for layer, needed in needs.items() if needed]


SETTINGS = {
    setting.name: setting
    for setting in (
        Setting("B"),
        Setting("G1", SUPPLEMENTARY[:2], main_grounding=False),
        Setting("G2", SUPPLEMENTARY[:3]),
        Setting("G3", SUPPLEMENTARY[:4], acts=True),
        Setting("G4", SUPPLEMENTARY, acts=True),
        Setting("G5", SUPPLEMENTARY, acts=True, sentiment=True),
    )
}


@dataclass(frozen=True)
class Caps:
    """Most tokens per input. They fix the fusion's offsets, so a checkpoint stores them."""

    main: int = 1024
    history: int = 600
    title: int = 64
    grounding: int = 850
    discourse: int = 40
    history_amr: int = 1024
    addressee_amr: int = 300
    target: int = 160
    turn: int = 160


@dataclass(frozen=True)
class Recipe:
    name: str
    caps: Caps
    batch_size: int
    learning_rate: float
    steps: int | None = None  # where it is given, `epochs` is not used
    epochs: int = 1
    warmup_share: float = 0.0
    validations: int = 5
    valid_examples: int | None = None
    test_examples: int | None = None
    swap_examples: int = 1000  # of the test examples, those on which the use of each input is measured
    light: bool = False  # one frozen encoder for all inputs, and a fusion that starts as a selection
    long_targets: bool = False  # learns from these alone

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Recipe":
        return replace(cls(**saved), caps=Caps(**saved["caps"]))

    def is_asked_like(self, other: "Recipe") -> bool:
        """Work that an earlier version began keeps the recipe of that version."""
        return (self.name, self.steps, self.batch_size) == (other.name, other.steps, other.batch_size)

    def changed(self, steps: int | None = None, batch_size: int | None = None) -> "Recipe":
        if not all(value is None or 1 <= value <= 10_000_000 for value in (steps, batch_size)):
            raise InputError("Steps and the batch size must be from 1 to 10,000,000.")
        return replace(self, steps=steps or self.steps, batch_size=batch_size or self.batch_size)


RECIPES = {
    "quick": Recipe(
        "quick",
        Caps(main=224, history=136, title=24, grounding=80, history_amr=128, addressee_amr=48, target=48, turn=40),
        batch_size=8,
        learning_rate=1e-4,
        steps=40,
        warmup_share=0.1,
        validations=2,
        valid_examples=48,
        test_examples=250,
        swap_examples=40,
        light=True,
    ),
    "laptop": Recipe(
        "laptop",
        Caps(main=208, history=160, title=24, grounding=216, history_amr=128, addressee_amr=48, target=48, turn=40),
        batch_size=8,
        learning_rate=7e-5,
        steps=500,
        warmup_share=0.1,
        validations=4,
        valid_examples=200,
        test_examples=600,
        swap_examples=300,
        light=True,
    ),
    "paper": Recipe("paper", Caps(), batch_size=2, learning_rate=2e-5, epochs=5),
    "authors": Recipe("authors", Caps(), batch_size=8, learning_rate=3e-5, epochs=4, long_targets=True),
}

STRATEGIES = ("greedy", "beam", "sample")


@dataclass(frozen=True)
class Decoding:
    strategy: str = "greedy"
    beams: int = 4
    top_k: int = 50
    temperature: float = 1.0
    no_repeat_ngram: int = 3
    max_tokens: int | None = None  # by default, the model's target cap
    seed: int = 0

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise InputError(f"The decoding strategy must be one of {', '.join(STRATEGIES)}.")
        ranges = {
            "beams": (2, 16),
            "top_k": (1, 10_000),
            "temperature": (0.01, 5),
            "no_repeat_ngram": (0, 10),
            "max_tokens": (3, 1000),
            "seed": (0, MAX_SEED),
        }
        for name, (low, high) in ranges.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high:,}.")
