"""Starts a discourse parser's training."""

from django.db import transaction

from modelzoo import coverage
from modelzoo.annotation.layers import DEFAULT_ENCODER
from modelzoo.errors import MissingStep
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, Parser
from modelzoo.workflows import artifacts


@transaction.atomic
def start_parser_training(corpus: Corpus, name: str, encoder: str | None = None) -> Job:
    if not coverage.share(corpus, "discourse", ["train"]):
        raise MissingStep(
            f"{corpus.name} has no acts in its train split to learn from.",
            "Import coarse-discourse",
            "groundhog corpus import coarse-discourse --name acts",
            "corpus-import",
            public="coarse-discourse",
            name="acts",
        )
    parser = artifacts.reserve(Parser, name, spec={"corpus": corpus.name, "encoder": encoder or DEFAULT_ENCODER})
    return queue.enqueue("train_parser", f"Train the parser {name}", corpus=corpus, parser=parser)
