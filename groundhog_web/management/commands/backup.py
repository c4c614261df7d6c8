from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from groundhog_web.backups.writing import write_backup


class Command(commands.Command):
    help = "Writes all stored data to one file; people may go on rating"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        write_backup(file)
        self.say(f"Wrote {file}. It holds the secret key, so keep it private.")
