"""A model's files as a release wrote them, with weights that follow from their names. README.md has the command."""

import json
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import examples
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.generation import generate
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from tests.support.tiny import SAMPLE, make_bart


def write_weights(folder, shapes):
    for file, tensors in shapes.items():
        weights = {
            name: np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.5, shape).astype("float32")
            for name, shape in tensors.items()
        }
        save_file(weights, folder / file, metadata={"format": "pt"})


def replies_of(folder):
    checkpoint, some = Checkpoint.load(folder), list(examples(read_corpus([SAMPLE])[0]))[:6]
    return {way: generate(checkpoint, some, Decoding(way, max_tokens=10)) for way in ("greedy", "beam", "sample")}


def record(target):
    with tempfile.TemporaryDirectory() as work, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        folder = Path(work) / "model"
        Checkpoint.from_base(make_bart(Path(work) / "base"), SETTINGS["G5"], RECIPES["quick"].caps).save(folder)
        shapes = {
            file.name: {name: tensor.shape for name, tensor in load_file(file).items()}
            for file in folder.glob("*.safetensors")
        }
        write_weights(folder, shapes)
        for file in folder.glob("*.json"):
            archive.write(file, file.name)
        archive.writestr("expected.json", json.dumps({"shapes": shapes, "replies": replies_of(folder)}))


if __name__ == "__main__":
    record(sys.argv[1])
