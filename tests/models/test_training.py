from dataclasses import replace
from functools import partial

import pytest
import torch

from groundhog_common.errors import InputError
from modelzoo.nn.options import RECIPES
from modelzoo.nn.stepping import join_processes
from modelzoo.nn.training import mean_loss, train
from modelzoo.progress import Progress

RECIPE = replace(RECIPES["quick"], steps=12, validations=4, learning_rate=3e-3)


class Killed(Exception):
    pass


class KillAt(Progress):
    def __init__(self, step):
        self.left = step

    def advance(self, units=1):
        self.left -= units
        if not self.left:
            raise Killed


def test_training_lowers_the_loss(make, sample):
    checkpoint = make("G2")
    before = mean_loss(checkpoint, sample[-20:])
    history = train(checkpoint, sample[:-20], sample[-20:], RECIPE)
    assert history.best_loss < before - 0.5
    assert [step for step, _ in history.curve["valid"]] == [3, 6, 9, 12]


def test_the_weights_with_the_lowest_validation_loss_are_kept(make, sample):
    checkpoint = make("B")
    history = train(checkpoint, sample[:2], sample[-20:], replace(RECIPE, steps=60, learning_rate=0.1, validations=10))
    assert history.best_step < 60
    assert mean_loss(checkpoint, sample[-20:]) == pytest.approx(min(loss for _, loss in history.curve["valid"]))


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("light", [True, False], ids=["light", "full"])
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(make, sample, tmp_path, device, precision, light):
    make = partial(make, light=light)
    data, options = (sample[:30], sample[-8:], RECIPE), {"precision": precision, "seed": 3}
    unbroken, resumed = make("G2"), make("G2")
    expected = train(unbroken, *data, **options)
    options |= {"resume_file": tmp_path / "resume.pt", "save_seconds": 0}
    with pytest.raises(Killed):
        train(make("G2"), *data, **options, progress=KillAt(7))
    history = train(resumed, *data, **options, progress=KillAt(6))
    if device.type == "cpu":
        assert history == expected
        torch.testing.assert_close(resumed.model.state_dict(), unbroken.model.state_dict(), atol=0, rtol=0)
    else:  # a GPU adds up gradients in no fixed order
        torch.testing.assert_close(history.curve, expected.curve, atol=1e-3 if precision == "fp32" else 0.05, rtol=0)


@pytest.mark.parametrize("gpus", [0, 1])
def test_more_processes_than_gpus_are_refused_in_words(monkeypatch, gpus):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    with pytest.raises(InputError, match=f"asks for 2 GPUs, and its worker can use {gpus}"):
        join_processes()
