from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from evaluation.export import reports
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_RATINGS, parse_choices
from evaluation.importing.overview import Overview
from evaluation.importing.ratings.read import ratings_from
from evaluation.importing.ratings.understand import one_file, understand_ratings
from evaluation.management.reading import add_reading_options, given_options
from evaluation.stats.analysis import analyze
from evaluation.stats.notes import agreement_notes
from groundhog_common.text import counted
from groundhog_common.web import commands


class Command(commands.Command):
    help = "Prints the tables for a ratings file; needs no study"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--format", choices=reports.FORMATS, default="text")
        parser.add_argument("--primary", default="", metavar="KEY", help="the question that gives the headline")
        add_reading_options(parser, FOR_RATINGS)
        parser.add_argument("--dry-run", action="store_true", help="prints only how the file is read")

    def handle(self, *, file: Path, **options: Any) -> None:
        batch = Batch.at([file])
        choices = parse_choices(given_options(options, FOR_RATINGS), batch.files)
        reading = understand_ratings(one_file(batch), choices)
        if options["dry_run"]:
            self.emit(line + "\n" for line in Overview.of(reading).lines())
        ratings, design = ratings_from(reading, options["primary"], choices)
        if options["dry_run"]:
            self.emit(line + "\n" for line in (f"{counted(len(ratings), 'rating')} would count.", *design.file_notes))
            return
        results = analyze(ratings, design)
        self.emit([reports.render(results, options["format"])])
        if options["format"] == "csv":  # the other formats hold their notes
            for line in (*agreement_notes(results), *design.file_notes):
                self.note(line)
