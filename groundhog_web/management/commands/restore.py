from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from groundhog_web.backups.restoring import restore


class Command(commands.Command):
    help = "Restores a backup into an empty home"
    needs_database = False  # it builds its own, once the backup has been checked

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="replaces the data that is there, after backing it up"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        earlier = restore(file, replace=replace)
        self.say(f"Restored {file}." + (f" The data that it replaced is in {earlier}." if earlier else ""))
