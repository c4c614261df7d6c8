import os
from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.errors import InputError
from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.jobs.follow import follow
from modelzoo.management.options import add_options, read_options
from modelzoo.systems.applied import ENDPOINT, HUB, TRAINED
from modelzoo.systems.endpoint import checked_url
from modelzoo.workflows import generate


class Command(commands.Command):
    help = "Generates replies to a corpus's test targets"

    def add_arguments(self, parser: CommandParser) -> None:
        add_options(parser, generate.Options)

    def handle(self, **parsed: Any) -> None:
        kind, model = kind_and_name(parsed["model"])
        url = endpoint_url(kind, parsed["url"])
        options = read_options(generate.Options, parsed | {"kind": kind, "model": model, "url": url})
        if options.prompt and kind == TRAINED:
            raise InputError("A model trained here takes no --prompt.")
        follow(generate.start(options))
        self.say(f"Generated {options.name}: {stored.run_named(options.name).summary}")


def kind_and_name(model: str) -> tuple[str, str]:
    kind, colon, name = model.partition(":")
    return (kind, name) if colon and kind in (HUB, ENDPOINT) else (TRAINED, model)


def endpoint_url(kind: str, given: str | None) -> str | None:
    """This shell's address is stored with the run, since a worker may have another in its environment."""
    if kind != ENDPOINT:
        if given:
            raise InputError("--url is for an endpoint. Write the model as endpoint:NAME.")
        return None
    url = given or os.environ.get("GROUNDHOG_ENDPOINT_URL")
    return checked_url(url) if url else None
