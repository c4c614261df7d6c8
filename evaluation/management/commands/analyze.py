from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from evaluation.export import reports
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_RATINGS, parse_choices
from evaluation.importing.overview import Overview
from evaluation.importing.ratings.read import ratings_from
from evaluation.importing.ratings.understand import one_file, understand_ratings
from evaluation.management.reading import add_reading_options, add_result_options, given_options
from evaluation.results.files import file_results, ratings_and_judges
from evaluation.stats.notes import agreement_notes
from groundhog_common.text import counted
from groundhog_common.web import commands


class Command(commands.Command):
    help = "Prints the tables for a ratings file; needs no study"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        add_result_options(parser)
        judge = "a judge's verdicts or a metric's scores; may be repeated"
        parser.add_argument("--judge", action="append", default=[], type=Path, metavar="FILE", help=judge)
        parser.add_argument("--primary", default="", metavar="KEY", help="the question that gives the headline")
        add_reading_options(parser, FOR_RATINGS)
        parser.add_argument("--dry-run", action="store_true", help="prints only how the file is read")

    def handle(self, *, file: Path, **options: Any) -> None:
        ratings_file, *judges = ratings_and_judges([one_file(Batch.at([path])) for path in (file, *options["judge"])])
        choices = parse_choices(given_options(options, FOR_RATINGS), [ratings_file, *judges])
        reading = understand_ratings(ratings_file, choices)
        if options["dry_run"]:
            self.emit(line + "\n" for line in Overview.of(reading).lines())
            ratings, design = ratings_from(reading, options["primary"], choices)
            self.emit(line + "\n" for line in (f"{counted(len(ratings), 'rating')} would count.", *design.file_notes))
            return
        results = file_results(reading, choices, options["primary"], options["by"], judges, options["epsilon"])
        self.emit([reports.render(results, options["format"])])
        if options["format"] == "csv":  # the other formats hold their notes
            for line in (*agreement_notes(results), *results.design.file_notes):
                self.note(line)
