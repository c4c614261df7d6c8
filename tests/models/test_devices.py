import pytest
import torch

from groundhog_common.errors import InputError
from modelzoo.nn import devices
from tests.support.nvidia import H100, V100, with_gpus

B200 = H100 | {"name": "NVIDIA B200", "compute_cap": "10.0"}

choose = devices.best_device.__wrapped__


@pytest.fixture
def failing(monkeypatch):
    """torch's CUDA 13 build, which fails on the GPU with the given words."""

    def fail_with(message):
        def compute_on(device):
            raise RuntimeError(message)

        monkeypatch.setattr(devices, "compute_on", compute_on)
        monkeypatch.setattr(torch, "__version__", "2.13.0+cu130")
        monkeypatch.setattr(torch.version, "cuda", "13.0")

    return fail_with


@pytest.mark.parametrize(
    ("gpu", "error", "advice"),
    [
        (V100, "CUDA error: no kernel image is available\nMore", "torch==2.13.0 --index-url https://.*/cu126`"),
        (H100 | {"driver_version": "535.1"}, "The NVIDIA driver on your system is too old. Update it", "/cu126`"),
        (H100 | {"driver_version": "470.1"}, "The NVIDIA driver on your system is too old", "driver 580 or newer"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_never_passed_over_in_silence(
    monkeypatch, tmp_path, capsys, failing, gpu, error, advice
):
    with_gpus(monkeypatch, tmp_path, gpu)
    failing(error)
    assert choose() == devices.CPU
    assert error[:20] in capsys.readouterr().out
    monkeypatch.setenv("GROUNDHOG_DEVICE", "cuda")
    with pytest.raises(InputError, match=advice):
        choose()


@pytest.mark.parametrize(
    ("gpus", "visible", "rank", "advice"),
    [
        ((B200, V100), "GPU-1", 0, "/cu126`. That build cannot use every GPU here"),
        ((B200, V100), "0,1", 1, "/cu126`. That build cannot use every GPU here"),
        ((B200, V100), "GPU-0", 0, "This build suits"),
        ((V100, V100, B200), "GPU-2", 0, "This build suits"),
        ((H100, V100), "GPU-0", 0, r"/cu126`\.$"),
        ((H100, V100 | {"compute_cap": "3.7"}), "GPU-1", 0, "before 2014"),
        ((H100,), "MIG-7", 0, "This build suits"),
    ],
)
def test_the_advice_is_for_the_card_that_failed(monkeypatch, tmp_path, failing, gpus, visible, rank, advice):
    with_gpus(monkeypatch, tmp_path, *gpus)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setenv("GROUNDHOG_DEVICE", f"cuda:{rank}")
    failing("CUDA error: no kernel image is available")
    with pytest.raises(InputError, match=advice):
        choose()


def test_a_full_gpu_fails_the_job_and_asks_for_no_install(monkeypatch, tmp_path, failing):
    with_gpus(monkeypatch, tmp_path, H100)
    failing("CUDA error: out of memory")
    with pytest.raises(InputError, match="memory is full"):
        choose()


def test_the_cpu_can_be_chosen_and_a_device_that_is_not_there_cannot(monkeypatch, tmp_path, capsys):
    with_gpus(monkeypatch, tmp_path, H100)
    monkeypatch.setenv("GROUNDHOG_DEVICE", "cpu")
    assert (choose(), capsys.readouterr().out) == (devices.CPU, "")
    monkeypatch.setenv("GROUNDHOG_DEVICE", "cuda" if torch.backends.mps.is_available() else "mps")
    with pytest.raises(InputError, match="cannot use"):
        choose()
