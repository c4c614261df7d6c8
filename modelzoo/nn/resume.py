"""What training needs to go on after a kill."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from modelzoo.nn.model import GroundHog


@dataclass
class History:
    step: int = 0
    best_step: int = 0
    best_loss: float | None = None
    curve: dict[str, list[list[float]]] = field(default_factory=lambda: {"train": [], "valid": []})
    recent: list[float] = field(default_factory=list)  # losses since the curve's last point


@dataclass
class TrainingState:
    """Batches and dropout follow from the seed and the step, so no generator's state is kept."""

    model: GroundHog
    optimizer: torch.optim.Optimizer
    history: History = field(default_factory=History)
    best_weights: list[Tensor] = field(default_factory=list)

    def keep_as_best(self) -> None:
        self.best_weights.clear()  # first, or there would be two copies
        self.best_weights += [parameter.detach().to("cpu", copy=True) for parameter in self.model.trained_parameters()]

    @torch.no_grad()
    def return_to_best(self) -> None:
        for parameter, best in zip(self.model.trained_parameters(), self.best_weights, strict=True):
            parameter.copy_(best)

    def save(self, file: Path) -> None:
        state = {
            "model": {name: value.detach() for name, value in self.model.named_parameters() if value.requires_grad},
            "optimizer": self.optimizer.state_dict(),
            "history": asdict(self.history),
            "best": self.best_weights,
        }
        draft = file.with_suffix(f".{os.getpid()}.part")
        try:
            with draft.open("wb") as stream:
                torch.save(state, stream)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def load(self, file: Path) -> None:
        state = torch.load(file, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"], strict=False)  # what is frozen is as the base model has it
        self.optimizer.load_state_dict(state["optimizer"])
        self.history, self.best_weights = History(**state["history"]), state["best"]
