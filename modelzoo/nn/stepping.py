"""One optimizer step, in micro-batches and over any number of processes."""

import os
from collections.abc import Sequence

import torch
from torch import distributed

from groundhog_common.errors import InputError
from modelzoo.nn.devices import asked_device, best_device
from modelzoo.nn.hardware import Shrinking, autocast, choose_attention
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog
from modelzoo.progress import Progress

MAX_GRADIENT_NORM = 1.0
WEIGHT_DECAY = 0.01


def join_processes() -> torch.device:
    """Joins the other processes, if torchrun started this one, and returns this one's device."""
    if "WORLD_SIZE" not in os.environ:
        return best_device()
    if asked_device() != "cpu":
        check_gpu_count(int(os.environ["WORLD_SIZE"]))
    device = best_device()
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device


def check_gpu_count(processes: int) -> None:
    """Only the worker knows its GPUs, so this cannot be checked when the job is started."""
    gpus = torch.cuda.device_count()
    if processes > gpus:
        advice = "Start it again with fewer" if gpus else "Start it again with 1, or with the device cpu"
        raise InputError(f"This training asks for {processes} GPUs, and its worker can use {gpus}. {advice}.")


def rank_and_size() -> tuple[int, int]:
    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


def sum_over_processes(loss: torch.Tensor, parameters: list[torch.nn.Parameter]) -> None:
    """In place: the loss, and every gradient."""
    for parameter in parameters:
        if parameter.grad is None:  # this process's share of a short last batch was empty
            parameter.grad = torch.zeros_like(parameter)
    tensors = [loss, *(parameter.grad for parameter in parameters)]
    started = [distributed.all_reduce(tensor, async_op=True) for tensor in tensors]
    for work in started:
        work.wait()


class Stepper:
    def __init__(self, model: GroundHog, batch_size: int, precision: str, progress: Progress) -> None:
        self.model = model
        self.precision = precision
        choose_attention(model, precision, model.device)
        self.optimizer = torch.optim.AdamW(model.trained_parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        self.micro_batch = Shrinking(batch_size, progress)

    def step(self, batch: Sequence[Encoded], learning_rate: float) -> float:
        """The loss per target token. Every process is given the whole batch, and works on its share."""
        rank, processes = rank_and_size()
        tokens = sum(len(example.target) for example in batch)
        self.model.train()
        loss = self.micro_batch.run(lambda size: self.backward(batch[rank::processes], size, tokens))
        parameters = self.model.trained_parameters()
        if processes > 1:
            sum_over_processes(loss, parameters)
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()

    def backward(self, examples: Sequence[Encoded], size: int, tokens: int) -> torch.Tensor:
        self.optimizer.zero_grad()  # an attempt that ran out of memory leaves some
        total = torch.zeros((), device=self.model.device)
        for start in range(0, len(examples), size):
            with autocast(self.precision, self.model.device):
                loss = self.model(examples[start : start + size]) / tokens
            loss.backward()
            total += loss.detach()
        return total
