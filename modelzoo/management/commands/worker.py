import argparse
from typing import Any

from django.core.management.base import CommandParser

from groundhog_web.core import commands
from modelzoo.jobs.worker import run_worker


class Command(commands.Command):
    help = "Runs a worker alone"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, child: bool, **options: Any) -> None:
        if not child:
            self.note("The worker is waiting for jobs. Ctrl-C stops it.")
        run_worker(child=child)
