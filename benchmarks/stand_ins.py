"""Small annotators trained here, for machines that cannot download the paper's."""

import json
import random
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import penman
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BartConfig,
    BartForConditionalGeneration,
    BartTokenizer,
    get_linear_schedule_with_warmup,
)

from modelzoo.dialogue import SENTIMENTS
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import autocast, resolve_precision

SENTIMENT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
HELD_OUT_GRAPHS = 200


def tweets(data: Path, split: str) -> tuple[list[str], list[int]]:
    texts, labels = (
        (data / "sentiment" / f"{split}_{part}.txt").read_text().rstrip("\n").split("\n") for part in ("text", "labels")
    )
    return texts, list(map(int, labels))


def train_sentiment(data: Path, folder: Path, epochs: int = 2) -> None:
    torch.manual_seed(0)
    device, generator = best_device(), random.Random(0)
    tokenizer = AutoTokenizer.from_pretrained(SENTIMENT_BASE)
    model = AutoModelForSequenceClassification.from_pretrained(
        SENTIMENT_BASE, id2label=dict(enumerate(SENTIMENTS)), attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    ).to(device)
    texts, labels = tweets(data, "train")
    ids = tokenizer(texts, truncation=True, max_length=64)["input_ids"]
    order = sorted(range(len(texts)), key=lambda n: len(ids[n]))
    batches = [order[start : start + 32] for start in range(0, len(order), 32)]
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, epochs * len(batches))
    for batch in (batch for _ in range(epochs) for batch in generator.sample(batches, len(batches))):
        inputs = tokenizer.pad({"input_ids": [ids[n] for n in batch]}, return_tensors="pt").to(device)
        with autocast(resolve_precision("auto", device), device):
            loss = model.train()(**inputs, labels=torch.tensor([labels[n] for n in batch], device=device)).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def gold_graphs(data: Path) -> tuple[list[penman.Tree], list[penman.Tree]]:
    """Graphs to train on, and graphs held out."""
    trees = [tree for file in sorted((data / "amr").glob("*.txt")) for tree in penman.iterparse(file.read_text())]
    random.Random(0).shuffle(trees)
    return trees[HELD_OUT_GRAPHS:], trees[:HELD_OUT_GRAPHS]


def init_by_keyword(trainer: Any, *, eval_tokenizer: Any, eval_samples: Any, callbacks: Any, **arguments: Any) -> None:
    """amrlib 0.8.1 passes these on by position, in the order of transformers 4; its callback needs CUDA."""
    super(type(trainer), trainer).__init__(**arguments)
    trainer.eval_samples = eval_samples


def train_amr(trees: list[penman.Tree], folder: Path, steps: int = 1200, width: int = 128) -> None:
    """A BART of about a million weights, from nothing, by amrlib's own trainer."""
    from amrlib.models.parse_xfm.amr_trainer import AMRTrainer
    from amrlib.models.parse_xfm.penman_serializer import load_and_serialize
    from amrlib.models.parse_xfm.trainer import Trainer

    with tempfile.TemporaryDirectory() as work:
        Path(work, "train.txt").write_text("\n\n".join(penman.format(tree) for tree in trees))
        entries = load_and_serialize(f"{work}/train.txt", progress=False)
        pieces = ByteLevelBPETokenizer()
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        pieces.train_from_iterator(
            entries["sents"] + entries["serials"], 2000, special_tokens=special, show_progress=False
        )
        trained = json.loads(pieces.to_str())["model"]
        tokenizer = BartTokenizer(vocab=trained["vocab"], merges=[tuple(merge) for merge in trained["merges"]])
        sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 3 * width}
        shape = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
        torch.manual_seed(0)
        config = BartConfig(vocab_size=len(tokenizer), d_model=width, max_position_embeddings=256, dropout=0.0, **shape)
        BartForConditionalGeneration(config).save_pretrained(work)
        tokenizer.save_pretrained(folder)
        general = {
            "model_name_or_path": work,
            "tok_name_or_path": str(folder),
            "corpus_dir": work,
            "train_fn": "train.txt",
            "save_at_end": True,
            **dict.fromkeys(["max_in_len", "max_train_sent_len"], 48),
            **dict.fromkeys(["max_out_len", "max_train_graph_len"], 80),
        }
        training = {
            "output_dir": str(folder),
            "max_steps": steps,
            "warmup_steps": steps // 10,
            "learning_rate": 2e-3,
            "per_device_train_batch_size": 24,
            "save_strategy": "no",
            "logging_steps": 200,
            "disable_tqdm": True,
            "report_to": "none",
        }
        with mock.patch.object(AMRTrainer, "__init__", init_by_keyword):
            Trainer({"gen_args": general, "hf_args": training}).train()
    loader = {
        "model_type": "stog",
        "inference_module": ".parse_xfm.inference",
        "inference_class": "Inference",
        "model_fn": "model.safetensors",
        "kwargs": {"num_beams": 1, "batch_size": 128},
    }
    (folder / "amrlib_meta.json").write_text(json.dumps(loader))
