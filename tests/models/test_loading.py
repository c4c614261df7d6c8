import json
import shutil

import pytest
import torch
from sentencepiece import SentencePieceTrainer
from transformers import T5Config, T5ForConditionalGeneration

from groundhog_common.errors import InputError
from modelzoo.annotation.discourse.features import TurnEncoder
from modelzoo.annotation.sentiment import SentimentAnnotator
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.systems.hub_model import HubModel
from modelzoo.systems.tidy import tidy
from tests.support.mock_server import mock_server
from tests.support.tiny import SAMPLE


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


def test_a_model_with_only_a_sentencepiece_file_loads(tmp_path):
    lines = [turn["text"] for line in SAMPLE.read_text().splitlines() for turn in json.loads(line)["turns"]]
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=tmp_path / "spiece", vocab_size=200, minloglevel=2, **ids
    )
    config = T5Config(vocab_size=300, d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=0)
    T5ForConditionalGeneration(config).save_pretrained(tmp_path)
    model = HubModel(str(tmp_path), "$history", Decoding(), torch.device("cpu"), "fp32")
    assert model.tokenizer.decode(model.ids("I saw the film.")) == "I saw the film.</s>"


def test_a_gated_model_asks_for_a_token_and_the_hub_is_sent_it(site):
    site.run("corpus", "import", SAMPLE, "--name", "films")
    with mock_server(lambda request: (401, {"X-Error-Code": "GatedRepo"}, b"")) as hub:
        site.env |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(site.folder / "hub"), "HF_TOKEN": "made-up"}
        refusal = site.attempt("generate", "hub:a/b", "--corpus", "films", "--name", "r").stderr
    assert "a/b is gated" in refusal and "HF_TOKEN" in refusal
    assert "Bearer made-up" in [request.headers["Authorization"] for request in hub.requests]


@pytest.mark.parametrize(
    ("opens", "closes", "special"),
    [
        ("<think>", "</think>", ["<think>", "</think>"]),
        ("[THINK]", "[/THINK]", ["[THINK]", "[/THINK]"]),
        ("<|START_THINKING|>", "<|END_THINKING|>", ["<|START_THINKING|>", "<|END_THINKING|>"]),
        ("<seed:think>", "</seed:think>", ["<seed:think>", "</seed:think>"]),
        ("<|begin_of_thought|>", "<|end_of_thought|>", ["<|begin_of_thought|>", "<|end_of_thought|>"]),
        ("<|channel>thought", "<channel|>", ["<|channel>", "<channel|>"]),
        (
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"],
        ),
    ],
)
def test_reasoning_between_special_tokens_does_not_become_the_reply(tiny_bart, opens, closes, special):
    model = HubModel(tiny_bart, "$history", Decoding(), torch.device("cpu"), "fp32")
    model.tokenizer.add_tokens(special, special_tokens=True)
    answer = model.answer(model.tokenizer.encode(f"{opens}I am Qwen.{closes}Hello."), "")
    assert (answer.text, tidy(answer.text)) == ("<think>I am Qwen.</think>Hello.", "Hello.")
    assert model.answer(model.tokenizer.encode(f"{opens}I am Qwen.")[:-1], "").outcome == "failed"
