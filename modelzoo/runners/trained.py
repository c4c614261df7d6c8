"""Loads a model that was trained here."""

import torch

from modelzoo.models import TrainedModel
from modelzoo.nn import memory
from modelzoo.nn.checkpoint import Checkpoint


def check_fits(row: TrainedModel, device: torch.device) -> None:
    memory.check_loadable(row.name, row.trained.parameters * memory.FLOAT_BYTES, device)


def load_for_replies(row: TrainedModel, device: torch.device, precision: str) -> Checkpoint:
    check_fits(row, device)
    return Checkpoint.load(row.folder).for_replies(device, precision)
