from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.jobs.follow import follow
from modelzoo.management.options import add_options, read_options
from modelzoo.workflows import train


class Command(commands.Command):
    help = "Trains BART or GroundHog on a corpus"

    def add_arguments(self, parser: CommandParser) -> None:
        add_options(parser, train.Options, one_of=["setting", "inputs"])

    def handle(self, **parsed: Any) -> None:
        options = read_options(train.Options, parsed | {"setting": parsed["setting"] or train.CUSTOM})
        follow([train.start(options)])
        loss = stored.model_named(options.name).trained.test_loss
        self.say(f"Trained {options.name}" + ("" if loss is None else f": test loss {loss:.3f}"))
