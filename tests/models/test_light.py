"""Light training, and whether what stands in one input alone reaches the reply."""

from dataclasses import replace

import pytest
import torch
from transformers import BartForConditionalGeneration

from modelzoo.dialogue import Dialogue, Example, LabelledTurn
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.decoding import chooser, decode
from modelzoo.nn.fast import frozen
from modelzoo.nn.generation import generate
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import run_stock_encoders
from modelzoo.nn.options import RECIPES, SUPPLEMENTARY, Caps, Decoding, Setting
from modelzoo.nn.stepping import Stepper
from modelzoo.nn.training import mean_loss, train
from modelzoo.progress import Progress
from tests.support import needs

QUICK = RECIPES["quick"]


def test_only_the_decoders_layers_and_the_fusion_learn(make, sample):
    checkpoint = make("G5", light=True)
    before = {name: value.clone() for name, value in checkpoint.model.named_parameters()}
    train(checkpoint, sample, [], QUICK.changed(3))
    changed = {name for name, value in checkpoint.model.named_parameters() if not torch.equal(value, before[name])}
    assert {name.partition(".layers.")[0] for name in changed} == {
        "bart.model.decoder",
        "fusion.convolution.weight",
        "fusion.convolution.bias",
    }
    assert not checkpoint.model.encoders


@pytest.mark.parametrize(
    ("setting", "shares"), [("G1", [232, 24]), ("G2", [16, 24, 216]), ("G5", [16, 24, 68, 40, 68, 40])]
)
def test_the_fusion_starts_as_a_selection_that_the_inputs_share(make, device, setting, shares):
    model = make(setting, Caps(title=24, addressee_amr=40), light=True).model
    states = [torch.randn(getattr(model.caps, name), 4, device=device) for name in model.setting.supplementary]
    expected = torch.cat([one[:share] for one, share in zip(states, shares, strict=True)])
    assert torch.equal(model.fusion([[one] for one in states])[0], expected)


@torch.no_grad()
def test_kept_states_are_the_encoders_own_and_stay_within_their_limit(make, sample, monkeypatch):
    monkeypatch.setattr(frozen, "KEPT_TOKENS", 1500)
    checkpoint = make("G5", light=True)
    model, batch = checkpoint.model.train(), [checkpoint.linearize(example) for example in sample[:8]]
    first, again = model.read_inputs(batch), model.read_inputs(batch)
    assert 0 < sum(map(len, model.run_encoders.kept.values())) <= 1500
    model.run_encoders = run_stock_encoders
    for states in (first, again):
        torch.testing.assert_close(states, model.eval().read_inputs(batch), atol=1e-3, rtol=1e-3)


def test_a_light_model_loads_like_any_other_from_half_the_disk(make, sample, tmp_path, device):
    checkpoint = make("G5", light=True)
    train(checkpoint, sample, [], QUICK.changed(2))
    checkpoint.save(tmp_path / "light")
    make("B").save(tmp_path / "full")
    loaded = Checkpoint.load(tmp_path / "light")
    loaded.model.to(device)
    torch.testing.assert_close(loaded.model.state_dict(), checkpoint.model.state_dict(), atol=1e-4, rtol=1e-3)
    assert mean_loss(loaded, sample[:20]) == pytest.approx(mean_loss(checkpoint, sample[:20]), rel=1e-3)
    stock, report = BartForConditionalGeneration.from_pretrained(tmp_path / "light", output_loading_info=True)
    assert (stock.dtype, list(report["missing_keys"])) == (torch.float32, [])
    light, full = ((tmp_path / name / "model.safetensors").stat().st_size for name in ("light", "full"))
    assert light < 0.55 * full


@pytest.mark.parametrize("light", [True, False], ids=["light", "full"])
@pytest.mark.parametrize("name", SUPPLEMENTARY)
def test_a_word_in_any_one_input_can_reach_the_reply(make, name, light):
    model, words = make("G5", light=light).model, [100, 200, 300]
    blank = dict.fromkeys(("main", *SUPPLEMENTARY), (0, 2))
    planted = [Encoded(blank | {name: (0, word, 2)}, (0, word, 2)) for word in words]
    stepper = Stepper(model, len(planted), "fp32", Progress())

    @torch.no_grad()
    def replies():
        return [row[2] for row in decode(model.bart, model.eval().encode(planted), chooser(Decoding(), [0], []), 2)]

    assert replies() != words
    for _ in range(300):
        stepper.step(planted, 1e-2)
        if replies() == words:
            break
    assert replies() == words


def with_word_in_the_amr(word):
    turns = (
        LabelledTurn("1", "ann", "Hello."),
        LabelledTurn("2", "bob", "Guess.", amr=f"( {word} )"),
        LabelledTurn("3", "ann", word),
    )
    return Example(Dialogue(word, word, turns), 2)


def test_the_real_bart_repeats_an_unseen_word_that_stands_only_in_the_amr():
    base = needs.hub_model("facebook/bart-base")
    checkpoint = Checkpoint.from_base(base, Setting.of(["addressee_amr"]), QUICK.caps, light=True)
    seen = [
        "apple",
        "river",
        "horse",
        "piano",
        "cloud",
        "table",
        "winter",
        "doctor",
        "garden",
        "bridge",
        "stone",
        "fox",
    ]
    unseen = ["tiger", "castle", "coffee"]
    train(checkpoint, list(map(with_word_in_the_amr, seen)), [], replace(QUICK, steps=10, batch_size=3))
    assert generate(checkpoint, list(map(with_word_in_the_amr, unseen)), Decoding(max_tokens=4)) == unseen
