"""How a workflow declares its options: each is a field of a dataclass, annotated with one of the kinds below.

The page's form (views/forms.py), the API's serializer (api/options.py) and the command's arguments
(management/options.py) are all made from that. A field with no default is required in each.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Annotated, Any, NamedTuple, Self, get_type_hints

from modelzoo.nn.options import DEVICES
from modelzoo.workflows import sources

Locate = Callable[[str], str]


@dataclass(frozen=True, kw_only=True)
class Kind:
    label: str | None = None  # on the page; by default, from the field's name
    help: str = ""  # on the page and in the API
    initial: object = None  # what the page offers, where that is not the default
    required_on_page: bool = False  # even though the option's default is empty
    usage: str | None = None  # in the command's help, where the page's words would not fit
    positional: bool = False  # in the command
    on_web: bool = True
    in_api: bool = True  # as well as on the page
    in_command: bool = True


@dataclass(frozen=True, kw_only=True)
class Text(Kind):
    pass


@dataclass(frozen=True, kw_only=True)
class LongText(Kind):
    """A command reads it from a file."""

    rows: int


@dataclass(frozen=True, kw_only=True)
class ModelSource(Kind):
    """A pretrained model's hub name or folder. Which folders may be named depends on who asks."""


@dataclass(frozen=True, kw_only=True)
class Integer(Kind):
    minimum: int | None = None  # lets the page refuse at once what `start` would
    nullable: bool = False  # the API takes null for the default, as it does wherever the default is None


@dataclass(frozen=True, kw_only=True)
class Number(Kind):
    pass


@dataclass(frozen=True, kw_only=True)
class Choice(Kind):
    choices: Mapping[str, str]  # each value, with its label on the page


@dataclass(frozen=True, kw_only=True)
class Choices(Kind):
    """Any number of them. A command takes them with commas between."""

    choices: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Lines(Kind):
    flag: str  # a command takes one line each time that this is given


@dataclass(frozen=True, kw_only=True)
class Files(Kind):
    label: str | None = "Files"
    in_command: bool = False


@dataclass(frozen=True, kw_only=True)
class Folder(Kind):
    """Chosen in the browser. A program sends a zip."""

    in_api: bool = False
    in_command: bool = False


@dataclass(frozen=True, kw_only=True)
class Row(Kind):
    """A finished corpus, model or run, by its name.

    django-stubs takes `Annotated[Model, ...]` for its own notation, so such a field needs a `type: ignore`.
    """

    table: Any


@dataclass(frozen=True, kw_only=True)
class Rows(Kind):
    table: Any


def unlabelled(values: Sequence[str]) -> dict[str, str]:
    return {value: value for value in values}


DEVICE_HELP = f"{DEVICES}; by default, the worker's"
Device = Annotated[str, Text(help=f"One of {DEVICES}. Empty for the worker's own.", usage=DEVICE_HELP)]


class Option(NamedTuple):
    name: str
    kind: Kind
    default: Any

    @property
    def required(self) -> bool:
        return self.default is MISSING


@dataclass(frozen=True, kw_only=True)
class JobOptions:
    @classmethod
    def declared(cls) -> list[Option]:
        hints = get_type_hints(cls, include_extras=True)
        return [Option(field.name, hints[field.name].__metadata__[0], field.default) for field in fields(cls)]

    @classmethod
    def read(cls, values: Mapping[str, Any], locate: Locate = sources.from_web) -> Self:
        """From a form's, a request's or a command's values. One that is missing or None takes its default."""
        chosen = {}
        for option in cls.declared():
            value = values.get(option.name)
            if value is not None:
                chosen[option.name] = locate(value) if value and isinstance(option.kind, ModelSource) else value
        return cls(**chosen)
