import io
import os
import sys
from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import OperationalError

from groundhog_common.errors import InputError
from groundhog_common.web.database import prepare_database


class Command(BaseCommand):
    """A command that works on a new home, with results on standard output and notes on standard error."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # `experiment --settings` takes the place of Django's option of that name.
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **kwargs)

    def run_from_argv(self, argv: list[str]) -> None:
        # Django has put the value of --settings here, where child processes would find it.
        os.environ["DJANGO_SETTINGS_MODULE"] = "groundhog_web.settings"
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        self.stderr.style_func = str
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise InputError(f"The database failed; check DATABASE_URL and the free disk space. {error}") from error

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()

    def note(self, line: str) -> None:
        self.stderr.write(line)

    def emit(self, chunks: Iterable[str]) -> None:
        for chunk in chunks:
            self.stdout.write(chunk, ending="")


class CommandGroup(Command):
    """`groundhog study create` calls the method `handle_create`."""

    def add_arguments(self, parser: CommandParser) -> None:
        self.actions = parser.add_subparsers(dest="action", required=True)
        self.add_actions()

    def add_actions(self) -> None:
        raise NotImplementedError

    def action(self, name: str, summary: str, *arguments: str) -> CommandParser:
        parser = self.actions.add_parser(name, help=summary, description=summary)
        for argument in arguments:
            parser.add_argument(argument, metavar=argument.upper())
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        getattr(self, f"handle_{options['action']}")(**options)
