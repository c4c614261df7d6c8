from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import coverage
from modelzoo.jobs.follow import follow
from modelzoo.management.options import add_options, read_options
from modelzoo.workflows import annotate


class Command(commands.Command):
    help = "Adds annotation layers to a corpus"

    def add_arguments(self, parser: CommandParser) -> None:
        add_options(parser, annotate.Options)

    def handle(self, **parsed: Any) -> None:
        options = read_options(annotate.Options, parsed)
        follow(annotate.start(options))
        options.corpus.refresh_from_db()
        for layer in dict.fromkeys(options.layers):
            share = coverage.share(options.corpus, layer) or 0
            self.say(f"{layer}: {share:.1%} of {'dialogues' if layer == 'grounding' else 'turns'}")
