from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.jobs.follow import follow
from modelzoo.management.commands.annotate import add_annotator_arguments
from modelzoo.management.commands.train import add_recipe_arguments, recipe_arguments
from modelzoo.workflows import experiment as experiments
from modelzoo.workflows import experiment_report, sources


class Command(commands.Command):
    help = "Trains, generates and scores several settings, and prints the tables"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--settings", dest="chosen", default="", metavar="B,G2,G5")
        parser.set_defaults(settings=None)  # Django looks for its own option of that name
        parser.add_argument("--seeds", type=int, default=1)
        parser.add_argument("--runs", nargs="+", default=[], metavar="RUN", help="other runs to score beside them")
        parser.add_argument("--name", default="")
        parser.add_argument("--limit", type=int, help="test targets (250 with the quick recipe, else all)")
        parser.add_argument("--format", choices=experiment_report.FORMATS, default="text")
        add_recipe_arguments(parser)
        add_annotator_arguments(parser)

    def handle(self, *, corpus: str, chosen: str, **options: Any) -> None:
        experiment = experiments.start_experiment(
            stored.corpus_named(corpus),
            [setting.strip().upper() for setting in chosen.split(",") if setting.strip()],
            runs=[stored.run_named(name) for name in options["runs"]],
            sources=sources.annotators(options, sources.from_command),
            **{option: options[option] for option in ("name", "seeds", "limit")},
            **recipe_arguments(options),
        )
        follow(experiment.jobs.order_by("pk"))
        experiment.refresh_from_db()
        self.emit([experiment_report.render(experiment, options["format"])])
