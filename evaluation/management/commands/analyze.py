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
        parser.add_argument("--primary", default="", metavar="KEY", help="the question that gives the headline")

    def handle(self, *, file: Path, **options: Any) -> None:
        ratings, design = read_ratings(File.read(file), options["primary"])
        self.emit([reports.render(analyze(ratings, design), options["format"])])
        if options["format"] == "csv":  # the other formats hold their notes
            for line in design.file_notes:
                self.note(line)
