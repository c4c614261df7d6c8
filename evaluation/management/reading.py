"""The options that several commands share: which files are read and how, and which results are printed."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from evaluation.export import reports
from evaluation.importing.choices import FOR_OUTPUTS, OPTIONS


def add_reading_options(parser: CommandParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar=OPTIONS[name].shape, help=OPTIONS[name].help
        )


def add_sources(parser: CommandParser) -> None:
    parser.add_argument("--runs", nargs="+", default=[], metavar="RUN")
    parser.add_argument(
        "--from", dest="paths", nargs="+", action="extend", default=[], type=Path, metavar="FILE", help="or a folder"
    )
    parser.add_argument("--true-reply", action="store_true", help="with runs: the dialogue's own reply competes")
    add_reading_options(parser, FOR_OUTPUTS)


def add_result_options(parser: CommandParser) -> None:
    parser.add_argument("--format", choices=reports.FORMATS, default="text")
    by = "a tag or column, context_length or reply_length; may be repeated"
    parser.add_argument("--by", action="append", default=[], metavar="TAG", help=by)
    parser.add_argument("--epsilon", type=float, metavar="E", help="for the alternative annotator test")


def given_options(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, list[str]]:
    return {name: options[name.replace("-", "_")] for name in names}
