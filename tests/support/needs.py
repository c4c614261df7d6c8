"""What a test needs from the machine. Where it is missing the test is skipped, or in CI fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"


def missing(what):
    if os.environ.get("TESTS_NEED_EVERYTHING"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def program(*names, folders=()):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, folders)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None) or missing(names[0])


def data(name):
    return SHARED_DATA / name if (SHARED_DATA / name).exists() else missing(f"../shared/data/{name}")


def hub_model(name):
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, "model.safetensors")
    except Exception as error:
        missing(f"The model {name} ({type(error).__name__})")
    return name
