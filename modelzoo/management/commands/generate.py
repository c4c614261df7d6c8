import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.text import storable
from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.jobs.follow import follow
from modelzoo.models import TrainedModel
from modelzoo.nn.options import PRECISIONS, STRATEGIES, Decoding
from modelzoo.systems.applied import ENDPOINT, HUB
from modelzoo.systems.endpoint import checked_url
from modelzoo.workflows import generate, sources


class Command(commands.Command):
    help = "Generates replies to a corpus's test targets"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", help="a model trained here, hub:NAME_OR_FOLDER, or endpoint:NAME")
        parser.add_argument("--corpus", required=True)
        parser.add_argument("--name", required=True)
        parser.add_argument("--limit", type=int, help="a sample of this many targets, the same for every model")
        parser.add_argument("--strategy", choices=STRATEGIES)
        for option in ("--beams", "--top-k", "--no-repeat-ngram", "--max-tokens", "--seed"):
            parser.add_argument(option, type=int)
        parser.add_argument("--temperature", type=float)
        parser.add_argument("--precision", choices=PRECISIONS, default="auto")
        parser.add_argument("--shards", type=int, default=1, help="jobs to split it into, for several workers")
        parser.add_argument("--prompt", type=Path, metavar="FILE", help="for a hub model or an endpoint")
        parser.add_argument("--url", help="an endpoint's address, in place of GROUNDHOG_ENDPOINT_URL")

    def system(self, model: str, options: dict[str, Any]) -> TrainedModel | dict[str, Any]:
        kind, colon, name = model.partition(":")
        prompt = storable(File.read(options["prompt"]).text()).strip() if options["prompt"] else ""
        if options["url"] and not (colon and kind == ENDPOINT):
            raise InputError("--url is for an endpoint. Write the model as endpoint:NAME.")
        if colon and kind == HUB:
            return generate.other_system(kind, sources.from_command(name), prompt)
        if colon and kind == ENDPOINT:
            url = options["url"] or os.environ.get("GROUNDHOG_ENDPOINT_URL")
            return generate.other_system(kind, name, prompt, url and checked_url(url))
        if prompt:
            raise InputError("A model trained here takes no --prompt.")
        return stored.model_named(model)

    def handle(self, *, model: str, corpus: str, name: str, **options: Any) -> None:
        decoding = Decoding.of(options)
        jobs = generate.start_generation(
            self.system(model, options),
            stored.corpus_named(corpus),
            name,
            decoding,
            limit=options["limit"],
            precision=options["precision"],
            shards=options["shards"],
        )
        follow(jobs)
        self.say(f"Generated {name}: {stored.run_named(name).summary}")
