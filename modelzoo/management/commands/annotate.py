from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import coverage, stored
from modelzoo.annotation.layers import DEFAULT_SENTIMENT, LAYERS
from modelzoo.jobs.follow import follow
from modelzoo.text import amr
from modelzoo.workflows import annotate, sources


def add_annotator_arguments(parser: CommandParser) -> None:
    parser.add_argument(
        "--sentiment-model", help=f"a three-class classifier, by hub name or folder ({DEFAULT_SENTIMENT})"
    )
    parser.add_argument("--parser", help="a discourse parser trained here (the newest)")


class Command(commands.Command):
    help = "Adds annotation layers to a corpus"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--layers", required=True, help=",".join(LAYERS))
        add_annotator_arguments(parser)
        parser.add_argument("--amr-model", help="the folder of an amrlib model (by default, one is downloaded)")
        parser.add_argument("--amr-depth", type=int, default=amr.DEPTH, help="levels kept below a graph's root")
        parser.add_argument("--shards", type=int, default=1, help="jobs for each layer, for several workers")

    def handle(self, *, corpus: str, layers: str, amr_depth: int, shards: int, **options: Any) -> None:
        chosen = [layer.strip().lower() for layer in layers.split(",")]
        annotators = sources.annotators(options, sources.from_command)
        follow(annotate.start_annotation(stored.corpus_named(corpus), chosen, annotators, amr_depth, shards))
        for layer in dict.fromkeys(chosen):
            share = coverage.share(stored.corpus_named(corpus), layer) or 0
            self.say(f"{layer}: {share:.1%} of {'dialogues' if layer == 'grounding' else 'turns'}")
