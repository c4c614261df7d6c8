from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.annotation.layers import DEFAULT_ENCODER
from modelzoo.jobs.follow import follow
from modelzoo.workflows import sources, train_parser


class Command(commands.Command):
    help = "Trains a discourse parser on a corpus that has acts"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--name", required=True)
        parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="a text encoder, by hub name or folder")

    def handle(self, *, corpus: str, name: str, encoder: str, **options: Any) -> None:
        follow([train_parser.start_parser_training(stored.corpus_named(corpus), name, sources.from_command(encoder))])
        self.say(f"Trained the parser {name}")
