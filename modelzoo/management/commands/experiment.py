from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo.jobs.follow import follow
from modelzoo.management.options import add_options, read_options
from modelzoo.workflows import experiment, experiment_report


class Command(commands.Command):
    help = "Trains, generates and scores several settings, and prints the tables"

    def add_arguments(self, parser: CommandParser) -> None:
        add_options(parser, experiment.Options)
        parser.add_argument("--format", choices=experiment_report.FORMATS, default="text")

    def handle(self, **parsed: Any) -> None:
        started = experiment.start(read_options(experiment.Options, parsed))
        follow(started.jobs.order_by("pk"))
        started.refresh_from_db()
        self.emit([experiment_report.render(started, parsed["format"])])
