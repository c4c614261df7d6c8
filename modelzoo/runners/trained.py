"""Loads a model that was trained here."""

import torch

from modelzoo.models import TrainedModel
from modelzoo.nn import memory
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.devices import CPU


def check_fits(row: TrainedModel, device: torch.device) -> None:
    """It is read into the machine's memory first."""
    needed = row.trained.parameters * memory.FLOAT_BYTES + memory.WORKING_BYTES
    for place in {CPU, device}:
        memory.check_fits(f"Loading {row.name}", needed, place, "use a larger machine")


def load_for_replies(row: TrainedModel, device: torch.device, precision: str) -> Checkpoint:
    check_fits(row, device)
    return Checkpoint.load(row.folder).for_replies(device, precision)
