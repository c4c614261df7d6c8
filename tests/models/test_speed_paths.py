"""The fast paths give what the plain ones give."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from transformers.modeling_outputs import BaseModelOutput

from groundhog_common.errors import InputError
from modelzoo.nn import decoding
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.decoding import chooser, decode
from modelzoo.nn.fast import packed
from modelzoo.nn.fast.dropout import dropout
from modelzoo.nn.generation import generate
from modelzoo.nn.model import padded_with_mask, run_stock_encoders
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.nn.training import mean_loss, train
from tests.support.tiny import SAMPLE

BRIEF = replace(RECIPES["quick"], steps=3)


@pytest.fixture(scope="module")
def steady_bart(tiny_bart, tmp_path_factory):
    """Without dropout, so that runs which split a batch differently can be compared."""
    folder = shutil.copytree(tiny_bart, tmp_path_factory.mktemp("steady") / "bart")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"dropout": 0.0}))
    return str(folder)


def test_packed_encoders_give_the_loss_and_gradients_of_the_stock_ones(make, sample):
    def loss_and_gradients(run_encoders):
        checkpoint = make("G5")
        model = checkpoint.model.eval()
        model.run_encoders = run_encoders
        loss = model([checkpoint.linearize(example) for example in sample[:6]])
        loss.backward()
        return loss.item(), torch.cat([parameter.grad.flatten() for parameter in model.parameters()])

    stock_loss, stock_gradients = loss_and_gradients(run_stock_encoders)
    loss, gradients = loss_and_gradients(packed.run_packed_encoders)
    assert loss == pytest.approx(stock_loss, rel=1e-5)
    assert (gradients - stock_gradients).norm() < 1e-3 * stock_gradients.norm()


def test_attention_with_dropout_equals_the_fused_kernel():
    parts = torch.randn(3, 10, 2, 4).unbind()
    torch.testing.assert_close(packed.attend_each(*parts, [7, 3], 1e-9), packed.attend_each(*parts, [7, 3], 0))


def test_dropout_draws_each_value_anew_and_follows_torchs_seed():
    torch.manual_seed(1)
    first, second = (dropout(torch.ones(999, 1001), 0.1) for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.9])
    dropped = (first == 0).float()
    assert dropped.mean().item() == pytest.approx(0.1, abs=0.002)
    for other in ((second == 0).float(), dropped.roll(1), dropped.roll(4)):
        assert (dropped * other).mean().item() == pytest.approx(0.01, abs=0.001)
    torch.manual_seed(1)
    assert torch.equal(dropout(torch.ones(999, 1001), 0.1), first)


def test_cudnns_attention_is_off_once_a_model_is_readied(make, device):
    torch.backends.cuda.enable_cudnn_sdp(True)
    make("B").for_replies(device, "bf16")
    assert not torch.backends.cuda.cudnn_sdp_enabled()


@torch.no_grad()
@pytest.mark.parametrize("on_a_cpu", [decoding.PackedDecoder, decoding.StockDecoder])
def test_decoding_equals_stock_generation_while_rows_finish_early(make, sample, monkeypatch, on_a_cpu):
    monkeypatch.setattr(decoding, "PackedDecoder", on_a_cpu)
    checkpoint = make("G2")
    model = checkpoint.model.eval()
    encoded = model.encode([checkpoint.linearize(example) for example in sample[:24]])
    states, mask = padded_with_mask(encoded)
    # Making a common token the end token has rows finish at different steps.
    plain = decode(model.bart, encoded, chooser(Decoding(), [0, 1], []), 20)
    model.bart.config.eos_token_id = end = plain[0][8]
    ours = decode(model.bart, encoded, chooser(Decoding(), [0, 1], []), 20)
    stock = model.bart.generate(
        encoder_outputs=BaseModelOutput(last_hidden_state=states),
        attention_mask=mask.long(),
        decoder_input_ids=torch.tensor([[2, 0]] * 24, device=states.device),
        eos_token_id=end,
        max_new_tokens=19,
        no_repeat_ngram_size=3,
        suppress_tokens=[0, 1],
    )
    assert ours == [[token for token in row if token != 1] for row in stock.tolist()]
    assert len({len(row) for row in ours}) > 2


def test_a_model_readied_for_replies_gives_the_same_ones(make, sample, device):
    checkpoint = make("G2")
    expected, loss = generate(checkpoint, sample[:6], Decoding(max_tokens=8)), mean_loss(checkpoint, sample[:20])
    assert generate(checkpoint.for_replies(device, "fp32"), sample[:6], Decoding(max_tokens=8)) == expected
    halved = make("G2").for_replies(device, "bf16")
    assert mean_loss(halved, sample[:20]) == pytest.approx(loss, rel=0.01)
    assert all(
        generate(halved, sample[:2], Decoding(strategy, max_tokens=8))[0] for strategy in ("greedy", "beam", "sample")
    )


def with_memory_for(checkpoint, most):
    encode = checkpoint.model.encode

    def limited(batch):
        if len(batch) > most:
            torch.empty(2**50, dtype=torch.uint8, device=checkpoint.model.device)  # the allocator's own refusal
        return encode(batch)

    checkpoint.model.encode = limited
    return checkpoint


def test_running_out_of_memory_shrinks_the_batch_and_changes_no_result(make, steady_bart, sample):
    roomy, tight = (with_memory_for(make("G1", base=steady_bart), n) for n in (99, 3))
    curves = [train(checkpoint, sample, sample[:8], BRIEF).curve for checkpoint in (roomy, tight)]
    torch.testing.assert_close(*curves, atol=1e-3, rtol=0)
    assert generate(tight, sample[:8], Decoding(max_tokens=4)) == generate(roomy, sample[:8], Decoding(max_tokens=4))
    with pytest.raises(InputError, match="One example does not fit"):
        generate(with_memory_for(tight, 0), sample[:2])


def test_two_processes_under_torchrun_train_as_one_does(site, steady_bart, sample):
    site.run("corpus", "import", SAMPLE, "--name", "films")
    options = ("--setting", "G1", "--steps", 3, "--precision", "fp32", "--base-model", steady_bart, "--device", "cpu")
    assert "test loss" in site.run("train", "films", "--name", "two", "--processes", 2, *options)
    one = Checkpoint.from_base(steady_bart, SETTINGS["G1"], BRIEF.caps, light=True)
    before = mean_loss(one, sample[:30])
    train(one, [example for example in sample if example.dialogue.split == "train"], [], BRIEF)
    one.save(site.folder / "one")
    after = mean_loss(Checkpoint.load(site.folder / "one"), sample[:30])
    assert mean_loss(Checkpoint.load(site.home / "models" / "1"), sample[:30]) == pytest.approx(
        after, abs=(before - after) / 100
    )
