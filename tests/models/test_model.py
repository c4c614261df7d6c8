import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from transformers import BartForConditionalGeneration

from groundhog_common.errors import InputError
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.generation import generate
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.nn.training import train
from tests.support import needs

QUICK = RECIPES["quick"]


def all_encoders(model):
    return {"main": model.bart.get_encoder(), **model.encoders}


def test_every_encoder_starts_pretrained_shares_the_embedding_and_gets_gradients(make, tiny_bart, sample):
    checkpoint = make("G5")
    model, pretrained = checkpoint.model, BartForConditionalGeneration.from_pretrained(tiny_bart).get_encoder()
    model([checkpoint.linearize(example) for example in sample[:4]]).backward()
    assert len(all_encoders(model)) == 7
    assert len({encoder.layers[0].fc1.weight.data_ptr() for encoder in all_encoders(model).values()}) == 7
    for name, encoder in all_encoders(model).items():
        assert encoder.embed_tokens.weight is model.bart.get_decoder().embed_tokens.weight
        for key, original in pretrained.named_parameters():
            parameter = encoder.get_parameter(key)
            assert torch.equal(parameter[: len(original)].cpu(), original), (name, key)
            # Softmax ignores a shift that all keys share.
            assert key.endswith("k_proj.bias") or parameter.grad.abs().sum() > 0, (name, key)
    assert model.fusion.convolution.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("name", SETTINGS["G5"].supplementary)
def test_each_supplementary_input_changes_the_output(make, sample, name):
    checkpoint = make("G5")
    model, encoded = checkpoint.model.eval(), checkpoint.linearize(sample[0])
    changed = replace(encoded, inputs=encoded.inputs | {name: (0, 50, 60, 70, 2)})
    assert abs(model([encoded]).item() - model([changed]).item()) > 1e-3


@torch.no_grad()
def test_the_model_equals_the_padded_one_with_its_padding_zeroed(make, sample, device, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)  # a GPU would round the Conv1d below
    checkpoint = make("G2")
    model, batch = checkpoint.model.eval(), [checkpoint.linearize(example) for example in sample[:6]]

    def padded(rows, cap, value=1):
        return torch.tensor([[*row, *[value] * (cap - len(row))] for row in rows], device=device)

    states, masks = {}, {}
    for name, encoder in all_encoders(model).items():
        ids = padded([example.inputs[name] for example in batch], getattr(model.caps, name))
        masks[name] = ids != 1
        states[name] = encoder(input_ids=ids, attention_mask=masks[name]).last_hidden_state * masks[name][..., None]
    fused = model.fusion.convolution(torch.cat([states[name] for name in model.encoders], dim=1))
    assert fused.shape == (6, 256, 32)
    for ours, main, mask, expected in zip(model.encode(batch), states["main"], masks["main"], fused, strict=True):
        torch.testing.assert_close(ours, torch.cat([main[mask], expected]), atol=1e-4, rtol=1e-4)

    labels = padded([example.target for example in batch], model.caps.target, -100)
    stock = model.bart(
        encoder_outputs=(torch.cat([states["main"], fused], dim=1),),
        attention_mask=torch.cat([masks["main"], torch.ones(6, 256, dtype=torch.bool, device=device)], dim=1),
        labels=labels,
    )
    assert model(batch).item() / (labels != -100).sum().item() == pytest.approx(stock.loss.item(), rel=1e-4)


@pytest.mark.parametrize("setting", ["B", "G2"])
@pytest.mark.parametrize("strategy", ["greedy", "beam", "sample"])
def test_a_reply_is_the_same_alone_and_in_a_batch(make, sample, setting, strategy):
    checkpoint, decoding = make(setting), Decoding(strategy, max_tokens=12)
    together = generate(checkpoint, sample[:12], decoding)
    assert together == generate(checkpoint, sample[:12], decoding, batch_size=1)
    assert len(set(together)) > 1


def test_sampling_follows_its_seed(make, sample):
    checkpoint = make("B")
    first, again, other = (
        generate(checkpoint, sample[:4], Decoding("sample", seed=s, max_tokens=10)) for s in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("setting", ["B", "G5"])
def test_a_saved_model_loads_equal(make, sample, tmp_path, device, setting):
    checkpoint = make(setting)
    train(checkpoint, sample, [], QUICK.changed(2))
    checkpoint.save(tmp_path / "model")
    loaded = Checkpoint.load(tmp_path / "model")
    loaded.model.to(device)
    assert {file.suffix for file in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}
    torch.testing.assert_close(loaded.model.state_dict(), checkpoint.model.state_dict(), atol=0, rtol=0)
    assert (loaded.model.setting, loaded.model.caps) == (SETTINGS[setting], QUICK.caps)
    assert generate(loaded, sample[:3]) == generate(checkpoint, sample[:3])


def test_a_checkpoint_loads_without_django(make, tmp_path):
    make("G1").save(tmp_path / "model")
    code = (
        "import sys; sys.modules['django'] = None; from modelzoo.nn.checkpoint import Checkpoint; "
        "print(list(Checkpoint.load(sys.argv[1]).model.encoders))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], cwd=needs.ROOT, text=True)
    assert output.strip() == "['history', 'title']"


def test_a_folder_without_a_model_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match="Could not load the model"):
        Checkpoint.from_base(str(tmp_path), SETTINGS["B"], QUICK.caps)
