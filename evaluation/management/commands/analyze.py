from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from evaluation.export import reports
from evaluation.importing.ratings import read_ratings
from evaluation.stats.analysis import analyze
from groundhog_common.files import File
from groundhog_common.web import commands


class Command(commands.Command):
    help = "Prints the tables for a ratings file; needs no study"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--format", choices=reports.FORMATS, default="text")

    def handle(self, *, file: Path, **options: Any) -> None:
        ratings, design = read_ratings(File.read(file))
        self.emit([reports.render(analyze(ratings, design), options["format"])])
        if options["format"] == "csv":  # the other formats hold their notes
            for line in design.left_out:
                self.note(line)
