"""A trained model's test loss and ROUGE-L in bf16, against fp32."""

import argparse
import statistics
from pathlib import Path

from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import sample_examples
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.devices import best_device
from modelzoo.nn.generation import generate
from modelzoo.nn.training import mean_loss
from modelzoo.scoring.metrics import paper_scores
from modelzoo.systems.tidy import tidy, tidy_target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a checkpoint's folder")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, default=500)
    options = parser.parse_args()
    examples = sample_examples((d for d in read_corpus([options.corpus])[0] if d.split == "test"), options.limit)
    replies = {}
    for precision in ("fp32", "bf16"):
        checkpoint = Checkpoint.load(options.model).for_replies(best_device(), precision)
        replies[precision] = generate(checkpoint, examples)
        scores = (
            paper_scores(tidy(reply, example.target.speaker), tidy_target(example))[2]
            for reply, example in zip(replies[precision], examples, strict=True)
        )
        print(
            f"{precision}: loss {mean_loss(checkpoint, examples):.4f}, ROUGE-L {statistics.fmean(scores):.3f}",
            flush=True,
        )
    print(f"The same reply for {sum(map(str.__eq__, *replies.values()))} of {len(examples)} targets.")
