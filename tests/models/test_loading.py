import shutil

import pytest
import torch

from groundhog_common.errors import InputError
from modelzoo.annotation.discourse.features import TurnEncoder
from modelzoo.annotation.sentiment import SentimentAnnotator
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.systems.hub_model import HubModel


@pytest.mark.parametrize(
    ("model", "load"),
    [
        ("tiny_classifier", SentimentAnnotator),
        ("tiny_encoder", TurnEncoder),
        ("tiny_bart", lambda folder: Checkpoint.from_base(folder, SETTINGS["B"], RECIPES["quick"].caps)),
        ("tiny_bart", lambda folder: HubModel(folder, "$history", Decoding(), torch.device("cpu"), "fp32")),
    ],
    ids=["sentiment", "encoder", "base", "hub"],
)
def test_a_model_without_its_tokenizer_is_refused(request, tmp_path, model, load):
    tokenizer_files = shutil.ignore_patterns("tokenizer*", "vocab*", "merges*")
    folder = shutil.copytree(request.getfixturevalue(model), tmp_path / "model", ignore=tokenizer_files)
    with pytest.raises(InputError, match="has no tokenizer"):
        load(str(folder))
