"""The options that say how files are read, for `study create` and `analyze`."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.management.base import CommandParser

from evaluation.importing.choices import OPTIONS


def add_reading_options(parser: CommandParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar=OPTIONS[name].shape, help=OPTIONS[name].help
        )


def given_options(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, list[str]]:
    return {name: options[name.replace("-", "_")] for name in names}
