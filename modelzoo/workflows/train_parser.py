"""Starts a discourse parser's training."""

from dataclasses import asdict, dataclass
from typing import Annotated

from django.db import transaction

from modelzoo import coverage
from modelzoo.annotation.layers import DEFAULT_ENCODER
from modelzoo.errors import MissingStep
from modelzoo.jobs import queue
from modelzoo.models import Corpus, Job, Parser
from modelzoo.specs import ParserSpec
from modelzoo.workflows import artifacts
from modelzoo.workflows.options import Device, JobOptions, ModelSource, Row, Text


@dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    name: Annotated[str, Text()]
    corpus: Annotated[Corpus, Row(table=Corpus, help="One with acts, such as coarse-discourse.", positional=True)]  # type: ignore[valid-type]
    encoder: Annotated[
        str, ModelSource(help="A text encoder on the hub.", usage="a text encoder, by hub name or folder")
    ] = DEFAULT_ENCODER
    device: Device = ""


@transaction.atomic
def start(options: Options) -> Job:
    corpus, name = options.corpus, options.name
    if not coverage.share(corpus, "discourse", ["train"]):
        raise MissingStep(
            f"{corpus.name} has no acts in its train split to learn from.",
            "Import coarse-discourse",
            "groundhog corpus import coarse-discourse --name acts",
            "corpus-import",
            public="coarse-discourse",
            name="acts",
        )
    parser = artifacts.reserve(Parser, name, spec=asdict(ParserSpec(corpus.name, options.encoder or DEFAULT_ENCODER)))
    job = queue.enqueue("train_parser", f"Train the parser {name}", corpus=corpus, parser=parser)
    queue.put_on(options.device, [job])
    return job
