import pytest
import torch

from groundhog_common import free_memory
from groundhog_common.errors import InputError
from modelzoo.nn import memory
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.nn.training import train
from modelzoo.systems.hub_model import HubModel

QUICK = RECIPES["quick"]


def leave(monkeypatch, free):
    monkeypatch.setattr(memory, "free_on", lambda device: free)


def test_a_training_that_cannot_fit_takes_no_step(make, sample, monkeypatch):
    checkpoint = make("G5")
    before = [parameter.clone() for parameter in checkpoint.model.parameters()]
    leave(monkeypatch, 10**8)
    with pytest.raises(InputError, match=r"needs about 0.4 GB more memory, and .* has 0.1 GB free.*laptop recipe"):
        train(checkpoint, sample, [], QUICK)
    assert all(map(torch.equal, before, checkpoint.model.parameters()))


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(tiny_bart, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"model_type": "bart", "encoder_layers": 1000}')
    leave(monkeypatch, 16 * 10**9)
    with pytest.raises(InputError, match=r"needs about 51\.\d GB"):
        Checkpoint.from_base(str(tmp_path), SETTINGS["B"], QUICK.caps)
    with pytest.raises(InputError, match=r"needs about 26\.\d GB"):
        HubModel(str(tmp_path), "$history", Decoding(), torch.device("cpu"), "bf16")


def test_on_a_cpu_the_batch_is_cut_to_what_fits(tiny_bart, sample, monkeypatch):
    checkpoint = Checkpoint.from_base(tiny_bart, SETTINGS["G5"], QUICK.caps)
    model, some = checkpoint.model, [checkpoint.linearize(sample[0])]
    assert memory.micro_batch_that_fits(model, some, 8) == 8
    state = 16 * sum(parameter.numel() for parameter in model.parameters())
    leave(monkeypatch, memory.WORKING_BYTES + state + 3.5 * memory.activation_bytes(model, some[0]))
    assert memory.micro_batch_that_fits(model, some, 8) == 3


def test_a_containers_limit_counts_but_not_its_cache(tmp_path, monkeypatch):
    (tmp_path / "job" / "step").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job" / "step" / "memory.max").write_text("max\n")
    (tmp_path / "job" / "memory.max").write_text("5000\n")
    (tmp_path / "job" / "memory.stat").write_text("anon 1000\nfile 3900\n")
    monkeypatch.setattr(free_memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(free_memory, "OWN_CGROUP", tmp_path / "own")
    assert free_memory.free_bytes() == 4000
    monkeypatch.setenv("GROUNDHOG_MAY_SWAP", "1")
    assert free_memory.free_bytes() > 10**12
