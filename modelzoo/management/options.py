"""A command's arguments, made from its workflow's options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from django.core.management.base import CommandParser

from groundhog_common.files import File, folded
from groundhog_common.text import storable
from groundhog_common.web.lookup import named
from modelzoo.workflows import sources
from modelzoo.workflows.artifacts import KINDS
from modelzoo.workflows.options import (
    Choice,
    Choices,
    Integer,
    JobOptions,
    Kind,
    Lines,
    LongText,
    Number,
    Option,
    Row,
    Rows,
)

T = TypeVar("T", bound=JobOptions)


def add_options(parser: CommandParser, options: type[JobOptions], one_of: Sequence[str] = ()) -> None:
    """Exactly one of the options in `one_of` must be given."""
    group = parser.add_mutually_exclusive_group(required=True) if one_of else parser
    for option in options.declared():
        kind = option.kind
        if not kind.in_command:
            continue
        if kind.positional:
            parser.add_argument(option.name, help=kind.usage or kind.help)
        elif option.name in one_of:
            group.add_argument(flag_of(option), **parsing(option))
        else:
            parser.add_argument(flag_of(option), required=option.required, **parsing(option))
    parser.set_defaults(settings=None)  # Django looks for its own option of that name


def flag_of(option: Option) -> str:
    return option.kind.flag if isinstance(option.kind, Lines) else "--" + option.name.replace("_", "-")


def key_of(option: Option) -> str:
    """Django would take a value under `settings` for the name of a module."""
    return "chosen_settings" if option.name == "settings" else option.name


def parsing(option: Option) -> dict[str, Any]:
    """What argparse is told of an option. It is given no default, since the workflow's options have that."""
    kind = option.kind
    shared: dict[str, Any] = {"dest": key_of(option), "help": kind.usage or kind.help}
    match kind:
        case Integer():
            return shared | {"type": int}
        case Number():
            return shared | {"type": float}
        case Choice():
            return shared | {"choices": list(kind.choices)}
        case Choices():
            return shared | {"metavar": "LIST"}
        case Lines():
            return shared | {"action": "append", "metavar": kind.flag.removeprefix("--").upper()}
        case LongText():
            return shared | {"type": Path, "metavar": "FILE"}
        case Rows():
            return shared | {"nargs": "+", "metavar": KINDS[kind.table].upper()}
    return shared


def read_options(options: type[T], parsed: Mapping[str, Any]) -> T:
    values = {
        option.name: value_of(option.kind, parsed[key_of(option)])
        for option in options.declared()
        if parsed.get(key_of(option)) is not None
    }
    return options.read(values, sources.from_command)


def value_of(kind: Kind, given: Any) -> Any:
    match kind:
        case Choices():
            # In any case. A word that is no choice stays, for `start` to refuse.
            spellings = {folded(choice): choice for choice in kind.choices}
            return [spellings.get(folded(word), word.strip()) for word in given.split(",") if word.strip()]
        case LongText():
            return storable(File.read(given).text()).strip()
        case Row():
            return finished_row(kind.table, given)
        case Rows():
            return [finished_row(kind.table, name) for name in given]
    return given


def finished_row(table: Any, name: str) -> Any:
    return named(table.objects.filter(ready=True), name, KINDS[table])
