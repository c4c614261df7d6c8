"""Rebuilds the annotators in GROUNDHOG_HOME, where they are missing, and scores each on its test set."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import django
import penman
from sklearn.metrics import accuracy_score, f1_score, recall_score

from benchmarks import stand_ins
from benchmarks.discourse_data import ROOT, stac, whole_threads
from groundhog_common import environment
from modelzoo.annotation.discourse.parser import DiscourseParser, Plan
from modelzoo.annotation.layers import DEFAULT_ENCODER
from modelzoo.dialogue import SENTIMENTS, Dialogue
from modelzoo.progress import Progress

PARSER = "coarse-discourse"


def groundhog(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "groundhog_web", *map(str, arguments)], check=True)


def without_links(dialogue: Dialogue) -> Dialogue:
    return replace(dialogue, turns=tuple(replace(turn, parent=None) for turn in dialogue.turns))


def score_discourse(data: Path, home: Path) -> None:
    """Trained as a user would train it: an import, then a job."""
    from modelzoo.models import Corpus, Parser

    groundhog("corpus", "list")
    if not Corpus.objects.filter(name=PARSER, ready=True).exists():
        groundhog("corpus", "import", data / "coarse_discourse" / "train", "--name", PARSER)
    if not Parser.objects.filter(name=PARSER, ready=True).exists():
        groundhog("train-parser", PARSER, "--name", PARSER)
    parser, test = (
        DiscourseParser.load(Parser.objects.get(name=PARSER).folder),
        whole_threads(data / "coarse_discourse" / "test"),
    )
    features, turns = parser.encoder(test), [turn for dialogue in test for turn in dialogue.turns]
    given = [act for found in parser.predict(features) for _, act in found]
    gold, acts = zip(*((turn.act, act) for turn, act in zip(turns, given, strict=True) if turn.act), strict=True)
    print(
        f"Acts, links given, {len(gold):,} turns: accuracy {accuracy_score(gold, acts):.3f}, "
        f"macro-F1 {f1_score(gold, acts, average='macro'):.3f}"
    )
    blind = [replace(f, parents=f.parents.new_full(f.parents.shape, -1)) for f in features]
    parents = [parent for found in parser.predict(blind) for parent, _ in found]
    links = [(turn.parent, parent) for turn, parent in zip(turns, parents, strict=True) if turn.parent is not None]
    print(
        f"Reply links, {len(links):,}: accuracy {sum(a == b for a, b in links) / len(links):.3f}; "
        f"always the root {sum(a == 0 for a, _ in links) / len(links):.3f}"
    )


def score_stac(data: Path, home: Path) -> None:
    training, test = (stac(data / "stac" / f"{split}.json") for split in ("train", "test"))
    parser = DiscourseParser.train(
        [dialogue for dialogue, _ in training], DEFAULT_ENCODER, Plan(rare_act_boost=0), Progress()
    )
    predictions = parser.predict(parser.encoder([without_links(dialogue) for dialogue, _ in test]))
    gold = {(chat, *link, kind) for chat, (_, links) in enumerate(test) for link, kind in links.items()}
    found = {
        (chat, parent, unit, kind if parent else ROOT)
        for chat, units in enumerate(predictions)
        for unit, (parent, kind) in enumerate(units)
        if unit
    }
    for what, first in (("with links to the root, as published", 0), ("without them", 1)):
        sets = [[{link[:width] for link in links if link[1] >= first} for links in (gold, found)] for width in (3, 4)]
        link_f1, labelled_f1 = (2 * len(a & b) / (len(a) + len(b)) for a, b in sets)
        print(f"STAC, {what}: link F1 {link_f1:.3f}, link and relation F1 {labelled_f1:.3f}")


def score_sentiment(data: Path, home: Path) -> None:
    from modelzoo.annotation.sentiment import SentimentAnnotator

    folder = home / "pretrained" / "sentiment-stand-in"
    if not folder.exists():
        stand_ins.train_sentiment(data, folder)
    texts, labels = stand_ins.tweets(data, "test")
    found = [SENTIMENTS.index(label) for label, _ in SentimentAnnotator(str(folder)).classify(texts)]
    print(f"Sentiment stand-in, {len(texts):,} tweets: macro recall {recall_score(labels, found, average='macro'):.3f}")


def score_amr(data: Path, home: Path) -> None:
    import smatch

    from modelzoo.annotation.amr_parser import AmrAnnotator

    folder, (training, held_out) = home / "pretrained" / "amr-stand-in", stand_ins.gold_graphs(data)
    if not (folder / "amrlib_meta.json").exists():
        stand_ins.train_amr(training, folder)
    graphs = AmrAnnotator(folder).parser.parse_sents([tree.metadata["snt"] for tree in held_out], add_metadata=False)
    for name, guesses in (("stand-in", graphs), ("baseline, a training graph at random", list(map(bare, training)))):
        counts = []
        for guess, tree in zip(guesses, held_out, strict=False):
            counts.append(smatch.get_amr_match(" ".join((guess or "(x / none)").split()), bare(tree)))
            smatch.match_triple_dict.clear()
        print(
            f"AMR {name}, {len(held_out)} held-out sentences: "
            f"Smatch {smatch.compute_f(*map(sum, zip(*counts, strict=True)))[2]:.3f}"
        )
    print(f"The stand-in gave a graph for {sum(graph is not None for graph in graphs)} of them.")


def bare(tree: penman.Tree) -> str:
    return penman.format(penman.Tree(tree.node), indent=None)


PARTS: dict[str, Callable[[Path, Path], None]] = {
    "discourse": score_discourse,
    "stac": score_stac,
    "sentiment": score_sentiment,
    "amr": score_amr,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with coarse_discourse/, stac/, sentiment/ and amr/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "groundhog_web.settings"
    django.setup()
    for part in options.only:
        PARTS[part](options.data.resolve(), environment.home())
