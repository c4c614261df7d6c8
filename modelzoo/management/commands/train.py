from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.jobs.follow import follow
from modelzoo.nn.options import PRECISIONS, RECIPES, SETTINGS, SUPPLEMENTARY, Setting
from modelzoo.workflows import sources, train


def add_recipe_arguments(parser: CommandParser) -> None:
    parser.add_argument("--recipe", choices=RECIPES, default="quick")
    parser.add_argument("--steps", type=int, help="in place of the recipe's own number")
    parser.add_argument("--batch-size", type=int, help="in place of the recipe's own")
    parser.add_argument("--base-model", help="a BART, by hub name or folder")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto")


def recipe_arguments(options: dict[str, Any]) -> dict[str, Any]:
    return {
        "recipe": RECIPES[options["recipe"]].changed(options["steps"], options["batch_size"]),
        "base_model": options["base_model"] and sources.from_command(options["base_model"]),
        "precision": options["precision"],
    }


class Command(commands.Command):
    help = "Trains BART or GroundHog on a corpus"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        inputs = parser.add_mutually_exclusive_group(required=True)
        inputs.add_argument("--setting", choices=SETTINGS)
        inputs.add_argument("--inputs", help=f"your own choice, from: {','.join(SUPPLEMENTARY)},acts,sentiment")
        parser.add_argument("--name", required=True)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--processes", type=int, default=1, help="GPUs to train on, through torchrun")
        add_recipe_arguments(parser)

    def handle(self, *, corpus: str, name: str, seed: int, **options: Any) -> None:
        setting = SETTINGS[options["setting"]] if options["setting"] else Setting.of(options["inputs"].split(","))
        job = train.start_training(
            stored.corpus_named(corpus),
            name,
            setting,
            seed=seed,
            processes=options["processes"],
            **recipe_arguments(options),
        )
        follow([job])
        loss = stored.model_named(name).facts["test_loss"]
        self.say(f"Trained {name}" + ("" if loss is None else f": test loss {loss:.3f}"))
