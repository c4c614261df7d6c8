from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo.jobs.follow import follow
from modelzoo.management.options import add_options, read_options
from modelzoo.workflows import train_parser


class Command(commands.Command):
    help = "Trains a discourse parser on a corpus that has acts"

    def add_arguments(self, parser: CommandParser) -> None:
        add_options(parser, train_parser.Options)

    def handle(self, **parsed: Any) -> None:
        options = read_options(train_parser.Options, parsed)
        follow([train_parser.start(options)])
        self.say(f"Trained the parser {options.name}")
