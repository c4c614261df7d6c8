from typing import Any

from django.core.management.base import CommandParser

from groundhog_web.core import commands
from groundhog_web.core.text import counted
from modelzoo import generating, stored
from modelzoo.jobs.follow import follow
from modelzoo.nn.options import PRECISIONS, STRATEGIES, Decoding


class Command(commands.Command):
    help = "Generates replies to a corpus's test targets"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model")
        parser.add_argument("--corpus", required=True)
        parser.add_argument("--name", required=True)
        parser.add_argument("--limit", type=int, help="a sample of this many targets, the same for every model")
        parser.add_argument("--strategy", choices=STRATEGIES)
        for option in ("--beams", "--top-k", "--no-repeat-ngram", "--max-tokens", "--seed"):
            parser.add_argument(option, type=int)
        parser.add_argument("--temperature", type=float)
        parser.add_argument("--precision", choices=PRECISIONS, default="auto")

    def handle(self, *, model: str, corpus: str, name: str, **options: Any) -> None:
        decoding = Decoding.of(options)
        job = generating.start_generation(
            stored.model_named(model),
            stored.corpus_named(corpus),
            name,
            decoding,
            limit=options["limit"],
            precision=options["precision"],
        )
        follow([job])
        self.say(f"Generated {name}: {counted(stored.run_named(name).facts['replies'], 'reply', 'replies')}")
